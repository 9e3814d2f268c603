"""What each feature is asked to do when the records, or the clock, have gone back."""

from dataclasses import dataclass
from typing import NamedTuple

from state.home import Home
from state.kinds.discovery import Hook

LEAPS = "clock_leaps"


class Leap(NamedTuple):
    """The clock went from one time to another at once: a long absence, or a jump that may yet come back."""

    left: float
    reached: float


def leaps(home: Home) -> list[Leap]:
    return [Leap(*stored) for stored in home.ledger.get(LEAPS, [])]


@dataclass(frozen=True)
class InDoubt:
    """Something that may have happened already, and so is not done again."""

    text: str
    card: str = ""  # the subject of its buttons
    important: bool = False


@Hook
def on_rewind(home: Home, until: float | None, noted: float) -> list[InDoubt]:
    """The ledger has lost part of what it knew, which Strix found at `noted`. It had worked until `until`, if known.

    A listener moves on past what was due by then, and returns what the person should look at.
    """
    return []


@Hook
def on_clock_back(home: Home, left: float) -> None:
    """The clock jumped ahead at `left`, and is right again. A listener sets again what that used up."""


@Hook
def on_set_while_ahead(home: Home, since: float, ahead: float) -> None:
    """Called after `on_clock_back`. What is dated after `since` was done by a clock that was `ahead` seconds ahead.

    A listener corrects the times that it counted from that clock, such as the end of a snooze.
    """
