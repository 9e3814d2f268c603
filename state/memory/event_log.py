"""The event log: errors, decisions and observations, for Strix to look back on."""

from typing import Any

from core.text import clip
from state.files.jsonl import Entry
from state.home import Home
from state.memory.monthly_logs import Logbook


def log(home: Home, type: str, message: str, key: str | None = None, **extra: Any) -> bool:
    """If a key is given, the same key is logged only once."""
    return Logbook(home, "events").append(
        {"type": clip(type, 60), "message": clip(message, 4_000), **extra}, key
    )


def last(home: Home, n: int) -> list[Entry]:
    """Oldest first; each has `t`, `type` and `message`."""
    return [
        entry
        | {
            "type": str(entry.get("type", "note")),
            "message": str(entry.get("message", entry.get("text", ""))),
        }
        for entry in Logbook(home, "events").last(n)
    ]
