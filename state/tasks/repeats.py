"""Tasks that repeat. Each is one row that moves on to its next round when it is done, so nothing piles up."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice, pairwise
from typing import Any
from zoneinfo import ZoneInfo

from core import clock
from core.clock import DAY
from core.errors import BadInput
from core.text import one_line
from core.when import When
from core.when.durations import Duration
from core.when.outline import outline
from state.home import Home
from state.reminders import timing
from state.tasks.tasks import END_OF_DAY, Task

NO_REPEAT: dict[str, Any] = {"every": "", "rule": None, "after_done": None, "round_at": None}
SHORTEST_DAILY_GAP = 20 * 3600  # rounds that are closer than this are counted in hours, not in days
AGAIN_SECONDS = 2 * 3600  # so soon after an answer, the same one is a repetition, even past midnight


def read(home: Home, phrase: str, now: float, time_of_day: str = "") -> dict[str, Any]:
    """The columns of a repeat and of its first round. One that counts from completion begins today."""
    found, zone = _timing(home, phrase, now, time_of_day), home.zone()
    words = NO_REPEAT | {"every": " ".join(phrase.split())}
    if found.after_done:
        return words | {"after_done": found.after_done.dump(), "planned": clock.day_of(now, zone).isoformat()}
    return words | {"rule": found.when.dump()} | _round_of(found.when, found.when.first, zone)


def _timing(home: Home, phrase: str, now: float, time_of_day: str) -> timing.Timing:
    """The word "every" may be left out. A rule that names no time gets the last minute of each of its days."""
    refusal = BadInput(f'"{one_line(phrase)}" does not repeat. Try "every saturday" or "5 days after done".')
    for words in (phrase, f"every {phrase}"):
        try:
            found = timing.read(home, words, now)
        except BadInput as error:
            refusal = error if words == phrase else refusal
            continue
        if found.after_done:
            return found
        if found.when.repeats:
            return _on_its_days(home, words, now, time_of_day) or found
    raise refusal


def _on_its_days(home: Home, words: str, now: float, time_of_day: str) -> timing.Timing | None:
    if not outline(words, now, home.zone()).names_time:
        with suppress(BadInput):  # as it is for a cron line, or for a rule that counts hours
            return timing.read(home, f"{words} at {time_of_day or END_OF_DAY}", now)
    return None


def next_round(task: Task, done_at: float, zone: ZoneInfo) -> dict[str, Any] | None:
    """The columns that change when this round is over; None if no other follows."""
    dates = _next_dates(task, done_at, zone)
    if dates is None:
        return None
    steps = "\n".join(filter(None, [task.steps_done, task.first_step, task.steps]))
    first_step, _, later_steps = steps.partition("\n")
    fresh = {"status": "open", "slot": None, "hidden_until": None, "waiting": "", "spent": 0, "session": None}
    fresh |= {"first_step": first_step, "steps": later_steps, "steps_done": "", "rounds": task.rounds + 1}
    return fresh | dates | _next_deadline(task, dates["planned"], zone)


def counted_from(task: Task, done_at: float, zone: ZoneInfo) -> dict[str, Any]:
    """The dates of the round that follows `done_at`, for a task that was moved on from a wrong date."""
    dates = _next_dates(replace(task, round_at=None, created=done_at), done_at, zone)
    return {"slot": None, **dates, **_next_deadline(task, dates["planned"], zone)} if dates else {}


def is_just_done(task: Task, zone: ZoneInfo) -> bool:
    return is_just_answered(task, task.done_at, zone)


def is_just_answered(task: Task, at: float | None, zone: ZoneInfo) -> bool:
    """The same answer again on the same day is a double tap, and must not use up the next round."""
    now = clock.now()
    if not at or (task.round_at or 0) <= now:
        return False
    return clock.day_of(at, zone) == clock.day_of(now, zone) or 0 <= now - at < AGAIN_SECONDS


def slot_on(task: Task, day: date, zone: ZoneInfo) -> float | None:
    """The time that its rule names for that day, if it names one."""
    when = When.load(task.rule) if task.rule else None
    at = when and when.next_after(clock.start_of(day, zone) - 1, zone)
    if not (when and at) or clock.day_of(at, zone) != day:
        return None
    return _round_of(when, at, zone).get("slot")


def hour_beside_words(task: Task, zone: ZoneInfo) -> str:
    """The rule's time of day, if that was given as the slot and so is not in the rule's own words."""
    when = When.load(task.rule) if task.rule else None
    if when is None or when.phrase.endswith(task.every):
        return ""
    at = when.next_after(when.first, zone) or when.first
    return f"{clock.local(at, zone):%H:%M}" if "slot" in _round_of(when, at, zone) else ""


def _next_dates(task: Task, done_at: float, zone: ZoneInfo) -> dict[str, Any] | None:
    if task.after_done:
        wait = Duration.load(task.after_done)
        again = wait.after(done_at, zone)
        return _whole_day(again, zone) if wait.roughly >= SHORTEST_DAILY_GAP else _from_instant(again, zone)
    if not task.rule:
        return None
    when, passed = When.load(task.rule), max(done_at, task.round_at or 0)
    if _counts_days(when, zone):
        last_day = max(clock.day_of(done_at, zone), _round_day(task, zone))
        passed = clock.start_of(last_day + timedelta(days=1), zone) - 1
    again = when.next_after(passed, zone)
    return None if again is None else _round_of(when, again, zone)


def _round_of(when: When, at: float, zone: ZoneInfo) -> dict[str, Any]:
    if not _counts_days(when, zone):
        return _from_instant(at, zone)
    has_time = f"{clock.local(at, zone):%H:%M}" != END_OF_DAY
    return _whole_day(at, zone) | ({"slot": at} if has_time else {})


def _counts_days(when: When, zone: ZoneInfo) -> bool:
    """The first time is left out, since it is on the clock of the zone in which the rule was set."""
    times = islice(when.times(zone), 1, 4)
    return all(later - earlier >= SHORTEST_DAILY_GAP for earlier, later in pairwise(times))


def _whole_day(at: float, zone: ZoneInfo) -> dict[str, Any]:
    return {
        "planned": clock.day_of(at, zone).isoformat(),
        "round_at": clock.start_of(clock.day_of(at, zone), zone),
    }


def _from_instant(at: float, zone: ZoneInfo) -> dict[str, Any]:
    return {"planned": clock.day_of(at, zone).isoformat(), "round_at": at, "hidden_until": at}


def _next_deadline(task: Task, planned: str, zone: ZoneInfo) -> dict[str, Any]:
    """Each round is due as many days after it begins as this one was before any extension."""
    if not task.due:
        return {"due": None}
    due = clock.local(task.due, zone) - timedelta(seconds=task.extension)
    grace = max(timedelta(0), due.date() - _round_day(task, zone))
    next_due = datetime.combine(date.fromisoformat(planned) + grace, due.time(), zone)
    return {"due": next_due.timestamp(), "extension": 0}


def _round_day(task: Task, zone: ZoneInfo) -> date:
    """It is read at noon, so that it stays the same day when the person changes zone."""
    return clock.day_of(task.round_at + DAY / 2 if task.round_at else task.created, zone)
