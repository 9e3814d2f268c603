"""The reminder as a kind, with its parts: occurrences, ties to events and cues, and rules for events."""

from functools import partial

from core import clock
from state import kinds
from state.home import Home
from state.kinds import Entry, Kind
from state.kinds.discovery import late
from state.reminders import (
    occurrences,
    open_reminders,
    reminders,
    wording,
)
from state.reminders.open_reminders import Open

SHORTEST_REST, LONGEST_REST = 2, 7  # days


def _today(home: Home, start: float, end: float) -> list[Entry]:
    return [
        Entry(
            "reminder",
            item.name,
            item.text,
            item.at,
            item.status,
            item.important,
            item.is_waiting,
            partial(wording.facts, home, item),
            again=min(filter(None, (item.nudge_at, item.next_at)), default=None),
            rest_days=_rest_days(item),
            draw=partial(_card, item),
        )
        for item in open_reminders.find(home, until=end)
    ]


def _rest_days(item: Open) -> int:
    """One that counts from Done has no next time until it is answered."""
    if not (item.is_waiting and item.after_done_seconds):
        return 0
    return min(LONGEST_REST, max(SHORTEST_REST, round(item.after_done_seconds / 86_400)))


def _card(item: Open) -> str:
    return f"o{item.occurrence}" if item.occurrence else ""


def _stale(home: Home) -> list[int]:
    """The rings that wait. A lead to something ahead stays, and so does a repeat that needs its answer to go on."""
    return [
        item.occurrence
        for item in open_reminders.find(home, "waiting")
        if item.occurrence and not (item.important or item.after_done_seconds)
        if (item.leads_to or 0) <= clock.now()
    ]


def _set_aside(home: Home, numbers: list[int]) -> None:
    """The record says "passed", since nobody said that they were done or skipped."""
    from state.reminders import closing

    for occurrence in (occurrences.get(home, number) for number in numbers):
        closing.close(home, occurrence, "passed", None)
        reminders.note(home, occurrence.reminder, "Set aside for a fresh start.")
        reminders.reschedule(home, occurrence.reminder)


kinds.register(
    Kind(
        "reminder",
        letter="r",
        get=reminders.get,
        describe=wording.as_it_stands,
        table="reminders",
        text=("text",),
        status="status",
        is_own=f"coalesce(key, '') NOT LIKE '{reminders.SETUP_KEY}%'",
        recalled=True,
        restore=late("state.reminders.restoring:restore_reminder"),
        refit=late("state.reminders.restoring:refit"),
        follow_zone=late("state.reminders.restoring:follow_zone"),
        today=_today,
        stale=_stale,
        set_aside=_set_aside,
        prompt=late("state.reminders.prompt:of_reminders"),
        place=20,
    )
)
kinds.register(Kind("occurrence", letter="o", restore=late("state.reminders.restoring:restore_occurrence")))
kinds.register(
    Kind(
        "event_tie",
        restore=late("state.reminders.ties:restore"),
        refit=late("state.reminders.restoring:refit"),
    )
)
kinds.register(
    Kind(
        "cue_tie",
        restore=late("state.reminders.cues:restore"),
        prompt=late("state.reminders.prompt:of_cues"),
        place=38,
    )
)
kinds.register(
    Kind(
        "rule",
        letter="c",
        get=late("state.reminders.rules:get"),
        table="event_rules",
        text=("text", "words"),
        restore=late("state.reminders.rules:restore"),
        prompt=late("state.reminders.prompt:of_rules"),
        place=36,
    )
)
