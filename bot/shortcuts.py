"""Messages that code can act on at once, with no model and no turn. Anything unclear is left to the agent."""

import re
from contextlib import suppress

from bot import commands
from core.errors import BadInput, StrixError
from core.messages import Incoming
from state.home import Home
from state.ledger.connection import Row
from state.runs import runs
from state.schedule import actions

TICKS = frozenset("✅☑✔")
CLOCK_SKEW = 2.0  # between Discord's clock and ours
_DONE = r"done|did it|all done|finished|taken|took (?:it|them)|[✅☑✔]"
_ANSWER = re.compile(
    rf"(?:(?P<before>r\d+):? )?(?:(?P<done>{_DONE})|(?P<drop>drop(?: it)?)|(?P<snooze>snooze(?: it)?))"
    r"(?: (?P<after>r\d+))?(?(snooze)(?: (?:for |(?P<until>until |till |to ))?(?P<when>.+))?)"
)


def handle(home: Home, event: Incoming) -> str | None:
    """What to say back, which may be nothing at all; None if this is for the agent."""
    text = _plain(event)
    if event.kind == "reaction":
        return _tick(home, event) if text in TICKS else None
    if event.kind != "message" or event.attachments or len(event.text) > 200:
        return None
    try:
        with home.ledger.transaction():
            return _command(home, event, text) or _answer(home, event, text.lower())
    except StrixError as error:
        return str(error)


def is_stop(event: Incoming) -> bool:
    return _plain(event).lower() in ("stop", "cancel")


def _plain(event: Incoming) -> str:
    return " ".join(event.text[:200].replace("\ufe0f", "").split()).strip("`").rstrip(".! ").removeprefix("/")


def _command(home: Home, event: Incoming, text: str) -> str | None:
    word, _, rest = text.partition(" ")
    match word.lower(), rest:
        case ("stop" | "cancel", "") if runs.running(home, runs.CONVERSATION):
            return commands.stop(home)
        case ("approve" | "deny" as verb, _) if re.fullmatch(r"[aA]\d+", rest):
            return commands.consent(home, rest, verb == "approve")
        case ("retry" | "why" as verb, _) if re.fullmatch(
            r"r\d+|\S*(chat|perch|job|exec|followup)-\S+", rest
        ):
            return commands.retry(home, rest) if verb == "retry" else commands.why(home, rest)
        case ("budget", _) if re.fullmatch(r"\$?[0-9]{1,6}(\.[0-9]+)?", rest):
            return commands.budget(home, float(rest.removeprefix("$")))
        case ("quiet", _) if rest == "off" or re.match(r"(until|till|for) ", rest):
            with suppress(BadInput):
                return commands.quiet(home, rest, event.at)
    return None


def _answer(home: Home, event: Incoming, text: str) -> str | None:
    match = _ANSWER.fullmatch(text)
    if not match:
        return None
    action = next(name for name in ("done", "drop", "snooze") if match[name])
    lead, rest = match["until"], match["when"] or ""
    when = f"at {rest}" if lead and rest.isdigit() else rest  # a lone number would mean minutes
    if name := match["before"] or match["after"]:
        return actions.answer(home, name, action, when, now=event.at)
    meant = _occurrences(home, event)
    if len(meant) == 1:
        with suppress(BadInput), home.ledger.transaction():  # "snooze until after lunch" needs the agent
            return actions.answer_occurrence(home, meant[0]["id"], action, when, event.at)
    return None


def _tick(home: Home, event: Incoming) -> str | None:
    meant = _occurrences(home, event)
    if len(meant) != 1:
        return None
    actions.answer_occurrence(home, meant[0]["id"], "done", now=event.at)
    return ""


def _occurrences(home: Home, event: Incoming) -> list[Row]:
    """Those of the post that was answered; with no reply mark, the open ones of the last thing said."""
    post = _last_post(home, event) if event.refers_to is None else _referred_post(home, event.refers_to)
    sql = "SELECT DISTINCT o.* FROM outbox JOIN occurrences o ON o.id = occurrence WHERE post = ?"
    offered = home.ledger.all(sql, post)
    unanswered = [row for row in offered if row["status"] in ("open", "snoozed")]
    return unanswered or (offered if event.refers_to else [])


def _referred_post(home: Home, remote_id: str) -> str | None:
    return home.ledger.value("SELECT post FROM remote_ids WHERE remote_id = ?", remote_id)


def _last_post(home: Home, event: Incoming) -> str | None:
    """Receipts and other shortcuts do not change the subject; a word to or from the agent does."""
    recent = home.ledger.all(
        "SELECT source_id, author, waiting, run FROM messages WHERE channel = ? AND at <= ? AND source_id != ?"
        " ORDER BY id DESC LIMIT 20",
        *(event.channel, event.at + CLOCK_SKEW * (event.channel != "local"), event.source_id),
    )
    for message in recent:
        post = message["source_id"].removeprefix("post:")
        if message["author"] == "owner":
            if message["waiting"] or message["run"]:
                return None
        elif home.ledger.value("SELECT kind FROM outbox WHERE post = ?", post) != "receipt":
            return post
    return None
