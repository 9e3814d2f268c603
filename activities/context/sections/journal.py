"""The latest entries of the journal."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from activities.context.sections import AlreadyShown
from core.clock import dated
from core.text import one_line, titled
from state.home import Home
from state.memory import journal
from state.runs.runs import Run

ORDER = 60


def remainder(home: Home, run: Run, shown: AlreadyShown) -> str:
    entries = (_unseen(entry, shown) for entry in journal.last(home, journal.IN_PROMPT))
    return titled("Journal, oldest first", [_line(home, entry) for entry in entries if entry["text"]])


def _unseen(entry: dict[str, Any], shown: AlreadyShown) -> dict[str, Any]:
    """The entry without the words that the chat has. One that code wrote of such a turn adds nothing else."""
    by_code = "run" in entry and entry.get("key") == entry["run"]
    stated = entry["user_stated"].split("\n")
    if entry["user_stated"] and all(line in shown for line in stated):
        return entry | {
            "text": "" if by_code else entry["text"].removeprefix(entry["user_stated"]).lstrip(" |")
        }
    done, _, said = entry["text"].partition(f" {journal.SAID} ")
    return entry | {"text": done} if by_code and said and said in shown else entry


def _line(home: Home, entry: dict[str, Any]) -> str:
    topics = f" [{one_line(', '.join(entry['topics']))}]" if entry["topics"] else ""
    return f"{_at(home, entry.get('t'))}{topics} {one_line(entry['text'], 500)}"


def _at(home: Home, stamp: Any) -> str:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return dated(datetime.fromisoformat(stamp).timestamp(), home.zone())
    return one_line(str(stamp or "undated"), 30)
