"""Actions that wait for the owner. Consent counts only when it is here."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from core import clock
from core.clock import iso
from core.errors import BadInput
from core.messages import Button
from core.text import one_line
from state.changes import history
from state.home import Home
from state.kinds import ids
from state.ledger.records import Numbered
from state.messaging import cards, outbox
from state.runs.runs import Run

MAX_PER_RUN = 5
MAX_ACTION = 20_000


@dataclass(frozen=True)
class Approval(Numbered):
    letter = "a"
    key: str  # of the call that asked
    run: str
    tool: str
    arguments: str  # JSON
    action: str
    status: Literal["open", "approved", "denied"]
    settled: bool  # the answer has been acted on
    created: float
    answered: float | None


def ask(
    home: Home,
    key: str,
    run: Run,
    tool: str,
    arguments: dict[str, Any],
    action: str,
    more: Sequence[tuple[str, str]] = (),
) -> int:
    """Shows the owner the exact action, once; the same call asked for again is the same approval.

    `more` are further answers, each a label and the command that gets the approval's id.
    """
    if len(action) > MAX_ACTION:
        raise BadInput(
            f"This needs approval, and is too long to be read: keep it under {MAX_ACTION:,} characters."
        )
    frozen = json.dumps(arguments, sort_keys=True)
    with home.ledger.transaction():
        known = home.ledger.value(
            "SELECT id FROM approvals WHERE key = ? OR (status = 'open' AND tool = ? AND arguments = ?)",
            *(key, tool, frozen),
        )
        if known:
            return known
        if home.ledger.value("SELECT count(*) FROM approvals WHERE run = ?", run.id) >= MAX_PER_RUN:
            raise BadInput(f"This turn has asked for approval {MAX_PER_RUN} times, which is the limit.")
        action = home.settings.redact(action)
        call = {"run": run.id, "tool": tool, "arguments": frozen, "action": action}
        number = home.ledger.insert("approvals", key=key, created=clock.now(), **call) or 0
        _show(home, run, f"a{number}", action, more)
        home.ledger.wake("Approval", f"a{number}")
    return number


def _show(home: Home, run: Run, name: str, action: str, more: Sequence[tuple[str, str]]) -> None:
    answers = [("Approve", "approve"), ("Deny", "deny"), *more]
    # Consent is never read from a bare word.
    buttons = [
        Button(label, f"{verb} {name}", "primary" if verb == "approve" else "plain", typed=False)
        for label, verb in answers
    ]
    cards.show(home, name, action, buttons=buttons)
    # Fenced, with no way out of the fence, so that Markdown can hide nothing of it.
    shown = action.replace("```", "`\u200b`\u200b`")
    others = "".join(f" {label}: `{verb} {name}`." for label, verb in more)
    text = f"May I do this? Answer `approve {name}` or `deny {name}`.{others}\n```\n{shown}\n```"
    kind = "receipt" if run.chatting else "asked" if run.asked else "unasked"
    extras = {"approval": name, "previews": False}
    outbox.send(home, f"approval/{name[1:]}", run.channel, kind, text, extras, run=run.id, cards=[name])
    history.note(home, name, f"Asked: {one_line(action)}")


def get(home: Home, name: str) -> Approval:
    found = home.ledger.record(Approval, "SELECT * FROM approvals WHERE id = ?", ids.number(name, "a"))
    return ids.existing(found, "approval", name, listed_by="approvals")


def answer(home: Home, name: str, approve: bool) -> str:
    """The first answer stands."""
    status = "approved" if approve else "denied"
    with home.ledger.transaction():
        approval = get(home, name)
        name = approval.name
        if approval.status == status:
            return f"{name} was {status} already."
        if approval.status != "open":
            raise BadInput(f"{name} was {approval.status} already, and that stands.")
        home.ledger.update("approvals", approval.id, status=status, answered=clock.now())
        outbox.withdraw_unposted(home, f"approval/{approval.id}")
        said = f"Approved {name}." if approve else f"Denied {name}. It will not be done."
        cards.show(home, name, approval.action, note=said)
        history.note(home, name, f"{status.capitalize()}.")
        home.ledger.wake("Approval", name)
    return said


def mark_settled(home: Home, approval: Approval) -> None:
    home.ledger.update("approvals", approval.id, settled=1)


def unsettled(home: Home) -> list[Approval]:
    """Oldest first: those that are open, and those whose answer has yet to be acted on."""
    return home.ledger.records(Approval, "SELECT * FROM approvals WHERE NOT settled ORDER BY id")


def waiting(home: Home) -> list[Approval]:
    return [approval for approval in unsettled(home) if approval.status == "open"]


def under_way(home: Home) -> list[Approval]:
    return [approval for approval in unsettled(home) if approval.status == "approved"]


def stop(home: Home, approval: Approval) -> None:
    """The worker gives up an action once its approval is settled."""
    with home.ledger.transaction():
        mark_settled(home, approval)
        cards.show(home, approval.name, approval.action, note="Approved, then stopped.")
        history.note(home, approval.name, "Stopped by the owner.")
        home.ledger.wake("Approval", approval.name)


def approved_since(home: Home, since: float) -> list[Approval]:
    sql = "SELECT * FROM approvals WHERE status = 'approved' AND answered > ? ORDER BY id"
    return home.ledger.records(Approval, sql, since)


def listing(home: Home) -> list[dict[str, Any]]:
    return [
        {"id": a.name, "action": a.action, "asked": iso(a.created, home.zone()), "run": a.run}
        for a in waiting(home)
    ]
