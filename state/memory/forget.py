"""Removes a fact from the files, the ledger and the index, and says where copies remain."""

import secrets
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from core.text import decode, decode_lines
from state import kinds
from state.changes import undo
from state.files import tree
from state.files.atomic import version_of
from state.home import Home
from state.kinds import rows
from state.ledger import scrub
from state.memory import ledger_words, monthly_logs
from state.memory.blocks import open_blocks, path_of, uses_letta
from state.memory.git.commits import commit_all
from state.memory.git.repo import NoGit, Repo
from state.memory.git.rewrite import rewrite
from state.memory.git.turns import commit_outside_edits
from state.memory.recall import ledger_rows
from state.memory.recall.index import Index
from state.memory.recall.refresh import refresh
from state.memory.sentences import Phrase
from state.runs import runs, transcripts
from state.workspace import workspace

_ZONE = path_of("time_zone")  # a setting: forgetting a city must not empty it
_LARGEST_FILE = 1 << 30


@dataclass
class Findings:
    sentences: list[tuple[str, str]] = field(default_factory=list)  # where, and the sentence that goes
    files: list[str] = field(default_factory=list)
    cells: dict[scrub.Cell, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.files or self.cells)

    @property
    def tables(self) -> Counter[str]:
        return Counter(cell.table for cell in self.cells)


def find(home: Home, phrase: Phrase) -> Findings:
    """What `forget` would remove."""
    if uses_letta(home):
        open_blocks(home).all()
    found = Findings()
    for path in sorted(_files(home).keys() - {_ZONE}):
        removed: list[str] = []
        phrase.file_without(tree.read(home.workspace, path, _LARGEST_FILE) or b"", removed)
        found.files += [path] * bool(removed)
        found.sentences += [(path, sentence) for sentence in dict.fromkeys(removed)]
    found.cells = ledger_words.find(home, phrase)
    # The other tables hold copies of what these do.
    quoted = {"messages", *(kind.table for kind in kinds.every() if kind.text)}
    for cell in sorted(cell for cell in found.cells if cell.table in quoted):
        found.sentences += [(cell.table, sentence) for sentence in phrase.sentences(cell.text)]
    return found


def forget(home: Home, phrase: Phrase, *, history: bool = False) -> list[str]:
    """Returns the copies that remain, each with what the person can do about it."""
    has_git = _try_git(home)
    found = find(home, phrase)
    remaining = _emptied_promises(home, found)
    for path in found.files:
        _clean_file(home, path, phrase)
    _clean_ledger_and_index(home, found)
    if has_git:
        commit_all(home, "Forget something")
    if has_git and history:
        repo = Repo.of(home)
        with repo.writing():
            rewrite(repo, repo, phrase.file_without)
    return (
        remaining + _copies_here(home, phrase) + _copies_elsewhere(home, in_history=has_git and not history)
    )


def _try_git(home: Home) -> bool:
    try:
        commit_outside_edits(home)
    except NoGit:
        return False
    return True


def _files(home: Home) -> tree.Listing:
    return tree.walk(home.workspace, skip=workspace.DEV.__eq__, repositories=True)


def _clean_file(home: Home, path: str, phrase: Phrase) -> None:
    if not path.startswith(f"{monthly_logs.FOLDER}/"):
        workspace.update(home, path, lambda data: phrase.file_without(data or b""))
        return
    with monthly_logs.writing(home):
        if data := tree.read(home.workspace, path):
            tree.write(home.workspace, path, phrase.file_without(data))


def _clean_ledger_and_index(home: Home, found: Findings) -> None:
    ledger = home.ledger
    changed = {table: scrub.ids(ledger.db, table, found.cells) for table in ledger_rows.tables()}
    with ledger.transaction():
        _retire_prefixes(home, found)
        scrub.replace(ledger.db, found.cells)
        undo.mark_final(home, "Forgot something.")
    open_blocks(home).all()  # takes the change to Letta
    ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    try:
        index = Index.of(home)
        refresh(index)
        for table, ids in changed.items():
            ledger_rows.reread_rows(index, table, ids)
        index.purge()
    except BaseException:
        Index.discard(home)  # a second run would no longer know which rows to read again
        raise


def _retire_prefixes(home: Home, found: Findings) -> None:
    """A frozen prompt is stored under its hash. Once edited, it must not be taken for the whole one."""
    for cell in found.cells:
        if cell.table == "prefixes":
            transcripts.rename_prefix(home, version_of(cell.text), secrets.token_hex(8))


def _emptied_promises(home: Home, found: Findings) -> list[str]:
    """Forgetting words is no consent to drop a reminder, a task or anything else that Strix acts on."""
    names = [
        f"{kind.letter}{id}"
        for kind in kinds.every()
        if kind.text
        for id in sorted(
            set(scrub.ids(home.ledger.db, kind.table, found.cells)) & set(rows.open_ids(home, kind))
        )
    ]
    return [f"{name} is still open, without those words. `strix drop {name}` ends it." for name in names]


def _copies_here(home: Home, phrase: Phrase) -> list[str]:
    copies = [
        f"The name of {path}: rename or delete that file."
        for path in sorted(_files(home))
        if phrase.is_in(PurePosixPath(path).stem.replace("-", " ").replace("_", " "))
    ]
    if phrase.is_in(decode(tree.read(home.workspace, _ZONE) or b"")):
        copies.append(f"Your time zone, in {_ZONE}.")
    left = ledger_words.tables_holding(home, phrase)
    if "letta_blocks" in left:
        copies.append(
            "Letta, and the ledger's note of what it holds: both are cleaned when Letta is next reached."
        )
    copies += ["Your calendar, and Strix's copy of it: change the event there."] * ("events" in left)
    if others := sorted(left - {"letta_blocks", "events"}):
        copies.append(f"Names or ids in the ledger's tables {', '.join(others)}.")
    copies += [f"The home that a restore set aside, {old}." for old in sorted(home.root.glob("replaced-*"))]
    for log in sorted(home.run.rglob("*.log*")):
        if phrase.is_in(decode_lines(log.read_bytes())):
            copies.append(f"The log {log}: delete it.")
    if any(run.lane for run in runs.running(home)):
        copies.append(
            "A turn is under way, and may write it down again: forget it once more when it has ended."
        )
    return copies


def _copies_elsewhere(home: Home, *, in_history: bool) -> list[str]:
    copies = [
        "Earlier versions in memory.git: run `strix forget` with --history to rewrite them."
    ] * in_history
    if home.settings.git_remote:
        copies.append("The git remote: after --history, `strix memory push --force` replaces what it holds.")
    if uses_letta(home):
        copies.append("Any earlier versions of blocks that Letta keeps.")
    return [
        *copies,
        "Temporal's history of the runs that saw it, until its retention ends.",
        "Your backups; pictures, voice notes and PDFs; the chat app; and the model's provider.",
    ]
