"""Shows and reverts what the agent changed."""

import re
from dataclasses import dataclass

from core.errors import BadInput, StrixError
from core.text import decode_lines, is_misread, one_line
from state.files import tree
from state.files.merge import merge
from state.files.redaction import Redactor
from state.home import Home
from state.memory.blocks import open_blocks
from state.memory.git import blots
from state.memory.git.commits import PERSON, changes
from state.memory.git.repo import Repo
from state.memory.git.turns import commit_outside_edits
from state.memory.monthly_logs import FOLDER as LOGS
from state.workspace import workspace

_WITHOUT_LOGS = (".", f":(exclude){LOGS}")
_FORMAT = (
    "%x01%H%x02%at%x02%an%x02%s%x02%(trailers:key=Run,valueonly)%x02%(trailers:key=Undoes,valueonly)%x02"
)
_UNDO_REACH = 500  # how far back an undo without an id looks


@dataclass(frozen=True)
class Change:
    commit: str
    at: int
    by: str  # Strix or You
    subject: str
    run: str
    undoes: str
    files: list[str]

    @property
    def id(self) -> str:
        return self.commit[:8]


def log(home: Home, count: int = 20, path: str = "", *, with_logs: bool = False) -> list[Change]:
    """Newest first. A turn that only wrote its journal entry is shown `with_logs`."""
    commit_outside_edits(home)
    paths = [f":(literal){workspace.resolve(home, path)}"] if path else () if with_logs else _WITHOUT_LOGS
    return _read(home, f"--max-count={count}", "main", "--", *paths)


def find(home: Home, name: str) -> Change:
    """Finds a change by its commit id or by its run's id."""
    name = name.strip()
    found = []
    if re.fullmatch("[0-9a-f]{4,40}", name):
        found = _read(home, "--max-count=1", "--ignore-missing", name, "--")
    if not found and re.fullmatch(r"[\w.:+-]+", name):
        by_run = ("--fixed-strings", f"--grep={name}", "main", "--")
        found = [c for c in _read(home, *by_run) if c.run in (name, f"{home.id}-{name}")]
    if not found:
        raise BadInput(f"There is no change {one_line(name)!r}.", listed_by="memory log")
    return found[0]


def diff(home: Home, change: Change) -> str:
    paths = _WITHOUT_LOGS if _notes(change) else ()
    return decode_lines(Repo.of(home).git("show", "--format=", "--no-renames", change.commit, "--", *paths))


def undo(home: Home, name: str = "") -> Change:
    """Reverts one change, by default the agent's latest, and keeps all that came after. All or nothing."""
    open_blocks(home).all()  # with Letta, an edit made there counts as a later change
    commit_outside_edits(home)
    change = find(home, name) if name else _latest_by_agent(home)
    if not (paths := _notes(change)):
        raise BadInput(f"{change.id} changed only the logs or a job's copy, which are not undone.")
    if not Repo.of(home).git("log", "-1", "--format=%P", change.commit).strip():
        raise BadInput(f"{change.id} is the start of the history; there is nothing before it to go back to.")
    with changes(home) as before:
        reverted = {path: _reverted(home, before.repo, change, path) for path in paths}
        reverted = {path: pair for path, pair in reverted.items() if pair[0] != pair[1]}
        if not reverted:
            raise BadInput(f"{change.id} is undone already.")
        for path, (current, wanted) in reverted.items():
            _put_back(home, path, current, wanted)
        before.look_again()
        changed = [path for path in before.paths if path in reverted]
        before.commit(changed, f"Undo {change.subject}", PERSON, undoes=change.commit)
    open_blocks(home).all()
    return change


def _latest_by_agent(home: Home) -> Change:
    recent = log(home, _UNDO_REACH)
    undone: set[str] = set()
    for change in recent:
        if change.commit not in undone:
            undone.add(change.undoes)
            if change.run and not _is_gone(home, change):
                return change
    raise BadInput("Strix has changed nothing that is left to undo.")


def _is_gone(home: Home, change: Change) -> bool:
    """Whether its files are as they were before it, as after an undo by hand."""
    repo = Repo.of(home)
    return all(
        tree.read(home.workspace, path) == repo.file(f"{change.commit}^", path) for path in _notes(change)
    )


def _notes(change: Change) -> list[str]:
    """The logs are a record, and a job's file only mirrors the ledger."""
    return [path for path in change.files if not path.startswith((f"{LOGS}/", "state/jobs/"))]


def _reverted(home: Home, repo: Repo, change: Change, path: str) -> tuple[bytes | None, bytes | None]:
    """The file as it is, and as it should be; None where there is none."""
    before, after = repo.file(f"{change.commit}^", path), repo.file(change.commit, path)
    current = tree.read(home.workspace, path)
    # The history has the file with its secrets blotted out, so it is compared in that form.
    redact = Redactor.of(home.settings)
    stored = current and redact(current)
    earlier = before and blots.fill(home, before)
    if stored in (before, after):
        return current, current if stored == before else earlier
    if current is not None and after is not None and b"\0" not in after and not is_misread(current):
        text = decode_lines(stored or b"")
        merged = merge(decode_lines(after), text, decode_lines(before or b""))
        if not merged.clashed:
            if merged.text.splitlines() == text.splitlines():
                return current, current
            both = f"{decode_lines(current)}\n{decode_lines(earlier or b'')}"
            return current, redact.restore(merged.text.encode(), both.encode())
    raise StrixError(
        f"The same part of {path} was changed again after {change.id}, so nothing was undone. "
        "Undo the later change first, or edit the file yourself."
    )


def _put_back(home: Home, path: str, current: bytes | None, wanted: bytes | None) -> None:
    def checked(found: bytes | None) -> bytes:
        if found != current:
            raise StrixError(f"{path} changed just now, so the undo stopped there. Run it again.")
        return wanted or b""

    if wanted is None:
        tree.remove(home.workspace, path)
    else:
        workspace.update(home, path, checked)


def _read(home: Home, *args: str) -> list[Change]:
    repo = Repo.of(home)
    if repo.head() is None:
        return []
    output = repo.git("log", "-z", "--name-only", "--no-renames", f"--format={_FORMAT}", *args)
    found = []
    for record in output.decode(errors="replace").split("\x01")[1:]:
        fields = record.split("\x02", 6)
        if len(fields) == 7:
            commit, at, by, subject, run, undoes, names = fields
            files = [name for name in names.lstrip("\0\n").split("\0") if name]
            found.append(Change(commit, int(at), by, subject, run.strip(), undoes.strip(), files))
    return found
