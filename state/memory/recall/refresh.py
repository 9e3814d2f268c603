"""Brings the index up to date, reading only what changed."""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

from core.text import decode, is_wide
from state.files import jsonl, tree
from state.files.redaction import Redactor
from state.home import starter_notes
from state.memory import monthly_logs
from state.memory.monthly_logs import FOLDER as LOGS
from state.memory.recall import items, ledger_rows
from state.memory.recall.index import Index, Origin

Progress = Callable[[int, int], None]  # done, of how much

TURN_BYTES = 300_000  # what a turn reads at most; the rest is left to the background
_BATCH_BYTES = 2 << 20
_LARGEST_NOTE = 2 << 20
_LOG = re.compile(rf"{LOGS}/(journal|chat)[^/]*\.jsonl")
# Others' words are among these, and recall puts what it finds into turns that are trusted.
_NOT_SEARCHED = (*tree.SCRATCH, "state/attachments", "state/sent", "state/images", "skills")
_MIRRORS = ("state/tasks.md",)  # of what the ledger holds


def refresh(
    index: Index, *, hurried: bool = False, in_turn: bool = False, progress: Progress | None = None
) -> bool:
    """Whether the index is now complete. A hurried call waits for nobody and leaves big work undone."""
    stamps = index.stamps()
    tables = ledger_rows.tables()
    trusted = monthly_logs.of_past_months(stamps) if in_turn else set()
    present = _searchable(index, trusted)
    changed = [path for path, found in present.items() if stamps.get(path) != tree.stamp(found)]
    changed += [name for name in stamps if name not in present and name not in trusted and name not in tables]
    costs = {path: _cost(index, path, present.get(path)) for path in sorted(changed)}
    chosen = _affordable(costs) if hurried else list(costs)
    total, done = sum(costs.values()), 0
    for path in chosen:
        more = True
        while more:
            with index.writing(wait=not hurried) as held:
                if not held:
                    return False
                with index.transaction():
                    read, more = _read_file(index, path, present.get(path), hurried)
            if more and hurried:
                return False
            if progress:
                progress(done := min(total, done + read), total)
    complete = [ledger_rows.read_new(index, table, hurried) for table in tables]
    return all(complete) and len(chosen) == len(costs)


def _searchable(index: Index, trusted: set[str]) -> tree.Listing:
    def skip(path: str) -> bool:
        if path in trusted:
            return True
        is_other_log = path.startswith(f"{LOGS}/") and path.endswith(".jsonl") and not _LOG.fullmatch(path)
        return is_other_log or path in _NOT_SEARCHED or path in _MIRRORS

    return tree.walk(index.home.workspace, skip=skip)


def _cost(index: Index, path: str, found: os.stat_result | None) -> int:
    position = index.origin(path).position
    if found is None:
        return position
    return abs(found.st_size - position) if _LOG.fullmatch(path) else min(found.st_size, _LARGEST_NOTE)


def _affordable(costs: dict[str, int]) -> list[str]:
    spent = 0
    return sorted(
        path for path in sorted(costs, key=costs.__getitem__) if (spent := spent + costs[path]) <= TURN_BYTES
    )


def _read_file(index: Index, path: str, found: os.stat_result | None, hurried: bool) -> tuple[int, bool]:
    """One batch: the bytes read, and whether more are left."""
    try:
        file = tree.open_file(index.home.workspace, path)
    except OSError:
        index.drop_origin(path)
        return 0, False
    with file:
        found = os.fstat(file.fileno())
        if _LOG.fullmatch(path):
            return _read_log(index, path, file, found, hurried)
        _read_note(index, path, file, found)
        return found.st_size, False


def _read_note(index: Index, path: str, file: BinaryIO, found: os.stat_result) -> None:
    """Pieces that did not change keep their date, and their embedding."""
    stamp = tree.settled_stamp(found)
    data = file.read(_LARGEST_NOTE)
    text = "" if b"\0" in data and not is_wide(data) else decode(data)
    text = Redactor.of(index.home.settings).text(text)
    fresh = {item.text: item for item in items.of_note(path, found.st_mtime, text)}
    for boilerplate in items.of_note(path, 0, starter_notes().get(path, "")):
        fresh.pop(boilerplate.text, None)
    for id, old in index.texts_of(path):
        if fresh.pop(old, None) is None:
            index.drop_item(id)
    index.add(path, fresh.values())
    index.mark(path, Origin(stamp, len(data)))


def _read_log(
    index: Index, path: str, file: BinaryIO, found: os.stat_result, hurried: bool
) -> tuple[int, bool]:
    origin, stamp = index.origin(path), tree.settled_stamp(found)
    wide = is_wide(file.read(4))
    partway = f"partway {tree.stamp(found)}"
    if origin.stamp != partway:
        if hurried and found.st_size > 8 * TURN_BYTES:
            return 0, True
        if wide or not _only_grew(file, origin):
            if hurried and found.st_size > TURN_BYTES:
                return 0, True
            index.drop_origin(path)
            origin = Origin()
    file.seek(origin.position)
    data = file.read() if wide else file.read(_BATCH_BYTES) + file.readline(_BATCH_BYTES)
    entries = jsonl.timed(
        jsonl.parse(Redactor.of(index.home.settings)(data)), index.home.zone(), found.st_mtime
    )
    index.add(path, (item for at, entry in entries for item in items.of_entry(path, at, entry)))
    position = origin.position + len(data)
    more = bool(data) and position < found.st_size
    index.mark(path, Origin(partway if more else stamp, position, zlib.crc32(data, origin.checksum)))
    return len(data), more


def _only_grew(file: BinaryIO, origin: Origin) -> bool:
    """Whether what was read before is unchanged, and its last line has not been carried on."""
    checksum, last = 0, b"\n"
    for chunk in _chunks(file, origin.position):
        checksum, last = zlib.crc32(chunk, checksum), chunk[-1:]
    return checksum == origin.checksum and (last == b"\n" or file.read(1) in (b"", b"\r", b"\n"))


def _chunks(file: BinaryIO, length: int) -> Iterator[bytes]:
    file.seek(0)
    while chunk := file.read(min(length - file.tell(), 1 << 20)):
        yield chunk
