"""Sessions as the ledger keeps them: a stretch of focus, or a walk through a routine. One is on at a time."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from core import clock
from core.text import one_line
from state.changes import undo
from state.home import Home
from state.kinds import ids
from state.ledger.records import Numbered
from state.sessions.routines import Step

# ringing: its time is up, and they have been told. resting: on a break. rested: the break is over.
Status = Literal["running", "ringing", "resting", "rested", "done", "stopped", "lapsed"]
OVER = ("done", "stopped", "lapsed")


@dataclass(frozen=True)
class Session(Numbered):
    letter = "s"
    kind: Literal["focus", "routine"]
    title: str
    channel: str
    status: Status
    task: int | None
    steps: str  # JSON
    position: int
    seconds: float | None
    started: float
    step_started: float
    timed: bool
    ends_at: float | None
    check_at: float | None
    leave_by: float | None
    leave_for: str
    leave_rings: bool

    @property
    def label(self) -> str:
        return f"{one_line(self.title)} ({self.name})"

    @property
    def workflow(self) -> str:
        return self.kind.title()

    @property
    def is_over(self) -> bool:
        return self.status in OVER

    @property
    def all_steps(self) -> list[Step]:
        return [Step(**step) for step in json.loads(self.steps)]

    @property
    def steps_left(self) -> list[Step]:
        """The step that they are on counts too."""
        return self.all_steps[self.position :]

    @property
    def step_count(self) -> int:
        return len(self.all_steps)

    @property
    def step_text(self) -> str:
        return next((step.text for step in self.steps_left), "")

    @property
    def next_text(self) -> str:
        return next((step.text for step in self.steps_left[1:]), "")


@dataclass(frozen=True)
class Duty:
    """What a timer is to do next."""

    at: float
    name: str  # of the activity that does it
    says: str  # for the Temporal UI


def insert(home: Home, **columns: Any) -> Session:
    number = home.ledger.insert("day_sessions", started=clock.now(), step_started=clock.now(), **columns)
    assert number is not None
    undo.keep(home, "session", number, None)
    return get(home, number)


def update(home: Home, session: Session, **columns: Any) -> Session:
    undo.keep(home, "session", session.id, {name: getattr(session, name) for name in ("status", *columns)})
    home.ledger.update("day_sessions", session.id, **columns)
    return get(home, session.id)


def lookup(home: Home, name: str | int) -> Session | None:
    """By its number, with or without the s."""
    return home.ledger.record(Session, "SELECT * FROM day_sessions WHERE id = ?", ids.number(name, "s"))


def get(home: Home, name: str | int) -> Session:
    return ids.existing(lookup(home, name), "session", name, example="s3")


def current(home: Home) -> Session | None:
    sql = f"SELECT * FROM day_sessions INDEXED BY day_sessions_on WHERE status NOT IN {OVER} ORDER BY id DESC"
    return home.ledger.record(Session, sql)


def newest_routine(home: Home) -> Session | None:
    sql = "SELECT * FROM day_sessions WHERE kind = 'routine' ORDER BY id DESC LIMIT 1"
    return home.ledger.record(Session, sql)


def newest(home: Home) -> Session | None:
    return home.ledger.record(Session, "SELECT * FROM day_sessions ORDER BY id DESC LIMIT 1")
