"""Answering a reminder. Buttons, typed words, the command line and the agent all come here."""

from core import clock
from core.clock import dated, friendly
from core.errors import BadInput
from core.text import one_line
from core.when import When, parse
from state.home import Home
from state.ledger.connection import Row
from state.messaging import outbox
from state.runs import runs
from state.schedule import reminders

SNOOZE_SECONDS = 15 * 60
SNOOZES_BEFORE_HELP = 4
EARLY_SECONDS = 12 * 3600


def answer(
    home: Home,
    name: str,
    action: str,
    when: str = "",
    *,
    now: float | None = None,
    occurrence: Row | None = None,
) -> str:
    """Acts on `occurrence`, or else the latest that is open, and says what happened. `when` counts from `now`."""
    now = now or clock.now()
    with home.ledger.transaction():
        reminder = reminders.get(home, name)
        occurrence = occurrence or _open_at(home, reminder, now)
        if reminder["status"] != "open" and action not in ("move", "snooze"):
            return f"Already {reminder['status']}: {_label(reminder)}"
        if occurrence and occurrence["status"] == "done" and action in ("done", "snooze"):
            return f"Already done: {_label(reminder)}"
        said = _act(home, reminder, occurrence, action, when, now)
        reminders.reschedule(home, reminder["id"])
    return said


def answer_occurrence(home: Home, number: int, action: str, when: str = "", now: float | None = None) -> str:
    with home.ledger.transaction():
        occurrence = home.ledger.one("SELECT * FROM occurrences WHERE id = ?", number)
        if occurrence is None:
            raise BadInput("That reminder is no longer on record.")
        return answer(home, str(occurrence["reminder"]), action, when, now=now, occurrence=occurrence)


def _open_at(home: Home, reminder: Row, now: float) -> Row | None:
    """The occurrence that an answer written at `now` is about. Later ones may have rung before it was read."""
    live = reminders.live_occurrences(home, reminder["id"])
    if not live or live[-1]["due"] <= now:
        return next(reversed(live), None)
    around = "SELECT * FROM occurrences WHERE reminder = ? AND due {} ? AND status != 'moved' ORDER BY due {} LIMIT 1"
    before = home.ledger.one(around.format("<=", "DESC"), reminder["id"], now)
    after = home.ledger.one(around.format(">", "ASC"), reminder["id"], now) or live[-1]
    if before and not _is_early_for(after["due"], before["due"], now) and live[-1]["rings"]:
        return before
    return after if live[-1]["rings"] else live[-1]


def _act(home: Home, reminder: Row, occurrence: Row | None, action: str, when: str, now: float) -> str:
    match action:
        case "done":
            return _done(home, reminder, occurrence, now)
        case "snooze":
            return _snooze(home, reminder, occurrence, when, now)
        case "skip":
            return _skip(home, reminder, now)
        case "move":
            target = parse(when, now, home.zone())
            once = reminder["repeats"] and reminder["next_at"] and not target.repeats
            return _move_once(home, reminder, target.first) if once else _move(home, reminder, target)
        case "drop":
            _drop(home, reminder, "Dropped.")
            return f"Dropped: {_label(reminder)}"
    raise BadInput(f"Unknown action {one_line(action)!r}. Use done, snooze, skip, move or drop.")


def _done(home: Home, reminder: Row, occurrence: Row | None, now: float) -> str:
    if occurrence is None:
        if reminder["repeats"] and not _next_is_meant(home, reminder, now):
            return f"Nothing is open for {_label(reminder)}.{_next(home, reminder['id'])}"
        occurrence = _take_next(home, reminder)
    _close(home, occurrence, "done", now)
    due, at = (dated(instant, home.zone()) for instant in (occurrence["due"], now))
    reminders.note(home, reminder["id"], f"Done at {at} (the one due {due}).")
    if not reminder["repeats"]:
        _drop_leads(home, reminder)
    return f"Done: {_label(reminder)}.{_next(home, reminder['id'])}"


def _next_is_meant(home: Home, reminder: Row, now: float) -> bool:
    previous = _latest(home, reminder)
    return _is_early_for(reminder["next_at"], previous["due"] if previous else None, now)


def _is_early_for(due: float, previous: float | None, now: float) -> bool:
    """A second "done" for this morning's pills must not swallow this evening's."""
    return due - now < EARLY_SECONDS and (previous is None or due - now < (now - previous) / 2)


def _latest(home: Home, reminder: Row) -> Row | None:
    return home.ledger.one(
        "SELECT * FROM occurrences WHERE reminder = ? ORDER BY id DESC LIMIT 1", reminder["id"]
    )


def _nearest(home: Home, reminder: Row, at: float) -> Row:
    """The last occurrence or the next, whichever is nearer: putting one off must not use up the other."""
    last = _latest(home, reminder)
    if last and reminder["repeats"] and abs(at - last["due"]) < abs(at - reminder["next_at"]):
        return last
    return _take_next(home, reminder)


def _put_off(home: Home, occurrence: Row, until: float) -> None:
    outbox.withdraw(home, occurrence["id"])
    home.ledger.update("occurrences", occurrence["id"], status="snoozed", ring_at=until, nudge_at=None)


def _snooze(home: Home, reminder: Row, occurrence: Row | None, when: str, now: float) -> str:
    if reminder["status"] != "open":
        raise BadInput(f"{_label(reminder)} is {reminder['status']} already. Set a new reminder instead.")
    zone = home.zone()
    target = parse(f"{when}m" if when.isdigit() else when, now, zone) if when.strip() else None
    if target and target.repeats:
        raise BadInput("A snooze takes one time, such as 20m or tomorrow 9am.")
    occurrence = occurrence or _nearest(home, reminder, target.first if target else now)
    until = target.first if target else max(now, occurrence["due"]) + SNOOZE_SECONDS
    snoozes = occurrence["snoozes"] + 1
    _put_off(home, occurrence, until)
    home.ledger.update("occurrences", occurrence["id"], snoozes=snoozes)
    reminders.note(home, reminder["id"], f"Snoozed until {dated(until, zone)}.")
    if snoozes == SNOOZES_BEFORE_HELP:
        _ask_agent_to_help(home, reminder, occurrence)
    return f"Snoozed until {friendly(until, clock.now(), zone)}: {_label(reminder)}"


def _ask_agent_to_help(home: Home, reminder: Row, occurrence: Row) -> None:
    prompt = (
        f"They have snoozed reminder r{reminder['id']} several times: {reminder['text']}\n"
        "Something is in the way. In one short message, without counting the snoozes, offer a smaller "
        "first step, another day, or dropping it."
    )
    runs.start(
        home,
        "followup",
        f"snooze-{occurrence['id']}",
        f"Help with {_label(reminder)}",
        prompt=prompt,
        asked=False,
    )


def _skip(home: Home, reminder: Row, now: float) -> str:
    if reminder["next_at"] is None:
        raise BadInput(f"{_label(reminder)} has no next time to skip. Use done or drop.")
    occurrence = _take_next(home, reminder)
    _close(home, occurrence, "dropped", now)
    reminders.note(home, reminder["id"], f"Skipped the one due {dated(occurrence['due'], home.zone())}.")
    return f"Skipped once: {_label(reminder)}.{_next(home, reminder['id'])}"


def _move_once(home: Home, reminder: Row, at: float) -> str:
    """One occurrence of a repeat, with its lead times. The series goes on as it was."""
    for part in (reminder, *reminders.leads(home, reminder["id"])):
        until = at - (part["lead_seconds"] or 0) * (part is not reminder)
        if part is reminder or (part["status"] == "open" and part["next_at"] and until > clock.now()):
            _put_off(home, _nearest(home, part, until), until)
            reminders.note(home, part["id"], f"One moved to {dated(until, home.zone())}.")
            reminders.reschedule(home, part["id"])
    moved = friendly(at, clock.now(), home.zone())
    return f"Moved once, to {moved}: {_label(reminder)}.{_next(home, reminder['id'])}"


def _move(home: Home, reminder: Row, when: When) -> str:
    """Lead times move with their deadline; one that would now be in the past is left out."""
    now = clock.now()
    _retime(home, reminder, when, when.first, deadline=None, lead_seconds=None)
    for lead in reminders.leads(home, reminder["id"]):
        if lead["status"] != "dropped":
            at = when.first - lead["lead_seconds"]
            later = when.repeats and when.next_after(now + lead["lead_seconds"], home.zone())
            _retime(home, lead, when, at if at > now else later - lead["lead_seconds"] if later else None)
    return reminders.receipt(home, reminder["id"])


def _retime(home: Home, reminder: Row, when: When, at: float | None, **more: None) -> None:
    for occurrence in reminders.live_occurrences(home, reminder["id"]):
        _close(home, occurrence, "moved", clock.now())
    home.ledger.update(
        "reminders", reminder["id"], rule=when.dump(), repeats=when.repeats, next_at=at, status="open", **more
    )
    moved = f"Moved to {dated(at, home.zone())}." if at else "Left out: its deadline moved too near."
    reminders.note(home, reminder["id"], moved)
    reminders.reschedule(home, reminder["id"])


def _drop(home: Home, reminder: Row, note: str) -> None:
    for occurrence in reminders.live_occurrences(home, reminder["id"]):
        _close(home, occurrence, "dropped", clock.now())
    home.ledger.update("reminders", reminder["id"], status="dropped", next_at=None)
    reminders.note(home, reminder["id"], note)
    _drop_leads(home, reminder)


def _drop_leads(home: Home, reminder: Row) -> None:
    for lead in reminders.leads(home, reminder["id"]):
        if lead["status"] == "open":
            _drop(home, lead, f"Closed with its deadline, r{reminder['id']}.")
            reminders.reschedule(home, lead["id"])


def _take_next(home: Home, reminder: Row) -> Row:
    """Makes the next occurrence early, so that it can be answered before it rings."""
    due = reminder["next_at"]
    home.ledger.update("reminders", reminder["id"], next_at=reminders.following(home, reminder, due))
    sql = "INSERT INTO occurrences (reminder, due, status) VALUES (?, ?, 'open') RETURNING *"
    return home.ledger.all(sql, reminder["id"], due)[0]


def _close(home: Home, occurrence: Row, status: str, now: float) -> None:
    home.ledger.update("occurrences", occurrence["id"], status=status, answered_at=now, nudge_at=None)
    outbox.withdraw(home, occurrence["id"])
    for run in runs.running(home):
        if run["id"] == home.workflow_id("followup", f"snooze-{occurrence['id']}"):
            runs.stop(home, run)  # no help is needed any more


def _next(home: Home, number: int) -> str:
    at = reminders.get(home, number)["next_at"]
    return f" Next: {friendly(at, clock.now(), home.zone())}." if at else ""


def _label(reminder: Row) -> str:
    return f"{one_line(reminder['text'])} (r{reminder['id']})"
