"""Reminders as the ledger keeps them: a series, and an occurrence for each time that it comes due."""

import re
from typing import Any

from core import clock
from core.clock import friendly, iso, span
from core.errors import BadInput
from core.text import one_line, storable
from core.when import When
from state.home import Home
from state.ledger.connection import Row
from state.schedule import history

SETUP_KEY = "setup/"  # starts the key of the test reminder of `strix setup`
MAX_TEXT = 1_500
LIVE = "status IN ('open', 'snoozed')"


def add(
    home: Home,
    text: str,
    when: When,
    *,
    key: str | None = None,
    important: bool = False,
    nudge: bool = True,
    asked: bool = True,
    **origin: Any,
) -> int:
    """Stores a reminder, once for each key. `origin` is its run, message, or deadline and lead_seconds."""
    text = home.settings.redact(storable(text)).strip()
    if not text:
        raise BadInput("A reminder needs a text: say what it is for.")
    if len(text) > MAX_TEXT:
        raise BadInput(f"A reminder's text can have {MAX_TEXT} characters; this one has {len(text)}.")
    first = when.first - (origin.get("lead_seconds") or 0)
    rule = {"rule": when.dump(), "repeats": when.repeats, "next_at": first, "wake_at": first}
    manner = {"important": important, "nudge": nudge, "asked": asked}
    with home.ledger.transaction():
        number = home.ledger.insert(
            "reminders", text=text, key=key, created=clock.now(), **rule, **manner, **origin
        )
        if number is None:
            return home.ledger.value("SELECT id FROM reminders WHERE key = ?", key)
        note(home, number, f"Set for {iso(first, home.zone())}.")
        home.ledger.wake("Reminder", f"r{number}")
    return number


def get(home: Home, name: str | int) -> Row:
    """By its number, with or without the r."""
    match = re.fullmatch(r"[r#]?([0-9]{1,15})", str(name).strip().lower())
    row = match and home.ledger.one("SELECT * FROM reminders WHERE id = ?", int(match[1]))
    if not row:
        raise BadInput(f"There is no reminder {one_line(str(name))!r}. An id looks like r12.")
    return row


def note(home: Home, number: int, text: str) -> None:
    history.note(home, f"r{number}", text)


def live_occurrences(home: Home, number: int) -> list[Row]:
    """Those that await an answer, oldest first."""
    sql = f"SELECT * FROM occurrences INDEXED BY occurrences_live WHERE reminder = ? AND {LIVE} ORDER BY id"
    return home.ledger.all(sql, number)


def leads(home: Home, number: int) -> list[Row]:
    return home.ledger.all("SELECT * FROM reminders WHERE deadline = ? ORDER BY lead_seconds DESC", number)


def following(home: Home, reminder: Row, instant: float) -> float | None:
    """The reminder's first occurrence after `instant`."""
    if not reminder["repeats"]:
        return None
    lead = reminder["lead_seconds"] or 0
    after = When.load(reminder["rule"]).next_after(instant + lead, home.zone())
    return None if after is None else after - lead


def reschedule(home: Home, number: int, *, wake: bool = True) -> None:
    """Call after any change: works out when the reminder next has something to do, or closes it."""
    reminder, live = get(home, number), live_occurrences(home, number)
    times = [
        reminder["next_at"],
        *(o["ring_at"] if o["status"] == "snoozed" else o["nudge_at"] for o in live),
    ]
    over = reminder["status"] == "open" and reminder["next_at"] is None and not live
    wake_at = min(filter(None, times), default=None)
    home.ledger.update("reminders", number, wake_at=wake_at, status="done" if over else reminder["status"])
    if wake:
        home.ledger.wake("Reminder", f"r{number}")


def mark_sent(home: Home, occurrence: int, kind: str) -> None:
    """Nudges count from when the person could have seen it."""
    row = home.ledger.one("SELECT * FROM occurrences WHERE id = ?", occurrence)
    assert row is not None
    reminder, now = get(home, row["reminder"]), clock.now()
    note(home, reminder["id"], "Nudged." if kind == "nudge" else "Sent.")
    if row["status"] != "open":
        return
    wait = home.settings.nudge_minutes * 60
    if kind != "nudge":
        nudge_at = now + wait * (0.5 if reminder["important"] else 1) if reminder["nudge"] else None
        home.ledger.update("occurrences", occurrence, sent_at=now, nudge_at=nudge_at, nudges=0)
    elif reminder["important"] and row["nudges"] == 1:
        home.ledger.update("occurrences", occurrence, nudge_at=now + wait)
    reschedule(home, reminder["id"])


def receipt(home: Home, number: int) -> str:
    """One line, from what is stored."""
    reminder, now, zone = get(home, number), clock.now(), home.zone()
    at = reminder["next_at"] or When.load(reminder["rule"]).first
    line = f"Reminder r{number} set for {friendly(at, now, zone)}"
    if now < at < now + 12 * 3600:
        line += f" (in {span(at - now)})"
    later: list[float] = []
    while len(later) < 2 and (after := following(home, reminder, later[-1] if later else at)):
        later.append(after)
    if later:
        line += f", then {', '.join(friendly(t, now, zone) for t in later)}…"
    before = [
        f"{one_line(lead['text'], 40)} {friendly(lead['next_at'], now, zone)}"
        for lead in leads(home, number)
        if lead["next_at"]
    ]
    return f"{line}: {one_line(reminder['text'], 200)}" + (f" (first: {'; '.join(before)})" if before else "")


_OPEN = f"""
SELECT r.id, r.text, r.rule, r.repeats, r.important, r.next_at, o.status AS state, o.due, o.ring_at, o.sent_at,
  (SELECT status FROM outbox WHERE occurrence = o.id AND kind != 'nudge' ORDER BY id DESC LIMIT 1) AS delivery
FROM reminders r LEFT JOIN occurrences o
  ON o.id = (SELECT max(id) FROM occurrences INDEXED BY occurrences_live WHERE reminder = r.id AND {LIVE})
WHERE r.status = 'open'"""
_DELIVERY = {"pending": "held", "claimed": "sending", "undelivered": "undelivered"}


def listing(home: Home) -> list[dict[str, Any]]:
    """Every open reminder, soonest first."""
    return _described(home, sorted(home.ledger.all(_OPEN), key=_due))


def upcoming(home: Home, count: int) -> list[dict[str, Any]]:
    sql = f"{_OPEN} AND r.next_at IS NOT NULL ORDER BY r.next_at LIMIT ?"
    return _described(home, home.ledger.all(sql, count))


def awaiting(home: Home, count: int) -> list[dict[str, Any]]:
    """The latest that came due and have no answer yet."""
    latest = (
        f"SELECT reminder FROM occurrences INDEXED BY occurrences_live WHERE {LIVE} ORDER BY id DESC LIMIT ?"
    )
    return _described(home, sorted(home.ledger.all(f"{_OPEN} AND r.id IN ({latest})", count), key=_due))


def _due(row: Row) -> float:
    snoozed = row["ring_at"] if row["state"] == "snoozed" else None
    return min(filter(None, (snoozed, row["next_at"])), default=row["due"])


def _described(home: Home, rows: list[Row]) -> list[dict[str, Any]]:
    zone = home.zone()
    return [
        {
            "id": f"r{row['id']}",
            "text": row["text"],
            "due": iso(_due(row), zone),
            "status": _status(row),
            "important": bool(row["important"]),
            "repeats": When.load(row["rule"]).phrase if row["repeats"] else None,
            "sent": row["sent_at"] and iso(row["sent_at"], zone),
        }
        for row in rows
    ]


def _status(row: Row) -> str:
    if row["state"] == "open":
        return _DELIVERY.get(row["delivery"], "sent")
    return row["state"] or "scheduled"
