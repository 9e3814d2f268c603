"""Keeps what goes into a prompt or a Temporal history small."""

import re
from typing import Any

from core.errors import StrixError
from core.settings import Settings
from core.text import clip
from state.files import workspace
from state.home import Home

FOLDER = "state/results"
PREVIEW = 2_000


def bounded(home: Home, name: str, text: str, limit: int, *, untrusted: bool = False) -> str:
    """`text`, or its start and the name of a file that holds all of it."""
    if len(text) <= limit:
        return text
    path = f"{FOLDER}/{re.sub(r'[^A-Za-z0-9-]', '-', name)}{'.untrusted' * untrusted}.txt"
    try:
        workspace.write_bytes(home, path, text.encode())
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
