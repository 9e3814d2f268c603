"""One checked way to change a file: guarded, refused if stale, and safe to repeat after a crash."""

import difflib
from collections.abc import Callable

from activities.files.search import text_of
from activities.tools.base import Call
from core.errors import BadInput, StaleWrite
from core.text import decode, storable
from state import skills, workspace
from state.files import ABSENT, version_of

LARGEST_TEXT = 8 * workspace.MB
_IDENTITY = ("blocks/persona.md", "blocks/bot_values.md", "skills")
_OTHERS = {
    "state/jobs": "Jobs are changed with schedule_job and remove_job.",
    "state/logs": "The logs are written with journal and log_event.",
}

Rewrite = Callable[[str | None], str]  # from the present text, None if there is no file, to the new


def change(call: Call, path: str, rewrite: Rewrite, *, whole: bool) -> str:
    """`whole` says that the new text ignores the present one, so the model must know what it replaces."""
    path = workspace.resolve(call.home, path)
    for folder, advice in _OTHERS.items():
        if workspace.within(path, folder):
            raise BadInput(f"{path} cannot be written directly. {advice}")
    # A trial first, so that a refusal makes no folders and the owner is never asked in vain.
    present = (
        _text(path, workspace.read_bytes(call.home, path)) if workspace.details(call.home, path) else None
    )
    text = _planned(call, path, present, rewrite, whole)
    if text != present and any(workspace.within(path, guarded) for guarded in _IDENTITY):
        call.guard(f"Change {path}:\n{difference(present or '', text)}")

    def apply(data: bytes | None) -> bytes:
        nonlocal present, text
        present = None if data is None else _text(path, data)
        text = _planned(call, path, present, rewrite, whole)
        if data is not None and text == present:
            return data
        call.home.ledger.execute(
            "REPLACE INTO edits VALUES (?, ?, ?)", call.key, *map(_version, (present, text))
        )
        return (text.replace("\n", "\r\n") if data and b"\r\n" in data else text).encode()

    knew = _knows(call, path, present)
    workspace.update(call.home, path, apply)
    if whole or knew:
        call.saw(path, version_of(text))
    return f"Saved {path} ({len(text.splitlines())} lines).{_skill_warning(call, path, text)}"


def difference(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=1)
    return "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))


def _planned(call: Call, path: str, present: str | None, rewrite: Rewrite, whole: bool) -> str:
    if earlier := call.home.ledger.one("SELECT before, after FROM edits WHERE key = ?", call.key):
        if present is not None and _version(present) == earlier["after"]:
            return present
        if _version(present) != earlier["before"]:
            raise StaleWrite(f"{path} changed while Strix restarted. Read it to see if your change is there.")
    text = decode(storable(rewrite(present)).encode())
    if whole and text != present and not _knows(call, path, present):
        raise StaleWrite(f"{path} has changed, and you have not seen it since. Read it, then redo this.")
    if "\0" in text or len(text) > LARGEST_TEXT:
        raise BadInput(f"A text file may hold no NUL and at most {LARGEST_TEXT:,} characters.")
    return text


def _knows(call: Call, path: str, present: str | None) -> bool:
    """Whether the file is as the turn last saw it or, if it never looked, as it was when the turn began."""
    if (seen := call.seen(path)) is not None:
        return present is None or seen == _version(present)
    info = workspace.details(call.home, path)
    return info is None or info.st_mtime < call.turn["started"]


def _text(path: str, data: bytes) -> str:
    if (text := text_of(data)) is None:
        raise BadInput(f"{path} is not a text file. Choose another name, or use bash.")
    return text


def _version(text: str | None) -> str:
    return ABSENT if text is None else version_of(text)


def _skill_warning(call: Call, path: str, text: str) -> str:
    parts = path.split("/")
    if len(parts) != 3 or (parts[0], parts[2].casefold()) != ("skills", skills.MANIFEST.casefold()):
        return ""
    try:
        skills.parse(text, call.home.workspace / "skills" / parts[1])
    except BadInput as problem:
        return f" This skill is broken, and is skipped until you mend it. {problem}"
    return " The skill is listed from the next turn on."
