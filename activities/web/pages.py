"""Long documents in pages. The text is kept for a while, so that page 2 continues the same page 1."""

import os
from contextlib import suppress
from pathlib import Path

from activities import results
from activities.files.paging import PAGE
from core import clock
from core.errors import BadInput
from state.files.atomic import read_text, version_of, write_atomic
from state.home import Home
from state.workspace import workspace

KEPT_SECONDS = 3600
SAVED_SECONDS = 30 * 86_400
SAVED_BYTES = 200 * workspace.MB
MOST_KEPT = 8


def page(text: str, number: int) -> str:
    parts = _split(text)
    if not 1 <= number <= len(parts):
        raise BadInput(f"There is no page {number}; the last is {len(parts)}.")
    if len(parts) == 1:
        return text
    more = f" Continue with page={number + 1}." if number < len(parts) else ""
    return f"{parts[number - 1].rstrip()}\n[Page {number} of {len(parts)}.{more}]"


def keep(home: Home, url: str, text: str) -> None:
    if len(text) > PAGE:
        _prune(home.run / "pages", KEPT_SECONDS)
        with suppress(OSError):  # another call is doing the same
            for old in sorted((home.run / "pages").glob("*"), key=os.path.getmtime)[:-MOST_KEPT]:
                old.unlink()
        write_atomic(_place(home, url), text)


def kept(home: Home, url: str) -> str | None:
    with suppress(FileNotFoundError):
        if _place(home, url).stat().st_mtime > clock.now() - KEPT_SECONDS:
            return read_text(_place(home, url))
    return None


def place_to_save(home: Home, name: str) -> str:
    """The place is always under state/web, where reading a file counts as reading outside words."""
    path = workspace.resolve(home, name)
    if not workspace.within(path, workspace.PAGES) and "/" not in path:
        path = f"{workspace.PAGES}/{path}"
    if path.rpartition("/")[0] != workspace.PAGES or path.endswith("/."):
        raise BadInput(f"save takes a file name, such as feed.xml; the file goes in {workspace.PAGES}/.")
    return path


def save(home: Home, path: str, body: bytes) -> None:
    workspace.write_bytes(home, path, body)
    _prune(home.workspace / workspace.PAGES, SAVED_SECONDS)
    results.trim(home, workspace.PAGES, SAVED_BYTES, path)


def _split(text: str) -> list[str]:
    parts, start = [], 0
    while len(text) - start > PAGE:
        breaks = (text.rfind(mark, start + PAGE // 2, start + PAGE) for mark in ("\n\n", "\n", " "))
        end = next((at + 1 for at in breaks if at >= 0), start + PAGE)
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]


def _place(home: Home, url: str) -> Path:
    return home.run / "pages" / version_of(url)


def _prune(folder: Path, seconds: float) -> None:
    for path in folder.glob("*"):
        with suppress(OSError):
            if path.lstat().st_mtime < clock.now() - seconds:
                path.unlink()
