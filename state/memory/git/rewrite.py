"""Searches and rewrites every version in the history, for `forget` and for backups."""

import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from state.memory.git.commits import write_data
from state.memory.git.repo import BRANCH, Repo, finish
from state.memory.git.tidying import clear_dead_locks

Edit = Callable[[bytes], bytes]


def would_change(repo: Repo, edit: Edit) -> bool:
    with repo.start(
        "cat-file", "--batch", "--batch-all-objects", "--unordered", stdout=subprocess.PIPE
    ) as git:
        assert git.stdout
        while header := git.stdout.readline():
            _, kind, size = header.split()
            data = git.stdout.read(int(size) + 1)
            if kind != b"tree" and edit(data) != data:
                git.kill()
                return True
        finish(git)
    return False


def rewrite(source: Repo, target: Repo, edit: Edit) -> None:
    """Passes each file version and commit message through `edit`. The branch moves once, at the end."""
    clear_dead_locks(target)
    with (
        source.start("fast-export", "--use-done-feature", BRANCH, stdout=subprocess.PIPE) as reader,
        target.start("fast-import", "--quiet", "--force", stdin=subprocess.PIPE) as writer,
    ):
        assert reader.stdout
        assert writer.stdin
        with suppress(BrokenPipeError):  # git's own words come from `finish`
            _copy(reader.stdout, writer.stdin, edit)
        finish(writer)
        finish(reader)
    with target.packing():
        target.git("gc", "--quiet", "--prune=now")


def _copy(source: IO[bytes], sink: IO[bytes], edit: Edit) -> None:
    previous = b""
    while line := source.readline():
        if line.startswith(b"data "):
            data = edit(source.read(int(line[5:])))
            lost_subject = previous.startswith(b"committer ") and not data.partition(b"\n")[0]
            write_data(sink, b"[removed]\n" + data if lost_subject else data)
        else:
            sink.write(line)
        previous = line
