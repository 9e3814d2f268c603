"""Tasks, focus sessions and routines."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DaySettings:
    pass
