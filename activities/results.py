"""Keeps what goes into a prompt or a Temporal history small."""

import re
from contextlib import suppress
from typing import Any

from core.errors import StrixError
from core.settings import Settings
from core.text import clip
from state.home import Home
from state.runs import runs
from state.workspace import workspace

FOLDER = "state/results"
PREVIEW = 2_000
MOST_BYTES = 50 * workspace.MB


def save(home: Home, path: str, data: bytes) -> None:
    """Writes a file under state/results, and makes room for it there."""
    workspace.write_bytes(home, path, data)
    trim(home, FOLDER, MOST_BYTES, path)


def trim(home: Home, folder: str, most_bytes: int, newest: str) -> None:
    """Deletes the oldest files past a total size, but for `newest` and the logs of running commands."""
    logs = {log_path(home, run.id) for run in runs.running(home)}
    total = 0
    for path, info in sorted(workspace.walk(home, folder), key=lambda file: -file[1].st_mtime_ns):
        total += info.st_size
        if total > most_bytes and path != newest and path not in logs:
            with suppress(StrixError):  # another call got there first
                workspace.remove(home, path)


def log_path(home: Home, run: str) -> str:
    """A background command's. Marked as outside words, since nobody knows yet what it will print."""
    return f"{FOLDER}/{runs.short(home, run)}.untrusted.txt"


def bounded(home: Home, name: str, text: str, limit: int, *, untrusted: bool = False) -> str:
    """`text`, or its start and the name of a file that holds all of it."""
    if len(text) <= limit:
        return text
    suffix = ".untrusted.txt" if untrusted else ".txt"
    path = f"{FOLDER}/{re.sub(r'[^A-Za-z0-9-]', '-', name)}{suffix}"
    try:
        save(home, path, text.encode())
        rest = f"All of it is in {path}: page through it with read, or grep it."
    except (StrixError, OSError) as error:
        rest = f"The rest could not be saved: {error}"
    return f"{text[:limit]}\n[Cut at {limit:,} of {len(text):,} characters. {rest}]"


def preview(settings: Settings, value: Any, limit: int = PREVIEW) -> Any:
    """`value` for a history: long texts and lists cut, and no secrets."""
    if isinstance(value, str):
        return clip(settings.redact(value), limit)
    if isinstance(value, dict):
        return {clip(str(k), 80): preview(settings, v, limit // 2) for k, v in list(value.items())[:12]}
    if isinstance(value, list):
        return [preview(settings, item, limit // 4) for item in value[:8]] if limit > 100 else "…"
    return value
