"""The reminder as a kind, with its parts: occurrences, ties to events and cues, and rules for events."""

from functools import partial

from state import kinds
from state.home import Home
from state.kinds import Entry, Kind
from state.reminders import cues, open_reminders, prompt, reminders, restoring, rules, ties, wording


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
        )
        for item in open_reminders.find(home, until=end)
    ]


kinds.register(
    Kind(
        "reminder",
        letter="r",
        get=reminders.get,
        table="reminders",
        text=("text",),
        status="status",
        is_own=f"coalesce(key, '') NOT LIKE '{reminders.SETUP_KEY}%'",
        recalled=True,
        restore=restoring.restore_reminder,
        refit=restoring.refit,
        follow_zone=restoring.follow_zone,
        today=_today,
        prompt=prompt.of_reminders,
        place=20,
    )
)
kinds.register(Kind("occurrence", letter="o", restore=restoring.restore_occurrence))
kinds.register(Kind("event_tie", restore=ties.restore, refit=restoring.refit))
kinds.register(Kind("cue_tie", restore=cues.restore, prompt=prompt.of_cues, place=38))
kinds.register(
    Kind(
        "rule",
        letter="c",
        get=rules.get,
        table="event_rules",
        text=("text", "words"),
        restore=rules.restore,
        prompt=prompt.of_rules,
        place=36,
    )
)
