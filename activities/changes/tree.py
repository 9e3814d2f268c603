"""The work tree at dev/ in the workspace, where the ordinary file tools and the shell reach it.

Git never runs there: a planted .git, hook or link would run with the host's rights. Files are copied out
through `state.workspace.workspace`, and committed from the copy.
"""

import tempfile
from pathlib import Path

from activities.changes.git import export, git, remove
from activities.changes.repository import Repository
from core.errors import BadInput
from state.workspace import workspace

MOST_FILES = 10_000
MOST_BYTES = 50 * workspace.MB
_LITTER = ("*/__pycache__", "*/.venv", "*/.pytest_cache", "*/.ruff_cache", "*/.hypothesis", "*/node_modules")
_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Strix"), ("EMAIL", "strix@localhost"))
}


def lay_out(repository: Repository, revision: str, environment: Path) -> None:
    fresh = repository.folder / "fresh"
    export(repository.clone, revision, fresh)
    (fresh / ".venv").symlink_to(environment)
    clear(repository)
    fresh.rename(repository.home.workspace / workspace.DEV)


def clear(repository: Repository) -> None:
    """Moves it out of the shell's reach first. The last one is kept, in case it held something of use."""
    tree, previous = repository.home.workspace / workspace.DEV, repository.folder / "previous"
    if tree.is_symlink() or tree.exists():
        remove(previous)
        tree.rename(previous)


def commit(repository: Repository, parent: str, message: str) -> str:
    """A commit of the work tree as it is now."""
    with tempfile.TemporaryDirectory(dir=repository.folder) as scratch:
        copy = Path(scratch, "tree")
        _copy_out(repository, copy)
        env = {
            "GIT_DIR": str(repository.clone),
            "GIT_WORK_TREE": str(copy),
            "GIT_INDEX_FILE": f"{copy}.index",
        }
        git(copy, "read-tree", parent, env=env)
        links = [
            e.partition("\t")[2]
            for e in git(copy, "ls-files", "-sz", env=env).split("\0")
            if e[:2] in ("12", "16")
        ]
        # The repository's own links and submodules are not copied, and must not count as deleted.
        git(copy, "add", "--all", "--", ".", *(f":(exclude,literal){path}" for path in links), env=env)
        tree = git(copy, "write-tree", env=env)
    return git(
        repository.clone, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree, env=_AUTHOR
    )


def difference(repository: Repository, old: str, new: str, *options: str) -> str:
    plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames")
    return git(repository.clone, "diff", *plain, *options, old, new)


def changed_paths(repository: Repository, old: str, new: str, *options: str) -> list[str]:
    return list(filter(None, difference(repository, old, new, "--name-only", "-z", *options).split("\0")))


def _copy_out(repository: Repository, target: Path) -> None:
    files = list(workspace.walk(repository.home, workspace.DEV, _LITTER))
    if not files:
        raise BadInput("dev/ is empty. Discard this change and start again.")
    if len(files) > MOST_FILES or sum(info.st_size for _, info in files) > MOST_BYTES:
        raise BadInput(f"dev/ holds over {MOST_FILES:,} files or 50 MB. Remove what does not belong there.")
    for path, info in files:
        copy = target / path.removeprefix(f"{workspace.DEV}/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(workspace.read_bytes(repository.home, path))
        copy.chmod(0o755 if info.st_mode & 0o100 else 0o644)
