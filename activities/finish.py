"""The end of a turn, however it went: the journal, the commit, and a word to whoever is waiting."""

import asyncio
import json
import logging

from temporalio import activity

from activities import durable, runtime, upkeep, work_report
from activities.tools import talk
from core.payloads import Ending, Outcome, RunInput
from core.text import one_line
from state.day import perch, welcome, zone_changes
from state.home import Home
from state.intake import outage, rescue
from state.memory import event_log, journal
from state.messaging import messages, outbox
from state.runs import conversation, retention, runs, spend, tool_calls
from state.runs.runs import Run

log = logging.getLogger(__name__)


@activity.defn
async def finish(ending: Ending) -> Outcome:
    home = runtime.home()
    return await durable.join(ending.run, "finish", lambda: asyncio.to_thread(_finish, home, ending))


@activity.defn
async def was_reset(turn: RunInput) -> bool:
    """Whether a failure belongs to an earlier Temporal run, so that this one should try again."""
    run = await asyncio.to_thread(runs.get, runtime.home(), turn.run)
    return run.attempt != activity.info().workflow_run_id


def _finish(home: Home, ending: Ending) -> Outcome:
    run = runs.get(home, ending.run)
    cause = home.settings.redact(ending.cause)
    said = [item.text for item in talk.spoken(home, run.id)]
    usual = "halted" if cause else "replied" if said else "silent"
    outcome = {"failed": "failed", "cancelled": "stopped"}.get(ending.status, usual)
    topics = _topics(home, run)
    if run.status == "running":
        report = work_report.prepare(home, run, outcome, cause) if run.kind == "work" else None
        if report:
            said, outcome = [*said, report.text], "halted" if cause else "replied"
        if not run.rules.shut_in:
            _write_down(home, run, outcome, cause, said)
        with home.ledger.transaction():
            if run.kind == "work":
                work_report.send(home, run, outcome, report)
            _tell(home, run, outcome, cause)
            _close(home, run, ending.status, outcome, cause)
    previews = [one_line(text, 500) for text in said]
    return Outcome(
        outcome=outcome,
        cause=cause,
        said=previews,
        topics=topics,
        usd=round(spend.of_run(home, run.id), 6),
    )


def _write_down(home: Home, run: Run, outcome: str, cause: str, said: list[str]) -> None:
    """The ledger has all of this too, so a workspace that cannot be written does not hold the turn up."""
    try:
        if run.rules.journals and (run.context is not None or run.chatting):
            _journal(home, run, outcome, said)
        if outcome in ("failed", "halted"):
            message = f"{runs.short(home, run.id)} {outcome}: {cause}"
            event_log.log(home, "error", message, key=f"{run.id}/{run.attempt}", run=run.id)
        zone_changes.follow_zone(home)
    except Exception:
        log.exception("Could not write the journal.")
    upkeep.after_turn(home, run.id, run.title)


def _journal(home: Home, run: Run, outcome: str, said: list[str]) -> None:
    worked = {call.tool for call in tool_calls.of_run(home, run.id) if call.status == "ok"}
    tools = sorted(worked - {"send_message", "react"})
    if "journal" in tools:
        return
    stated = "\n".join(message.text for message in conversation.of_run(home, run.id))
    parts = [
        "" if stated else f"{run.title}.",
        f"Used {', '.join(tools)}." if tools else "",
        f"{journal.SAID} {one_line(' '.join(said), 200)}" if said else "",
        "" if outcome in ("replied", "silent") else f"The turn ended {outcome}.",
    ]
    journal.append(home, run.id, [run.kind], stated, " ".join(filter(None, parts)), run=run.id)


def _tell(home: Home, run: Run, outcome: str, cause: str) -> None:
    name, chatting = runs.short(home, run.id), run.chatting
    what = "that" if chatting else f"“{run.title}”"
    if outcome == "failed":
        text = f"I could not finish {what}. {cause} Nothing is lost: send `retry {name}` and I carry on from there."
    elif outcome == "halted" and run.kind != "work":  # its report says so
        text = f"I stopped working on {what}, because {cause}. What I did so far is kept."
    elif outcome == "silent" and chatting and _reply_broke(home, run):
        text = f"I had an answer but could not send it. `why {name}` shows what happened."
    else:
        return
    if run.asked and run.rules.tells_of_failure:
        kind, key = "receipt" if chatting else "notice", f"end/{run.id}/{run.attempt}"
        outbox.send(home, key, run.channel, kind, text, run=run.id)


def _reply_broke(home: Home, run: Run) -> bool:
    return any(
        (call.tool, call.status) == ("send_message", "error") for call in tool_calls.of_run(home, run.id)
    )


def _close(home: Home, run: Run, status: runs.Status, outcome: str, cause: str) -> None:
    if run.chatting:
        outage.end(home)
        rescue.after_turn(home, run.id, stopped=status == "cancelled")
    _release_receipts(home, run)
    if run.kind == "perch" and (status == "completed" or spend.of_run(home, run.id)):
        perch.close(home)
    runs.end(home, run.id, status, outcome, cause)
    if status == "completed":
        retention.trim(home, run.id)


def _release_receipts(home: Home, run: Run) -> None:
    """If the person has written again, the receipts wait for the next turn, which may change what they say."""
    if run.chatting and messages.waiting(home, run.channel, 1):
        return
    if run.chatting and outbox.has_receipts(home, run.channel) and not talk.spoken(home, run.id):
        welcome.before_receipt(home, run.channel)
    outbox.release_receipts(home, run.channel, None if run.chatting else run.id)


def _topics(home: Home, run: Run) -> list[str]:
    entries = [
        call for call in tool_calls.of_run(home, run.id) if (call.tool, call.status) == ("journal", "ok")
    ]
    named = [topic for entry in entries for topic in journal.topics_of(json.loads(entry.arguments))]
    named += [run.source] if run.source else []
    return list(dict.fromkeys(one_line(home.settings.redact(topic), 40).lower() for topic in named))[:10]
