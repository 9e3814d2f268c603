"""Shorthands for tests of what a home keeps."""

import gzip
import json
import subprocess
import time
from contextlib import suppress

from letta_client import Letta

from activities import upkeep
from activities.tools.base import Call


def put(home, path, content):
    file = home.workspace / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def text(home, path):
    return (home.workspace / path).read_text()


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def entry(t, said, topics=()):
    return {"t": t, "topics": list(topics), "user_stated": said, "my_intent": ""}


def say(home, words, at=None, **columns):
    row = {"source_id": f"m{time.time_ns()}", "channel": "local", "author": "owner"} | columns
    home.ledger.insert("messages", text=words, at=at or time.time(), **row)


def notices(home):
    return [row["text"] for row in home.ledger.all("SELECT text FROM outbox WHERE kind = 'notice'")]


def git(home, *args):
    command = ["git", "--git-dir", home.root / "memory.git", *args]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def traces(home, word):
    """The paths in the home whose name or bytes have the word, also inside the history and in archives."""
    found, wanted = [], word.encode()
    for path in sorted(home.root.rglob("*")):
        name, data = path.relative_to(home.root).as_posix(), b""
        with suppress(FileNotFoundError):
            data = path.read_bytes() if path.is_file() else b""
        if name == "memory.git":
            data = git(home, "cat-file", "--batch", "--batch-all-objects").encode()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        if wanted in name.lower().encode() or wanted in data.lower():
            found.append(name)
    return found


def snapshot(root):
    return {
        p: p.read_bytes() for p in root.rglob("*") if p.is_file() and p.suffix not in (".db-shm", ".db-wal")
    }


def remote_blocks(url, home):
    return list(Letta(base_url=url).blocks.list(tags=[f"strix-{home.id}"], limit=1000).items)


def in_letta(url, home):
    blocks = remote_blocks(url, home)
    assert len({block.label for block in blocks}) == len(blocks)
    return {block.label: block.value for block in blocks}


def edit_in_letta(url, home, label, value):
    block = next(block for block in remote_blocks(url, home) if block.label == label)
    blocks = Letta(base_url=url).blocks
    blocks.delete(block.id) if value is None else blocks.update(block.id, value=value)


class Turn:
    """A turn as the ledger and upkeep see it, without a model."""

    def __init__(self, home, name, **columns):
        self.home, self.run, self.calls = home, f"{home.id}-{name}", 0
        row = {"workflow": "Turn", "kind": "chat", "lane": "conversation", "channel": "local", "title": name}
        home.ledger.insert("runs", id=self.run, started=time.time(), **row | columns)
        upkeep.before_turn(home)

    def call(self, tool="read", **arguments):
        self.calls += 1
        receipt = {"tool": tool, "arguments": json.dumps(arguments), "status": "ok", "at": time.time()}
        self.home.ledger.insert("tool_calls", run=self.run, step=0, position=self.calls, **receipt)
        return Call(self.home, self.run, 0, self.calls)

    def write(self, path, content):
        self.call("write", path=path)
        put(self.home, path, content)
        return self

    def end(self, title="A turn"):
        upkeep.after_turn(self.home, self.run, title)
        self.home.ledger.update("runs", self.run, status="completed")
        return self
