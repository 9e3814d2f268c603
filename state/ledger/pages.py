"""Reads rows straight from the pages of a SQLite file, for one that SQLite itself refuses.

SQLite stops at the first bad page, and Python's build of it has no `.recover`. The format is at
https://sqlite.org/fileformat.html. Have no connection open: closing the file would drop its locks.
"""

import math
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

MAGIC = b"SQLite format 3\0"
USUAL_PAGE_BYTES = 4096
INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF = 2, 5, 10, 13
_FILE_HEADER, _LOG_HEADER, _FRAME_HEADER = 100, 32, 24
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_UNREADABLE = (ValueError, IndexError, struct.error)


class Row(NamedTuple):
    rowid: int | None  # None in a table that has no rowids
    values: list[Any]


class Gap(NamedTuple):
    """The rowids that an unreadable page may have held."""

    above: float = -math.inf
    up_to: float = math.inf

    def holds(self, rowid: int | None) -> bool:
        return rowid is None or self.above < rowid <= self.up_to


@dataclass
class Tree:
    rows: list[Row] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)


class Pages:
    def __init__(self, path: Path) -> None:
        self._data = _read(path)
        self.size = USUAL_PAGE_BYTES
        if self._data.startswith(MAGIC) and (stated := _number(self._data, 16, 2)) in (
            1024,
            8192,
            16384,
            32768,
        ):
            self.size = stated
        self._logged = self._read_log(_read(Path(f"{path}-wal")))
        self.count = max([math.ceil(len(self._data) / self.size), *self._logged])
        self._reached: set[int] = set()

    @property
    def user_version(self) -> int | None:
        first = self._page(1)
        return _number(first, 60) if first.startswith(MAGIC) else None

    def tree(self, root: int) -> Tree:
        tree = Tree()
        self._descend(root, Gap(), tree)
        return tree

    def strays(self) -> Iterator[list[Row]]:
        """The rows of each page that no tree so far has led to. None is stale: the ledger zeroes what it frees."""
        for number in range(2, self.count + 1):
            if number not in self._reached and self._page(number)[:1] == bytes([TABLE_LEAF]):
                tree = Tree()
                with suppress(*_UNREADABLE):
                    self._read_page(number, Gap(), tree)
                if tree.rows:
                    yield tree.rows

    def blank_in_use(self) -> int | None:
        """A page of zeroes that is not free. SQLite's own check misses one at the end of a long text."""
        free, trunk = set(), _number(self._page(1), 32)
        while trunk and trunk not in free:
            page = self._page(trunk)
            listed = min(_number(page, 4), self.size // 4)
            free |= {trunk, *(_number(page, 8 + 4 * n) for n in range(listed))}
            trunk = _number(page, 0)
        free.add(2**30 // self.size + 1)  # SQLite keeps this one empty, for its locks
        blank, in_file = bytes(self.size), min(self.count, _number(self._page(1), 28))
        return next((n for n in range(1, in_file + 1) if n not in free and self._page(n) == blank), None)

    def _page(self, number: int) -> bytes:
        return self._logged.get(number) or self._data[(number - 1) * self.size : number * self.size]

    def _read_log(self, log: bytes) -> dict[int, bytes]:
        """The newest committed version of each page in the -wal file. Frames of an older round have another salt."""
        committed: dict[int, bytes] = {}
        pending: dict[int, bytes] = {}
        frame = _FRAME_HEADER + self.size
        for start in range(_LOG_HEADER, len(log) - frame + 1, frame):
            if log[start + 8 : start + 16] != log[16:24]:
                break
            pending[_number(log, start)] = log[start + _FRAME_HEADER : start + frame]
            if _number(log, start + 4):
                committed |= pending
                pending = {}
        return committed

    def _descend(self, number: int, span: Gap, tree: Tree) -> None:
        try:
            if number in self._reached or not 0 < number <= self.count:
                raise ValueError("a pointer leads nowhere, or in a circle")
            self._reached.add(number)
            self._read_page(number, span, tree)
        except _UNREADABLE:
            tree.gaps.append(span)

    def _read_page(self, number: int, span: Gap, tree: Tree) -> None:
        page, start = self._page(number), _FILE_HEADER if number == 1 else 0
        kind = page[start]
        if kind not in (INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF):
            raise ValueError("it is no page of a tree")
        is_branch = kind in (INDEX_BRANCH, TABLE_BRANCH)
        (count,) = struct.unpack_from(">H", page, start + 3)
        above = span.above
        for cell in struct.unpack_from(f">{count}H", page, start + (12 if is_branch else 8)):
            if kind == TABLE_BRANCH:
                up_to, _ = _varint(page, cell + 4)
                self._descend(_number(page, cell), Gap(above, up_to), tree)
                above = up_to
            elif kind == INDEX_BRANCH:
                self._descend(_number(page, cell), span, tree)
                self._read_row(page, cell + 4, kind, span, tree)
            else:
                self._read_row(page, cell, kind, span, tree)
        if is_branch:
            self._descend(_number(page, start + 8), Gap(above, span.up_to), tree)

    def _read_row(self, page: bytes, at: int, kind: int, span: Gap, tree: Tree) -> None:
        """A bad row costs only itself."""
        try:
            size, at = _varint(page, at)
            rowid, at = _varint(page, at) if kind == TABLE_LEAF else (None, at)
            if not span.holds(rowid):
                raise ValueError("its rowid is out of place")
            tree.rows.append(Row(rowid, _values(self._payload(page, at, size, kind))))
        except _UNREADABLE:
            tree.gaps.append(span)

    def _payload(self, page: bytes, at: int, size: int, kind: int) -> bytes:
        """A long one goes on in a chain of overflow pages."""
        most = self.size - 35 if kind == TABLE_LEAF else (self.size - 12) * 64 // 255 - 23
        if size <= most:
            return page[at : at + size]
        least = (self.size - 12) * 32 // 255 - 23
        here = least + (size - least) % (self.size - 4)
        here = here if here <= most else least
        parts, following = [page[at : at + here]], _number(page, at + here)
        for _ in range(min(self.count, math.ceil((size - here) / (self.size - 4)))):
            overflow = self._page(following)
            if not overflow.strip(b"\0"):
                raise ValueError("an overflow page is gone")
            parts.append(overflow[4:])
            following = _number(overflow, 0)
        if following:
            raise ValueError("the chain does not end")
        return b"".join(parts)[:size]


def _read(path: Path) -> bytes:
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return b""


def _number(data: bytes, at: int, size: int = 4) -> int:
    return int.from_bytes(data[at : at + size])


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and where what follows it starts."""
    value = 0
    for place in range(at, at + 8):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    return int.from_bytes((value << 8 | data[at + 8]).to_bytes(8), signed=True), at + 9


def _values(record: bytes) -> list[Any]:
    header_end, at = _varint(record, 0)
    values, body = [], header_end
    while at < header_end:
        code, at = _varint(record, at)
        value, body = _value(code, record, body)
        values.append(value)
    if not values or body != len(record):
        raise ValueError("the record's parts do not add up")
    return values


def _value(code: int, record: bytes, at: int) -> tuple[Any, int]:
    """By its serial type. Also returns where the next starts."""
    if code in _CONSTANTS:
        return _CONSTANTS[code], at
    if size := _INTEGER_BYTES.get(code):
        return int.from_bytes(record[at : at + size], signed=True), at + size
    if code == 7:
        return struct.unpack_from(">d", record, at)[0], at + 8
    if code < 12:
        raise ValueError("there is no such type")
    end = at + (code - 12) // 2
    return record[at:end].decode() if code % 2 else record[at:end], end
