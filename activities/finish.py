"""The end of a turn, however it went: the journal, the commit, and a word to whoever is waiting."""

import asyncio
import json
import logging

from temporalio import activity

from activities import durable, runtime, upkeep
from activities.tools import talk
from core.payloads import Ending, Outcome, RunInput
from core.text import one_line
from state.day import perch
from state.home import Home
from state.ledger.connection import Row
from state.memory import events, journal
from state.messaging import conversation, outage, outbox
from state.runs import runs, spend
from state.schedule import zone_changes

log = logging.getLogger(__name__)


@activity.defn
async def finish(ending: Ending) -> Outcome:
    home = runtime.home()
    return await durable.join(ending.run, "finish", lambda: asyncio.to_thread(_finish, home, ending))


@activity.defn
async def was_reset(turn: RunInput) -> bool:
    """Whether a failure belongs to an earlier Temporal run, so that this one should try again."""
    return runs.get(runtime.home(), turn.run)["attempt"] != activity.info().workflow_run_id


def _finish(home: Home, ending: Ending) -> Outcome:
    run = runs.get(home, ending.run)
    cause = home.settings.redact(ending.cause)
    said = [item["text"] for item in talk.spoken(home, run["id"])]
    usual = "halted" if cause else "replied" if said else "silent"
    outcome = {"failed": "failed", "cancelled": "stopped"}.get(ending.status, usual)
    topics = _topics(home, run)
    if run["status"] == "running":
        _write_down(home, run, outcome, cause, said)
        with home.ledger.transaction():
            _tell(home, run, outcome, cause)
            _close(home, run, ending.status, outcome, cause)
    previews = [one_line(text, 500) for text in said]
    return Outcome(
        outcome=outcome,
        cause=cause,
        said=previews,
        topics=topics,
        usd=round(spend.of_run(home, run["id"]), 6),
    )


def _write_down(home: Home, run: Row, outcome: str, cause: str, said: list[str]) -> None:
    """The ledger has all of this too, so a workspace that cannot be written does not hold the turn up."""
    try:
        if run["context"] is not None or run["kind"] == "chat":
            _journal(home, run, outcome, said)
        if outcome in ("failed", "halted"):
            message = f"{runs.short(home, run['id'])} {outcome}: {cause}"
            events.log(home, "error", message, key=f"{run['id']}/{run['attempt']}", run=run["id"])
        zone_changes.follow_zone(home)
    except Exception:
        log.exception("Could not write the journal.")
    upkeep.after_turn(home, run["id"], run["title"])


def _journal(home: Home, run: Row, outcome: str, said: list[str]) -> None:
    receipts = home.ledger.all("SELECT tool FROM receipts WHERE run = ? AND status = 'ok'", run["id"])
    tools = sorted({receipt["tool"] for receipt in receipts} - {"send_message", "react"})
    if "journal" in tools:
        return
    stated = "\n".join(message["text"] for message in conversation.of_run(home, run["id"]))
    parts = [
        "" if stated else f"{run['title']}.",
        f"Used {', '.join(tools)}." if tools else "",
        f"Said: {one_line(' '.join(said), 200)}" if said else "",
        "" if outcome in ("replied", "silent") else f"The turn ended {outcome}.",
    ]
    journal.append(home, run["id"], [run["kind"]], stated, " ".join(filter(None, parts)), run=run["id"])


def _tell(home: Home, run: Row, outcome: str, cause: str) -> None:
    name, chatting = runs.short(home, run["id"]), run["lane"] == runs.CONVERSATION
    what = "that" if chatting else f"“{run['title']}”"
    if outcome == "failed":
        text = f"I could not finish {what}. {cause} Nothing is lost: send `retry {name}` and I carry on from there."
    elif outcome == "halted":
        text = f"I stopped working on {what}, because {cause}. What I did so far is kept."
    elif outcome == "silent" and chatting and _reply_broke(home, run):
        text = f"I had an answer but could not send it. `why {name}` shows what happened."
    else:
        return
    if run["asked"]:
        kind, key = "receipt" if chatting else "notice", f"end/{run['id']}/{run['attempt']}"
        outbox.send(home, key, run["channel"], kind, text, {"previews": False}, run=run["id"])


def _reply_broke(home: Home, run: Row) -> bool:
    sql = "SELECT 1 FROM receipts WHERE run = ? AND tool = 'send_message' AND status = 'error'"
    return bool(home.ledger.one(sql, run["id"]))


def _close(home: Home, run: Row, status: str, outcome: str, cause: str) -> None:
    if status == "cancelled":
        home.ledger.update("runs", run["id"], stopped=1)  # when it was cancelled in the UI
    if run["lane"] == runs.CONVERSATION:
        outage.end(home)
        if status == "failed":
            outage.rescue_run(home, run["id"])
    if run["kind"] == "perch" and (status == "completed" or spend.of_run(home, run["id"])):
        perch.close(home)
    runs.end(home, run["id"], status, outcome, cause)


def _topics(home: Home, run: Row) -> list[str]:
    sql = "SELECT arguments FROM receipts WHERE run = ? AND tool = 'journal' AND status = 'ok'"
    named = [
        topic for row in home.ledger.all(sql, run["id"]) for topic in journal.topics_of(json.loads(row[0]))
    ]
    named += [run["source"]] if run["source"] else []
    return list(dict.fromkeys(one_line(home.settings.redact(topic), 40).lower() for topic in named))[:10]
