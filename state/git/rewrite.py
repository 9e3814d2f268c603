"""Searches and rewrites every version in the history, for `forget` and for backups."""

import subprocess
from collections.abc import Callable
from contextlib import suppress

from state.git.commits import write_data
from state.git.repo import BRANCH, Repo, finish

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
    with (
        source.start("fast-export", "--use-done-feature", BRANCH, stdout=subprocess.PIPE) as reader,
        target.start("fast-import", "--quiet", "--force", stdin=subprocess.PIPE) as writer,
    ):
        assert reader.stdout
        assert writer.stdin
        with suppress(BrokenPipeError):  # git's own words come from `finish`
            while line := reader.stdout.readline():
                if line.startswith(b"data "):
                    write_data(writer.stdin, edit(reader.stdout.read(int(line[5:]))))
                else:
                    writer.stdin.write(line)
        finish(writer)
        finish(reader)
    target.git("gc", "--quiet", "--prune=now")
