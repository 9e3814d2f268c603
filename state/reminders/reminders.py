"""Reminders as the ledger keeps them: a series, with an occurrence for each time that it comes due."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal
from zoneinfo import ZoneInfo

from core import clock
from core.clock import dated
from core.errors import BadInput
from core.text import one_line
from core.when import When
from core.when.durations import Duration
from state.changes import history, undo
from state.home import Home
from state.kinds import ids
from state.ledger.records import Numbered
from state.messaging import channels
from state.reminders import occurrences
from state.reminders.occurrences import Occurrence

SETUP_KEY = "setup/"  # starts the key of the test reminder of `strix setup`
MAX_TEXT = 1_500


@dataclass(frozen=True)
class Reminder(Numbered):
    letter = "r"
    text: str
    rule: str  # a dumped When; a lead has its deadline's
    repeats: bool
    important: bool
    nudge: bool
    asked: bool  # the person asked for it
    status: Literal["open", "done", "dropped", "passed"]
    next_at: float | None  # its next occurrence
    wake_at: float | None  # the next occurrence, snooze, nudge or expiry
    deadline: int | None  # the reminder that this one, a lead, leads up to
    lead_seconds: float | None
    key: str | None
    message: int | None  # the message that asked for it, if that is known
    run: str | None
    created: float
    nag_seconds: float | None  # it rings this often until it is answered
    nag_at_night: bool
    expires_seconds: float | None  # an occurrence passes this long after it is due
    after_done_seconds: float | None  # it comes again this long after Done
    pauses: str  # JSON: [start, end] pairs
    leave: bool  # it is a time to leave, which a focus session does not run past
    after_done: str | None  # a dumped Duration, of which `after_done_seconds` is the rough length

    @property
    def label(self) -> str:
        return f"{one_line(self.text)} ({self.name})"

    @property
    def when(self) -> When:
        return When.load(self.rule)

    @property
    def wait_after_done(self) -> Duration | None:
        """One from a home of format 14 or older has only its seconds."""
        if not self.after_done_seconds:
            return None
        return (
            Duration.load(self.after_done) if self.after_done else Duration(seconds=self.after_done_seconds)
        )

    @property
    def lifetime(self) -> float | None:
        """A lead ends at its deadline."""
        return self.lead_seconds or self.expires_seconds


def add(
    home: Home,
    text: str,
    when: When,
    *,
    key: str | None = None,
    important: bool = False,
    nudge: bool = True,
    asked: bool = True,
    ends_at: float | None = None,
    **origin: Any,
) -> int:
    """Stores a reminder, once for each key. `origin` is any other field of `Reminder`."""
    first = when.first - (origin.get("lead_seconds") or 0)
    repeats = when.repeats or bool(origin.get("after_done_seconds"))
    rule = {"rule": when.dump(), "repeats": repeats, "next_at": first, "wake_at": first}
    manner = {
        "important": important,
        "nudge": nudge,
        "asked": asked,
        "expires_seconds": ends_at and ends_at - first,
    }
    with home.ledger.transaction():
        values = rule | manner | {name: value for name, value in origin.items() if value is not None}
        number = home.ledger.insert(
            "reminders", text=checked(home, text), key=key, created=clock.now(), **values
        )
        if number is None:
            return home.ledger.value("SELECT id FROM reminders WHERE key = ?", key)
        undo.keep(home, "reminder", number, None)
        note(home, number, f"Set for {dated(first, home.zone())}.")
        announce(home, number)
    return number


def checked(home: Home, text: str) -> str:
    text = home.settings.clean(text).strip()
    if not text:
        raise BadInput("A reminder needs a text: say what it is for.")
    if len(text) > MAX_TEXT:
        raise BadInput(f"A reminder's text can have {MAX_TEXT} characters; this one has {len(text)}.")
    return text


def get(home: Home, name: str | int) -> Reminder:
    """By its number, with or without the r."""
    found = home.ledger.record(Reminder, "SELECT * FROM reminders WHERE id = ?", ids.number(name, "r"))
    return ids.existing(found, "reminder", name, example="r12")


def update(home: Home, number: int, **values: Any) -> None:
    old = get(home, number)
    undo.keep(home, "reminder", number, {name: getattr(old, name) for name in values})
    home.ledger.update("reminders", number, **values)


def note(home: Home, number: int, text: str) -> None:
    history.note(home, f"r{number}", text)


def leads(home: Home, number: int) -> list[Reminder]:
    sql = "SELECT * FROM reminders WHERE deadline = ? ORDER BY lead_seconds DESC"
    return home.ledger.records(Reminder, sql, number)


def of_run(home: Home, run: str) -> list[Reminder]:
    """Those that the model set in a turn, and those that code set for its messages."""
    sql = "SELECT * FROM reminders WHERE run = ?1 OR message IN (SELECT id FROM messages WHERE run = ?1)"
    return home.ledger.records(Reminder, sql, run)


def of_message(home: Home, message: int) -> list[Reminder]:
    return home.ledger.records(Reminder, "SELECT * FROM reminders WHERE message = ?", message)


def open_repeats(home: Home) -> list[Reminder]:
    return home.ledger.records(Reminder, "SELECT * FROM reminders WHERE status = 'open' AND repeats")


def ended(home: Home, words: str, limit: int, offset: int) -> list[Reminder]:
    """Repeats first, then the newest. Leads are left out, since they come back with their deadline."""
    sql = f"""SELECT * FROM reminders WHERE status != 'open' AND lead_seconds IS NULL AND instr(lower(text), lower(?))
              AND coalesce(key, '') NOT LIKE '{SETUP_KEY}%' ORDER BY repeats DESC, id DESC LIMIT ? OFFSET ?"""
    return home.ledger.records(Reminder, sql, words, limit, offset)


def due(home: Home, instant: float, limit: int = -1) -> list[Reminder]:
    """Those that have something to do by then."""
    sql = "SELECT * FROM reminders INDEXED BY reminders_wake WHERE status = 'open' AND wake_at <= ? LIMIT ?"
    return home.ledger.records(Reminder, sql, instant, limit)


def about_leaving(home: Home, since: float) -> list[Reminder]:
    """Those that may be an appointment or the time to leave for one, and are open or have rung since then."""
    sql = """SELECT * FROM reminders WHERE status = 'open' AND (leave OR lead_seconds OR expires_seconds)
        UNION SELECT * FROM reminders WHERE status = 'open' AND id IN (SELECT deadline FROM reminders)
        UNION SELECT * FROM reminders WHERE status = 'done'
          AND id IN (SELECT reminder FROM occurrences WHERE due >= ?)"""
    return home.ledger.records(Reminder, sql, since)


def rang_since(home: Home, reminder: Reminder, since: float) -> list[float]:
    """The times of the occurrences that it already has, but for those that were called off."""
    sql = """SELECT iif(status = 'snoozed', ring_at, due) AS at FROM occurrences
        WHERE reminder = ? AND at >= ? AND status IN ('open', 'snoozed', 'done')"""
    return home.ledger.column(sql, reminder.id, since)


def earliest_wake(home: Home) -> float | None:
    return home.ledger.value(
        "SELECT min(wake_at) FROM reminders INDEXED BY reminders_wake WHERE status = 'open'"
    )


def open_names(home: Home) -> list[str]:
    """The soonest to wake first."""
    sql = "SELECT 'r' || id FROM reminders WHERE status = 'open' ORDER BY wake_at NULLS LAST"
    return home.ledger.column(sql)


def with_words(home: Home, query: str, limit: int) -> list[Reminder]:
    """Those with most of the query's words first, then open ones, then the newest."""
    words = re.findall(r"\w+", query)[:8] or [""]
    hits = " + ".join(["(instr(lower(text), lower(?)) > 0 OR 'r' || id = ?)"] * len(words))
    sql = f"""SELECT *, {hits} AS hits FROM reminders WHERE hits
              ORDER BY hits DESC, status = 'open' DESC, id DESC LIMIT ?"""
    return home.ledger.records(
        Reminder, sql, *(part for w in words for part in (w.removesuffix("s") or w, w)), limit
    )


def following(home: Home, reminder: Reminder, instant: float, zone: ZoneInfo | None = None) -> float | None:
    """The first time after `instant` that its rule gives and no pause covers."""
    if not reminder.repeats:
        return None
    lead, when, zone = reminder.lead_seconds or 0, reminder.when, zone or home.zone()
    after = when.next_after(instant + lead, zone) if when.repeats else None
    while after is not None and (end := pause_end(reminder, after)):
        after = when.next_after(end - 0.001, zone)
        after = when.next_after(after, zone) if after and after < end else after
    return None if after is None else after - lead


def times(home: Home, reminder: Reminder, first: float | None, until: float = math.inf) -> Iterator[float]:
    """`first` and the times that follow it, which may be without end."""
    at = first
    while at is not None and at <= until:
        yield at
        at = following(home, reminder, at)


def coming_pause(reminder: Reminder) -> tuple[float, float] | None:
    """The start and end of the pause that is under way, or else of the next."""
    return min(
        ((start, end) for start, end in json.loads(reminder.pauses) if end > clock.now()), default=None
    )


def pause_end(reminder: Reminder, instant: float) -> float | None:
    return next((end for start, end in json.loads(reminder.pauses) if start <= instant < end), None)


def take_next(home: Home, reminder: Reminder) -> Occurrence:
    """Makes the next occurrence early, so that it can be answered before it rings."""
    assert reminder.next_at is not None
    update(home, reminder.id, next_at=following(home, reminder, reminder.next_at))
    return open_occurrence(home, reminder, reminder.next_at)


def open_occurrence(home: Home, reminder: Reminder, due: float, rings: int = 0) -> Occurrence:
    ends = {"ends_at": reminder.lifetime and due + reminder.lifetime}
    deadline = {"deadline_at": reminder.lead_seconds and due + reminder.lead_seconds}
    return occurrences.add(home, reminder.id, due, "open", rings=rings, **ends, **deadline)


def reschedule(home: Home, number: int, *, wake: bool = True) -> None:
    """Call after any change: works out whether the reminder is open, and when it next has something to do."""
    reminder, live = get(home, number), occurrences.live(home, number)
    wakes = [reminder.next_at]
    for one in live:
        wakes += [one.ring_at] if one.status == "snoozed" else [one.nudge_at, one.ends_at]
    status = reminder.status
    if status != "dropped":
        unheeded = any(o.status in ("passed", "skipped") for o in occurrences.latest(home, number))
        status = "open" if reminder.next_at or live else "passed" if unheeded else "done"
    home.ledger.update("reminders", number, wake_at=min(filter(None, wakes), default=None), status=status)
    announce(home, number, wake=wake)


def postpone_wake(home: Home, number: int, until: float) -> None:
    home.ledger.update("reminders", number, wake_at=until)
    announce(home, number)


def announce(home: Home, number: int, *, wake: bool = True) -> None:
    if wake:
        home.ledger.wake("Reminder", f"r{number}")
    channels.reminders_changed(home)
