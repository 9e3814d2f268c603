"""What an invitation or a booking states."""

from dataclasses import dataclass

LONGEST_SECONDS = 366 * 86_400


@dataclass
class Stated:
    title: str
    start: float
    end: float
    all_day: bool = False
    place: str = ""
    kind: str = "event"
    uid: str = ""
    sequence: int = 0
    is_numbered: bool = False  # its sender raises `sequence` for each change, as an invitation's must
    cancelled: bool = False
    was: float | None = None  # for one time of a repeating event, when that was to be
    lead: float = 0
    note: str = ""

    def __post_init__(self) -> None:
        if not 60 <= self.end - self.start <= LONGEST_SECONDS:
            self.end = self.start + (86_400 if self.all_day else 3600)
