"""What every reader makes of its app's file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime

from core.errors import BadInput
from core.text import one_line

MOST_ROWS = 20_000
Moment = date | datetime  # a time with no zone is on the person's own clock


@dataclass
class Todo:
    place: str  # in the file, such as "Row 4"
    text: str
    id: str = ""
    parent: str = ""  # the id of the to-do that it is a step of
    project: str = ""
    notes: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    start: Moment | None = None
    due: Moment | None = None
    every: str = ""  # a repeat in words, or as an RFC 5545 rule
    is_caught_up: bool = False  # its dates are those of a round that is done
    minutes: int | None = None
    is_top_priority: bool = False
    is_finished: bool = False
    changed: Moment | None = None
    doubts: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.place}, {one_line(self.text, 40)!r}"

    @contextmanager
    def reading(self, what: str, words: object) -> Iterator[None]:
        """A field that cannot be read costs only itself: it is reported, and its words go into the notes."""
        try:
            yield
        except (BadInput, ValueError, OverflowError) as error:
            why = f" {error}" if isinstance(error, BadInput) else ""
            self.doubts.append(f"Its {what} {one_line(str(words), 60)!r} is kept only as a note.{why}")
            self.notes.append(f"{what.capitalize()}: {words}")


@dataclass
class Export:
    app: str
    todos: list[Todo] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # a sentence for each row that could not be read
    has_lasting_ids: bool = False  # the next export gives each to-do the same id


def refuse_too_many(count: int) -> None:
    if count > MOST_ROWS:
        raise BadInput(f"It has more than {MOST_ROWS:,} rows, which is the most for one import. Split it.")
