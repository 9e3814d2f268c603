"""The registry of kinds. A kind is a sort of thing that the person keeps in Strix, such as a reminder or a task.

Each registers once, in `state/FOLDER/kind.py`. Undo, forget, recall, summaries, today, the prompt, backup and
restore loop over the kinds, and name none.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from state.home import Home
from state.kinds import discovery, ids

Fields = dict[str, Any]


class Thing(Protocol):
    @property
    def label(self) -> str:
        """Its words with its id, such as "buy stamps (t7)"."""
        ...


@dataclass(frozen=True)
class Entry:
    """One line of today."""

    kind: str
    id: str
    text: str
    at: float | None  # None for what has no time of day
    status: str
    important: bool = False
    waiting: bool = False  # it came due and has no answer
    facts: Callable[[], str] = str  # said after its text in chat; worked out only for the page that is shown
    card: str = ""  # the subject of a card whose buttons go with the list
    deadline: bool = False  # it is listed for its deadline
    again: float | None = None  # when it next rings or nudges by itself
    rest_days: int = 0  # if set, nothing else brings it back, so it is mentioned after this many silent days
    draw: Callable[[], str] = str  # draws the card that answers it, and returns the subject


@dataclass(frozen=True)
class Then:
    """How things stood when a change was made, which may be long before it is undone."""

    at: float
    zone: ZoneInfo
    fields: frozenset[str]  # those of this thing that the undo has put back


@dataclass(frozen=True)
class Kind:
    """A part of a thing that has no id of its own, such as a reminder's tie to an event, gives only `restore`."""

    name: str  # as `undo.keep` and recall call it
    letter: str = ""  # starts its ids
    get: Callable[[Home, int], Thing] | None = None  # raises BadInput if there is none
    describe: Callable[[Home, int], str] | None = None  # how it stands, if its label does not say enough
    table: str = ""
    text: tuple[str, ...] = ()  # the columns that hold the person's words, the main one first
    status: str = "'open'"  # SQL for a row's status; it is "open" while Strix still acts on it
    is_own: str = "true"  # SQL that is true for a row that the person made, and not set-up
    recalled: bool = False  # recall and the weekly summary hold it; its table then needs a `created` column
    # Puts the old fields back. It gets None if the change made the thing.
    restore: Callable[[Home, int, Fields | None], None] | None = None
    # After an undo, fits it to the world as it is now, and says what that changed.
    refit: Callable[[Home, int, Then], str] | None = None
    after_undo: Callable[[Home], None] | None = None  # called once, however many of its things came back
    follow_zone: Callable[[Home, ZoneInfo], None] | None = None  # gets the zone that the person has left
    today: Callable[[Home, float, float], list[Entry]] | None = None  # gets the day's start and end
    deadlines: Callable[[Home, float, float], list[Entry]] | None = None  # those due or near in that span
    stale: Callable[[Home], list[int]] | None = None  # what a fresh start clears
    set_aside: Callable[[Home, list[int]], None] | None = None  # clears those, and deletes nothing
    prompt: Callable[[Home, str], str] | None = None  # its bounded section, given what the person just said
    place: int = 50  # of that section; lower comes first


_KINDS: dict[str, Kind] = {}


def register(kind: Kind) -> None:
    if kind.name in _KINDS or (kind.letter and any(kind.letter == other.letter for other in _KINDS.values())):
        raise ValueError(f"Another kind has the name {kind.name!r} or its letter.")
    _KINDS[kind.name] = kind


def every() -> list[Kind]:
    discovery.load("kind")
    return sorted(_KINDS.values(), key=lambda kind: (kind.place, kind.name))


def named(name: str) -> Kind:
    discovery.load("kind")
    return _KINDS[name]


def of(id: str) -> tuple[Kind, int] | None:
    """The kind and the number that an id such as t7 stands for."""
    letter, number = ids.parse(id)
    return next(((kind, number) for kind in every() if letter and kind.letter == letter), None)
