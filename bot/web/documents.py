"""Blocks and notes as one kind of thing that the person can read and edit."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from core import clock
from core.errors import BadInput, StaleWrite, StrixError
from core.text import decode_lines, is_misread
from state.day import schedules
from state.files import tree
from state.files.atomic import ABSENT, version_of
from state.files.redaction import Redactor
from state.home import Home
from state.memory.blocks import open_blocks
from state.memory.git.commits import PERSON, changes
from state.memory.git.turns import commit_outside_edits
from state.sessions import routines
from state.tasks import mirror
from state.workspace import workspace

LARGEST = 500_000  # bytes
LONGEST_NAME = 200  # bytes
_SLASH = "\N{DIVISION SLASH}"  # stands for "/" in a file's name
# Records, and copies of what is kept elsewhere.
_NOT_NOTES = (*tree.SCRATCH, workspace.ATTACHMENTS, workspace.SENT, "state/logs", "state/jobs")


@dataclass(frozen=True)
class Document:
    path: str
    text: str
    version: str

    @property
    def title(self) -> str:
        return title(self.path)

    @property
    def can_be_removed(self) -> bool:
        return is_note(self.path) and self.version != ABSENT


def title(path: str) -> str:
    """A file name such as gift-ideas is read as words. One with a capital or a space stands as it is."""
    stem = PurePosixPath(path).stem.replace(_SLASH, "/")
    words = stem if " " in stem or stem != stem.lower() else re.sub(r"[_-]+", " ", stem)
    return words[:1].upper() + words[1:]


def path_for(folder: str, name: str) -> str:
    """A plain name gets a file name that is easy to type. Any other is kept as it was written."""
    name = " ".join(unicodedata.normalize("NFC", name).removesuffix(".md").split()).lstrip(". ")
    if not (re.search(r"\w", name) and name.isprintable()):
        raise BadInput("Give it a name with a letter or a digit in it.")
    if len(name.encode()) > LONGEST_NAME:
        raise BadInput("That name is too long. Give it a shorter one.")
    name = name[0].upper() + name[1:]
    plain = re.sub(r"\W+", "-", name.lower()).strip("-")
    return f"{folder}/{plain if title(plain) == name else name.replace('/', _SLASH)}.md"


def is_note(path: str) -> bool:
    inside = workspace.within(path, "state") and not any(workspace.within(path, no) for no in _NOT_NOTES)
    return inside and path.endswith((".md", ".txt"))


def is_document(path: str) -> bool:
    return bool(_label(path)) or is_note(path)


def notes(home: Home) -> list[str]:
    """The last changed first."""
    files = tree.walk(home.workspace, "state", skip=_NOT_NOTES.__contains__)
    files.pop(mirror.where(home), None)
    return sorted(filter(is_note, files), key=lambda path: (-int(files[path].st_mtime), path))


def opening(home: Home, path: str) -> str:
    with suppress(StrixError):
        return decode_lines(workspace.read_bytes(home, path, LARGEST)[:2000])
    return ""


def read(home: Home, path: str) -> Document:
    """A note that does not exist yet is empty."""
    path = _checked(home, path)
    if label := _label(path):
        block = open_blocks(home).get(label)
        return Document(path, block.value, block.version)
    try:
        text = decode_lines(workspace.read_bytes(home, path, LARGEST))
    except workspace.Missing:
        return Document(path, "", ABSENT)
    return Document(path, text, version_of(text))


def save(home: Home, path: str, text: str, version: str) -> None:
    """Makes a change of its own in the history.

    Raises StaleWrite unless the document is at `version`, or has this text already.
    """
    present = read(home, path)
    # The editor showed the text with its secrets blotted out.
    data = Redactor.of(home.settings).restore(text.encode(errors="replace"), present.text.encode())
    commit_outside_edits(home)
    with changes(home) as found:
        if label := _label(present.path):
            open_blocks(home).set(label, data.decode(), version, verbatim=True)
        else:
            _save_note(home, present.path, data, version)
        found.look_again()
        if present.path in found.paths:
            found.commit([present.path], f"Edit {present.path}", PERSON)


def _save_note(home: Home, path: str, data: bytes, version: str) -> None:
    if len(data) > LARGEST:
        raise BadInput(f"A note can have {LARGEST:,} bytes here; this one has {len(data):,}.")

    def replace(found: bytes | None) -> bytes:
        if found != data and version != (ABSENT if found is None else version_of(decode_lines(found))):
            raise StaleWrite(f"{path} changed after it was opened.")
        if found and is_misread(found):
            raise BadInput(f"{path} is not UTF-8, so saving it here would garble it. Use your own editor.")
        return data

    workspace.update(home, path, replace)


def remove(home: Home, path: str) -> None:
    """The history keeps the note, so that this can be undone. A routine no longer starts by itself."""
    path = _checked(home, path)
    if not is_note(path):
        raise BadInput("A block can be emptied here, but not removed.")
    commit_outside_edits(home)
    with changes(home) as found, suppress(workspace.Missing):
        workspace.remove(home, path)
        found.look_again()
        found.commit([path] if path in found.paths else [], f"Remove {path}", PERSON)
    with home.ledger.transaction():
        for schedule in schedules.listing(home):
            if schedule.kind == "routine" and schedule.name not in routines.names(home):
                schedules.put(home, "routine", schedule.name, "off", clock.now())


def _checked(home: Home, path: str) -> str:
    path = workspace.resolve(home, path)
    if not is_document(path):
        raise BadInput(f"{path} is not a block or a note.")
    return path


def _label(path: str) -> str:
    match = re.fullmatch(r"blocks/([^/]+)\.md", path)
    return match[1] if match else ""
