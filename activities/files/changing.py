"""One checked way to change a file: guarded, refused if stale, and safe to repeat after a crash."""

import difflib
from collections.abc import Callable

from activities.files.search import text_of
from activities.tools.base import Call
from core.errors import BadInput, StaleWrite
from core.text import is_misread, is_unicode, storable, with_lf
from state.files.atomic import ABSENT, version_of
from state.files.redaction import Redactor
from state.memory import blocks, skills
from state.memory.blocks.base import label_key
from state.workspace import store, workspace

LARGEST_TEXT = 8 * workspace.MB
_OTHERS = {
    "state/jobs": "Jobs are changed with schedule_job and remove_job.",
    "state/logs": "The logs are written with journal and log_event.",
    workspace.SENT: "It is a file as it was sent. Change the original, or write a new file, and send that.",
}

Rewrite = Callable[[str | None], str]  # from the present text, None if there is no file, to the new


def change(call: Call, path: str, rewrite: Rewrite, *, whole: bool) -> str:
    """`whole` says that the new text ignores the present one, so the model must know what it replaces."""
    path = workspace.resolve(call.home, path)
    for folder, advice in _OTHERS.items():
        if workspace.within(path, folder):
            raise BadInput(f"{path} cannot be written directly. {advice}")
    if workspace.within(path, "blocks"):
        return _change_block(call, path, rewrite, whole)
    # A trial first, so that a refusal makes no folders and the owner is never asked in vain.
    found = workspace.read_bytes(call.home, path) if workspace.details(call.home, path) else None
    present = None if found is None else _text(path, found)
    if found and is_misread(found):
        raise BadInput(
            f"{path} is not UTF-8, and would be garbled. Convert it with bash, or write a new file."
        )
    text, knew = _planned(call, path, present, rewrite, whole), False
    if workspace.within(path, "skills") and text != present and call.may_be_steered:
        call.guard(_action(path, present, text))

    def apply(data: bytes | None) -> bytes:
        nonlocal text, knew
        present = None if data is None else _text(path, data)
        text, knew = _planned(call, path, present, rewrite, whole), _knows(call, path, present)
        if data is not None and text == present:
            return data
        _note_intent(call, present, text)
        return (text.replace("\n", "\r\n") if data and b"\r\n" in data else text).encode()

    workspace.update(call.home, path, apply)
    if whole or knew:
        call.saw(path, version_of(text))
    converted = " It was not UTF-8, and has been converted." if found and not is_unicode(found) else ""
    return f"Saved {path}.{converted}{_skill_warning(call, path, text)}"


def _change_block(call: Call, path: str, rewrite: Rewrite, whole: bool) -> str:
    """Through the store, which keeps the limit on size and tells Letta."""
    if path.count("/") != 1 or not path.endswith(".md"):
        raise BadInput("blocks/ holds only files named LABEL.md. Put other files in state/.")
    kept, key = blocks.open_blocks(call.home), label_key(path.partition("/")[2])
    block = next((block for block in kept.all() if label_key(block.label) == key), None)
    path, present = blocks.path_of(block.label if block else key), block.value if block else None
    text, knew = _planned(call, path, present, rewrite, whole), _knows(call, path, present)
    if text != present:
        call.guard_block(key, _action(path, present, text))
    _note_intent(call, present, text)
    saved = kept.set(block.label, text, block.version, verbatim=True) if block else kept.create(key, text)
    if whole or knew:
        call.saw(path, saved.version)
    return f"Saved {path} ({len(saved.value)}/{call.home.settings.block_limit} characters)."


def _action(path: str, present: str | None, text: str) -> str:
    return f"Change {path}:\n{_difference(present or '', text)}"


def _note_intent(call: Call, present: str | None, text: str) -> None:
    store.note_edit(call.home, call.key, store.Edit(_version(present), _version(text)))


def _difference(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=1)
    return "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))


def _planned(call: Call, path: str, present: str | None, rewrite: Rewrite, whole: bool) -> str:
    if earlier := store.edit(call.home, call.key):
        if present is not None and _version(present) == earlier.after:
            return present
        if _version(present) != earlier.before:
            raise StaleWrite(f"{path} changed while Strix restarted. Read it to see if your change is there.")
    # The model has read the file with its secrets blotted out, so its change applies to that text.
    settings = call.home.settings
    edited = with_lf(storable(rewrite(present and settings.redact(present)))).removeprefix("\ufeff")
    # Blocks are in every prompt. Other files may hold text that only looks like a key, as in a test.
    is_block = workspace.within(path, "blocks")
    redactor = Redactor.of(settings) if is_block else Redactor(settings.secrets, shapes=False)
    text = redactor.revise(edited, present or "")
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
    return info is None or info.st_mtime < call.turn.started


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
        return f" This skill is broken, and is skipped until you fix it. {problem}"
    return " The skill is listed from the next turn on."
