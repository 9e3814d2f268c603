"""The latest entries of the journal."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from core.clock import dated
from core.text import one_line, titled
from state.home import Home
from state.memory import journal
from state.runs.runs import Run

ORDER = 60


def section(home: Home, run: Run) -> str:
    return titled(
        "Journal, oldest first", [_entry(home, entry) for entry in journal.last(home, journal.IN_PROMPT)]
    )


def _entry(home: Home, entry: dict[str, Any]) -> str:
    topics = f" [{one_line(', '.join(entry['topics']))}]" if entry["topics"] else ""
    return f"{_at(home, entry.get('t'))}{topics} {one_line(entry['text'], 500)}"


def _at(home: Home, stamp: Any) -> str:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return dated(datetime.fromisoformat(stamp).timestamp(), home.zone())
    return one_line(str(stamp or "undated"), 30)
