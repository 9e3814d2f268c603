"""Logging and trackers. Code keeps the count, the limits and the stock."""

from activities.tools import asking_message, receipts
from activities.tools.base import Call, tool


@tool("keyed", promises=True)
def log(
    call: Call,
    name: str,
    when: str = "",
    amount: float | None = None,
    note: str = "",
    fixes: str = "",
    done: bool = False,
    message: int = 0,
) -> str:
    """Record that they took or did something, such as a painkiller. A new name starts a tracker. They get a
    receipt. when: if earlier. amount: how many. fixes: an entry (h12) to correct instead."""
    call.guard_theirs(f"Correct {fixes} of {name}" if fixes else f"Log {name}")
    written = asking_message.said_at(call, message)
    given = {"at": when, "amount": amount, "note": note or None}
    if fixes:
        return receipts.give(call, "correct", given, at=written, id=fixes)
    return receipts.give(call, "log", given, at=written, name=name)


@tool("keyed", promises=True)
def track(
    call: Call,
    name: str,
    reminder: str = "",
    gap: str = "",
    most: str = "",
    dose: str = "",
    stock: str = "",
    add: str = "",
    refill: str = "",
    done: bool = False,
) -> str:
    """Make or change the tracker of a medicine or habit. They get a receipt. reminder: one (r4) whose Done
    logs a dose. gap ("6h") and most (in 24h): only limits that they state. dose: units in one dose. stock:
    units they have now. add: units just got. refill: warn this long before it runs out ("7d")."""
    given = {"reminder": reminder, "gap": gap, "most": most, "dose": dose, "stock": stock, "add": add}
    given["refill"] = refill
    call.guard_theirs(f"Track {name}" + "".join(f", {key}: {value}" for key, value in given.items() if value))
    return receipts.give(call, "track", given, name=name)
