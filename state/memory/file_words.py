"""Finds a phrase in the workspace: in the text of its files, and in their names."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from core.text import is_misread, is_unicode, is_wide
from state.files import tree
from state.home import STARTER, Home
from state.memory import monthly_logs, store
from state.memory.blocks import path_of
from state.memory.sentences import Phrase
from state.workspace import workspace

ZONE = path_of("time_zone")  # a setting: forgetting a city must not empty it
_LARGEST_FILE = 1 << 30
_NOT_BY_CHANCE = 8  # a shorter phrase turns up among the bytes of any large picture
# Strix chose these names, so they give nothing away, and forgetting "people" must not remove the folder.
_OWN_FOLDERS = re.compile(
    r"(?:blocks|skills|state(?:/(?:"
    r"people|research|drafts|jobs|images|attachments|sent|imported|routines|web|results))?)/"
)
_OWN_FILES = re.compile(r"state/(?:logs/.*|summaries/.*|tasks\..*)")


@dataclass
class InFiles:
    sentences: dict[str, list[str]] = field(default_factory=dict)  # by the path that loses them
    whole: list[str] = field(default_factory=list)  # the paths that are removed
    unread: list[str] = field(default_factory=list)  # those whose encoding could hide the phrase


def find(home: Home, phrase: Phrase) -> InFiles:
    found = InFiles()
    files = tree.walk(home.workspace, skip=workspace.DEV.__eq__, repositories=True)
    for path in sorted(files.keys() - {ZONE}):
        data, removed = tree.read(home.workspace, path, _LARGEST_FILE) or b"", list[str]()
        is_changed = phrase.file_without(data, removed) != data
        if is_named(path, phrase) or _is_in_binary(data, phrase):
            found.whole.append(path)
        if _may_hide(data, phrase):
            found.unread.append(path)
        if is_changed:
            found.sentences[path] = list(dict.fromkeys(removed))
    return found


def is_named(path: str, phrase: Phrase) -> bool:
    """Whether that is the path of a file which is named after the phrase, and so is about it."""
    folder = _OWN_FOLDERS.match(path)
    if not folder or not phrase.is_in_name(path) or _OWN_FILES.fullmatch(path):
        return False
    name = path[folder.end() :].removesuffix("/SKILL.md").removesuffix(PurePosixPath(path).suffix)
    return phrase.is_in_name(name) and not os.path.exists(STARTER / "workspace" / path)


def is_spelled_in(data: bytes, phrase: Phrase) -> bool:
    return phrase.clue.encode() in data.lower() and phrase.is_in_name(data.decode(errors="replace"))


def erase(home: Home, found: InFiles, phrase: Phrase) -> None:
    for path in found.sentences.keys() - set(found.whole):
        _clean(home, path, phrase)
    for path in found.whole:
        tree.remove(home.workspace, path)
        _remove_empty_folders(home, path, phrase)
    for label in store.good_blocks(home):
        if is_named(path_of(label), phrase):
            store.drop_good_block(home, label)


def _may_hide(data: bytes, phrase: Phrase) -> bool:
    """Whether it is text in an old encoding in which the phrase might not be recognised."""
    return b"\0" not in data and not is_unicode(data) and (is_misread(data) or not phrase.is_ascii)


def _is_in_binary(data: bytes, phrase: Phrase) -> bool:
    """No sentence can be cut out of such a file."""
    is_binary = b"\0" in data and not is_wide(data)
    return is_binary and phrase.length >= _NOT_BY_CHANCE and is_spelled_in(data, phrase)


def _clean(home: Home, path: str, phrase: Phrase) -> None:
    if not path.startswith(f"{monthly_logs.FOLDER}/"):
        workspace.update(home, path, lambda data: phrase.file_without(data or b""))
        return
    with monthly_logs.writing(home):
        if data := tree.read(home.workspace, path):
            tree.write(home.workspace, path, phrase.file_without(data))


def _remove_empty_folders(home: Home, path: str, phrase: Phrase) -> None:
    for folder in PurePosixPath(path).parents:
        if is_named(f"{folder}/", phrase):
            with suppress(OSError), tree.opened_folder(home.workspace, str(folder.parent)) as above:
                os.rmdir(folder.name, dir_fd=above)
