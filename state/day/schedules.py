"""What starts by itself, once the person has asked for that: the morning plan, the review, and routines."""

from dataclasses import dataclass, replace
from typing import Literal

from core import clock
from core.errors import BadInput, StrixError
from core.messages import Button
from core.when import When, parse
from state.changes import history, undo
from state.day import briefings
from state.home import Home
from state.kinds import Fields
from state.ledger.records import Record
from state.messaging import attention, cards, channels, outbox, presence
from state.sessions import routines, session_cards, sessions, walkthrough

Kind = Literal["plan", "review", "routine"]
OFF = ("off", "never", "none", "stop")
SHORTEST_GAP = 3600
# Later than this, as after an outage, it is of no use and is left out.
_LATEST = {"plan": 4 * 3600, "review": 86_400, "routine": 3600}


@dataclass(frozen=True)
class Schedule(Record):
    id: int
    kind: Kind
    name: str  # of a routine
    rule: str  # a dumped When; empty once it is off
    leave_by: str
    since: float

    @property
    def title(self) -> str:
        return {"plan": "The morning plan", "review": "The review"}.get(self.kind, f"The routine {self.name}")

    @property
    def when(self) -> When:
        return When.load(self.rule)

    def next_at(self, home: Home) -> float | None:
        """Worked out when asked, so that it follows their clock when they travel."""
        return self.when.next_after(self.since, home.zone())


def listing(home: Home) -> list[Schedule]:
    found = home.ledger.records(Schedule, "SELECT * FROM day_schedules WHERE rule != '' ORDER BY id")
    return [schedule for schedule in found if schedule.next_at(home)]


def put(home: Home, kind: Kind, name: str, phrase: str, now: float, leave_by: str = "") -> str:
    """Sets or ends a schedule, and returns the receipt."""
    when = None if phrase.strip().lower() in OFF else _read(home, phrase, now)
    home.ledger.insert("day_schedules", kind=kind, name=name, rule="", since=now)
    old = home.ledger.records(
        Schedule, "SELECT * FROM day_schedules WHERE kind = ? AND name = ?", kind, name
    )[0]
    undo.keep(home, "day schedule", old.id, {"rule": old.rule, "leave_by": old.leave_by})
    home.ledger.update(
        "day_schedules", old.id, rule=when.dump() if when else "", leave_by=leave_by, since=now - 1
    )
    home.ledger.wake("Day")
    if when is None:
        return f"{old.title} will not come by itself."
    after = when.next_after(when.first, home.zone())
    times = [clock.with_weekday(at, clock.now(), home.zone()) for at in (when.first, after) if at]
    return f"{old.title} comes {', then '.join(times)}{'…' if after else ', once.'}"


def _read(home: Home, phrase: str, now: float) -> When:
    when = parse(phrase, now, home.zone())
    after = when.next_after(when.first, home.zone())
    if after and after - when.first < SHORTEST_GAP:
        raise BadInput('It can come once an hour at the most. Try "weekdays at 7:30".')
    return when


def restore(home: Home, number: int, old: Fields | None) -> None:
    home.ledger.update("day_schedules", number, since=clock.now(), **old or {})
    home.ledger.wake("Day")


def next_time(home: Home) -> float | None:
    return min(filter(None, (schedule.next_at(home) for schedule in listing(home))), default=None)


def start_due(home: Home) -> None:
    """Each comes once, however many of its times have passed."""
    with home.ledger.transaction():
        now = clock.now()
        for schedule in (schedule for schedule in listing(home) if (schedule.next_at(home) or 0) <= now):
            home.ledger.update("day_schedules", schedule.id, since=now)
            if presence.is_lapsed(home):
                history.note(home, "day", f"{schedule.title} was left out, since they are away.")
                continue
            lately = replace(schedule, since=max(schedule.since, now - _LATEST[schedule.kind])).next_at(home)
            briefing = _briefing(home, schedule) if lately and lately <= now else None
            if briefing:
                text, shown = briefing
                outbox.send(home, f"day/{schedule.id}/{now}", channels.main(home), "asked", text, cards=shown)
            why = "came" if briefing else "was left out: it was too late, or had nothing to say"
            history.note(home, "day", f"{schedule.title} {why}.")


def _briefing(home: Home, schedule: Schedule) -> briefings.Briefing | None:
    if schedule.kind != "routine":
        return briefings.plan(home, is_sent=True) if schedule.kind == "plan" else briefings.review(home)
    try:
        routine = routines.read(home, schedule.name)
    except StrixError as error:
        return f"{schedule.title} could not start. {error} To end its schedule, tell me.", ()
    if sessions.current(home) or attention.current(home).hold("asked"):  # they are in the middle of something
        subject = f"routine-{schedule.id}"
        cards.show(home, subject, routine.name, [Button("Start", f"routine {routine.name}"[:100], "primary")])
        return f"🧭 It is time for your routine {routine.name}, when you are ready.", (subject,)
    routine = replace(routine, leave_by=schedule.leave_by or routine.leave_by)
    session = walkthrough.start(home, routine, channels.main(home), present=False)
    return session_cards.show(home, session), (session.name,)
