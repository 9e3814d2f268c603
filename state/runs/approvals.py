"""Actions that wait for the owner. Consent counts only when it is here."""

import json
import re
from typing import Any

from core import clock
from core.clock import iso
from core.errors import BadInput
from core.text import one_line
from state.home import Home
from state.ledger.connection import Row
from state.messaging import outbox
from state.runs import runs

MAX_PER_RUN = 5
MAX_ACTION = 20_000


def ask(home: Home, key: str, run: Row, tool: str, arguments: dict[str, Any], action: str) -> int:
    """Shows the owner the exact action, once; the same call asked for again is the same approval."""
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
        if home.ledger.value("SELECT count(*) FROM approvals WHERE run = ?", run["id"]) >= MAX_PER_RUN:
            raise BadInput(f"This turn has asked for approval {MAX_PER_RUN} times, which is the limit.")
        action = home.settings.redact(action)
        call = {"run": run["id"], "tool": tool, "arguments": frozen, "action": action}
        number = home.ledger.insert("approvals", key=key, created=clock.now(), **call) or 0
        _show(home, run, number, action)
        home.ledger.wake("Approval", f"a{number}")
    return number


def _show(home: Home, run: Row, number: int, action: str) -> None:
    # Fenced, with no way out of the fence, so that Markdown can hide nothing of it.
    shown = action.replace("```", "`\u200b`\u200b`")
    text = f"May I do this? Answer `approve a{number}` or `deny a{number}`.\n```\n{shown}\n```"
    kind = "receipt" if run["lane"] == runs.CONVERSATION else "asked" if run["asked"] else "unasked"
    extras = {"approval": f"a{number}", "previews": False}
    outbox.send(home, f"approval/{number}", run["channel"], kind, text, extras, run=run["id"])


def get(home: Home, name: str) -> Row:
    match = re.fullmatch(r"a?([0-9]{1,15})", name.strip().lower())
    row = match and home.ledger.one("SELECT * FROM approvals WHERE id = ?", int(match[1]))
    if not row:
        raise BadInput(f"There is no approval {one_line(name)!r}. `strix approvals` lists the open ones.")
    return row


def answer(home: Home, name: str, approve: bool) -> str:
    """The first answer stands."""
    status = "approved" if approve else "denied"
    with home.ledger.transaction():
        approval = get(home, name)
        name = f"a{approval['id']}"
        if approval["status"] == status:
            return f"{name} was {status} already."
        if approval["status"] != "open":
            raise BadInput(f"{name} was {approval['status']} already, and that stands.")
        home.ledger.update("approvals", approval["id"], status=status, answered=clock.now())
        unshown = "UPDATE outbox SET status = 'withdrawn' WHERE key = ? AND status = 'pending'"
        home.ledger.execute(unshown, f"approval/{approval['id']}")
        home.ledger.wake("Approval", name)
    return f"Approved {name}." if approve else f"Denied {name}. It will not be done."


def listing(home: Home) -> list[dict[str, Any]]:
    return [
        {
            "id": f"a{row['id']}",
            "action": row["action"],
            "asked": iso(row["created"], home.zone()),
            "run": row["run"],
        }
        for row in home.ledger.all("SELECT * FROM approvals WHERE status = 'open' ORDER BY id")
    ]
