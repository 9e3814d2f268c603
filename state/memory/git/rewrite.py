"""Searches and rewrites every version in the history, for `forget` and for backups."""

import codecs
import subprocess
from collections.abc import Callable, Container, Generator
from contextlib import closing, suppress
from typing import IO

from state.memory.git.commits import write_data
from state.memory.git.repo import BRANCH, Repo, finish
from state.memory.git.tidying import clear_dead_locks

Edit = Callable[[bytes], bytes]


def versions(repo: Repo) -> Generator[bytes, None, None]:
    """Each version of each file, and each commit with its message."""
    with repo.start(
        "cat-file", "--batch", "--batch-all-objects", "--unordered", stdout=subprocess.PIPE
    ) as git:
        assert git.stdout
        while header := git.stdout.readline():
            _, kind, size = header.split()
            data = git.stdout.read(int(size) + 1)
            if kind != b"tree":
                yield data
        finish(git)


def would_change(repo: Repo, edit: Edit) -> bool:
    with closing(versions(repo)) as every:
        return any(edit(data) != data for data in every)


def paths(repo: Repo) -> set[str]:
    """Of every file that there ever was."""
    listed = repo.git("log", "--format=", "--name-only", "--no-renames", "-z", BRANCH) if repo.head() else b""
    return set(filter(None, listed.decode(errors="replace").split("\0")))


def rewrite(source: Repo, target: Repo, edit: Edit, dropped: Container[str] = ()) -> None:
    """Passes each file version and commit message through `edit`, and leaves the `dropped` paths out.

    The branch moves once, at the end.
    """
    clear_dead_locks(target)
    with (
        source.start("fast-export", "--use-done-feature", BRANCH, stdout=subprocess.PIPE) as reader,
        target.start("fast-import", "--quiet", "--force", stdin=subprocess.PIPE) as writer,
    ):
        assert reader.stdout
        assert writer.stdin
        with suppress(BrokenPipeError):  # git's own words come from `finish`
            _copy(reader.stdout, writer.stdin, edit, dropped)
        finish(writer)
        finish(reader)
    with target.packing():
        target.git("reflog", "expire", "--expire=now", "--all")
        target.git("gc", "--quiet", "--prune=now")


def _copy(source: IO[bytes], sink: IO[bytes], edit: Edit, dropped: Container[str]) -> None:
    previous = b""
    while line := source.readline():
        if line.startswith(b"data "):
            data = edit(source.read(int(line[5:])))
            lost_subject = previous.startswith(b"committer ") and not data.partition(b"\n")[0]
            write_data(sink, b"[removed]\n" + data if lost_subject else data)
        elif _path_in(line) not in dropped:
            sink.write(line)
        previous = line


def _path_in(line: bytes) -> str:
    """Of a line that changes or deletes a file. git quotes an unusual path as C does."""
    if not line.startswith((b"M ", b"D ")):
        return ""
    path = line.removesuffix(b"\n").split(b" ", 3 if line.startswith(b"M") else 1)[-1]
    if path.startswith(b'"'):
        path = codecs.decode(path[1:-1], "unicode_escape").encode("latin-1")
    return path.decode(errors="replace")
