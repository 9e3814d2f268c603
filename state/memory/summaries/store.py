"""Which weeks and months have been condensed. A note that the person deletes is not written again."""

import json
from dataclasses import dataclass
from datetime import date

from core import clock
from state.home import Home
from state.ledger.records import Record
from state.memory.summaries.spans import Length, Span


@dataclass(frozen=True)
class Summary(Record):
    first_day: str
    length: Length
    run: str | None
    sources: str  # JSON
    tries: int
    settled: bool
    tried_at: float

    @property
    def span(self) -> Span:
        return Span(date.fromisoformat(self.first_day), self.length)


def since(home: Home, day: date) -> dict[Span, Summary]:
    found = home.ledger.records(Summary, "SELECT * FROM summaries WHERE first_day >= ?", day.isoformat())
    return {summary.span: summary for summary in found}


def begin(home: Home, span: Span, run: str | None, sources: list[str], tries: int) -> None:
    """With no run it is settled at once: there was nothing to condense."""
    row = (span.first.isoformat(), span.length, run, json.dumps(sources), tries, run is None, clock.now())
    home.ledger.execute("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?)", *row)


def settle(home: Home, span: Span) -> None:
    sql = "UPDATE summaries SET settled = 1 WHERE first_day = ? AND length = ?"
    home.ledger.execute(sql, span.first.isoformat(), span.length)


def prune(home: Home, before: date) -> None:
    home.ledger.execute("DELETE FROM summaries WHERE first_day < ?", before.isoformat())


def reopen(home: Home, span: Span) -> None:
    sql = "UPDATE summaries SET settled = 0, run = NULL, tried_at = 0 WHERE first_day = ? AND length = ?"
    home.ledger.execute(sql, span.first.isoformat(), span.length)
