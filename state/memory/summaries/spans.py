"""The weeks and months that notes are about, and the files that hold them."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

FOLDER = "state/summaries"
Length = Literal["week", "month"]


@dataclass(frozen=True, order=True)
class Span:
    first: date
    length: Length

    @staticmethod
    def week_of(day: date) -> "Span":
        return Span(day - timedelta(days=day.weekday()), "week")

    @staticmethod
    def of_file(name: str) -> "Span | None":
        """None for any other file that the person keeps there."""
        try:
            if found := re.fullmatch(r"(\d{4})-W(\d\d)\.md", name):
                return Span(date.fromisocalendar(int(found[1]), int(found[2]), 1), "week")
            return (
                Span(date.fromisoformat(name.replace(".md", "-01")), "month")
                if name.endswith(".md")
                else None
            )
        except ValueError:
            return None

    @property
    def after(self) -> date:
        """The first day that is no longer in it."""
        return (
            self.first + timedelta(days=7)
            if self.length == "week"
            else (self.first + timedelta(31)).replace(day=1)
        )

    @property
    def month(self) -> "Span":
        """A week belongs to the month of its Thursday."""
        return Span((self.first + timedelta(days=3)).replace(day=1), "month")

    @property
    def weeks(self) -> "list[Span]":
        near = (Span.week_of(self.first + timedelta(weeks=step)) for step in range(6))
        return [week for week in near if week.month == self]

    @property
    def path(self) -> str:
        return (
            f"{FOLDER}/{self.first:%G-W%V}.md" if self.length == "week" else f"{FOLDER}/{self.first:%Y-%m}.md"
        )

    @property
    def title(self) -> str:
        return (
            f"Week of {self.first.day} {self.first:%B %Y}" if self.length == "week" else f"{self.first:%B %Y}"
        )
