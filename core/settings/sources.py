"""Calendars and watched pages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SourceSettings:
    pass
