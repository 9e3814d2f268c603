"""The copies of some words that Strix holds beside its notes and its ledger, and those that it cannot reach."""

import re
import shutil
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase
from pathlib import Path

from core.errors import StrixError
from core.text import decode, decode_lines
from state.files import tree
from state.home import Home
from state.host import temporal_history
from state.kinds.discovery import ForgettingHook
from state.memory import file_words
from state.memory.blocks import uses_letta
from state.memory.git import rewrite
from state.memory.git.repo import Repo
from state.memory.sentences import Phrase

_A_ZONE = re.compile(rb"[A-Z]\w+/[\w/+-]+\s*")
_CHUNK = 8 << 20


@dataclass(frozen=True)
class Copy:
    """One place that holds the words."""

    where: str  # as the preview names it, without the words
    erase: Callable[[], object] = lambda: None  # not needed for what `on_forgotten` replaces
    is_history: bool = False  # `--keep-history` leaves it
    # For what is slow to search, and goes anyway if the words are anywhere else. It is asked only if they are not.
    holds: Callable[[], bool] = lambda: True


@ForgettingHook
def on_find(home: Home, phrase: Phrase) -> list[Copy]:
    """A listener returns its copies that hold the phrase, and changes nothing.

    They are erased before the notes and the ledger are. A table of the ledger needs no listener.
    """
    return []


@ForgettingHook
def on_out_of_reach(home: Home, phrase: Phrase) -> list[str]:
    """A listener names the places of its own where the phrase will stay."""
    return []


@ForgettingHook
def on_forgotten(home: Home, keep_history: bool) -> list[str]:
    """The notes and the ledger are clean. A listener returns what remains. A crash can have it called twice."""
    return []


def find(home: Home, phrase: Phrase) -> list[Copy]:
    others = [copy for found in on_find(home, phrase) for copy in found]
    return [*others, *_logs(home, phrase), *_pages(home, phrase), *_set_aside(home, phrase)]


def sentences_in_history(repo: Repo, phrase: Phrase) -> list[str]:
    found: dict[str, None] = {}
    for data in rewrite.versions(repo):
        removed: list[str] = []
        if not _A_ZONE.fullmatch(data):
            phrase.file_without(data, removed)
        found |= dict.fromkeys(removed)
    return list(found)


def rewrite_history(repo: Repo, phrase: Phrase, dropped: Collection[str]) -> None:
    def edit(data: bytes) -> bytes:
        return data if _A_ZONE.fullmatch(data) else phrase.file_without(data)

    with repo.writing():
        rewrite.rewrite(repo, repo, edit, dropped)
        (repo.path / "strix-stamps.json").unlink(missing_ok=True)  # a cache, which has the paths


def is_in_a_database(home: Home, phrase: Phrase) -> bool:
    """In the bytes of Temporal's, or of the ledger, where no row may have it any more."""
    ledger = (Path(f"{home.ledger.path}{suffix}") for suffix in ("", "-wal"))
    return any(holds(path, phrase) for path in (*temporal_history.files(home), *ledger))


def holds(path: Path, phrase: Phrase) -> bool:
    """Whether a file's bytes spell the phrase."""
    try:
        with path.open("rb") as file:
            return stream_holds(file, phrase)
    except OSError:
        return False


def stream_holds(file: BufferedIOBase, phrase: Phrase) -> bool:
    last = b""
    while chunk := file.read(_CHUNK):
        if file_words.is_spelled_in(last + chunk, phrase):
            return True
        last = chunk[-4096:]
    return False


def out_of_reach(home: Home, phrase: Phrase, *, keep_history: bool) -> list[str]:
    settings, found = home.settings, [line for lines in on_out_of_reach(home, phrase) for line in lines]
    if settings.git_remote and keep_history:
        found.append("Your git remote.")
    elif settings.git_remote:
        found.append(
            "Your git remote keeps the old history, and takes no more pushes. "
            "Replace what it holds with `strix memory push --force` on Strix's machine."
        )
    if phrase.is_in(decode(tree.read(home.workspace, file_words.ZONE) or b"")):
        found.append(f"Your time zone, in {file_words.ZONE}.")
    if holds(home.root / "config.toml", phrase) or holds(home.root / ".env", phrase):
        found.append("Your settings, in config.toml or .env.")
    if uses_letta(home):
        found.append("Any earlier versions of blocks that Letta keeps.")
    if not settings.embeds_temporal:
        found.append("The disks and backups of your Temporal cluster.")
    if settings.ntfy_url:
        found.append("Notifications that have rung: on an iPhone, and for some hours on the push server.")
    return [
        *found,
        "Messages on Discord, notifications that a browser shows, and all that the model's provider was sent.",
        "Backups that you made by hand, and what a synced folder's service keeps of deleted files.",
        "Other wordings, and words inside pictures, voice notes and PDFs.",
    ]


def _logs(home: Home, phrase: Phrase) -> Iterator[Copy]:
    if logs := [path for path in sorted(home.run.rglob("*.log*")) if _clean_lines(path, phrase)[1]]:
        yield Copy("Lines of Strix's logs.", lambda: [_clean_log(path, phrase) for path in logs])


def _clean_lines(path: Path, phrase: Phrase) -> tuple[list[str], bool]:
    lines = decode_lines(tree.read(path.parent, path.name) or b"").splitlines(keepends=True)
    left = [line for line in lines if not phrase.is_in(line)]
    return left, len(left) < len(lines)


def _clean_log(path: Path, phrase: Phrase) -> None:
    """In place: whoever writes the log has it open, and would go on writing to a file that was replaced."""
    path.write_text("".join(_clean_lines(path, phrase)[0]), encoding="utf-8")


def _pages(home: Home, phrase: Phrase) -> Iterator[Copy]:
    if pages := [path for path in home.run.glob("pages/*") if holds(path, phrase)]:
        yield Copy("Web pages that were read lately.", lambda: [_remove(path) for path in pages])


def _set_aside(home: Home, phrase: Phrase) -> Iterator[Copy]:
    """What a restore, a repair or a deploy has left. Each may be damaged, so it goes whole."""
    ledgers = [*home.run.glob("strix.db.*"), *home.run.glob("before-deploy.db*")]
    for path in sorted([*home.root.glob("replaced-*"), *ledgers]):
        files = (file for file in (path, *path.rglob("*")) if file.is_file())
        repos = (Repo(folder) for folder in (*path.glob("memory.git"), *path.glob("run/memory.git.*")))
        if any(holds(file, phrase) for file in files) or any(_may_hold(repo, phrase) for repo in repos):
            where = f"All of {path.relative_to(home.root)}, an old copy that Strix set aside."
            yield Copy(where, partial(_remove, path), is_history=True)


def _may_hold(repo: Repo, phrase: Phrase) -> bool:
    """git compresses what it stores, so its bytes do not show the words."""
    try:
        return bool(sentences_in_history(repo, phrase))
    except StrixError:
        return True


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
