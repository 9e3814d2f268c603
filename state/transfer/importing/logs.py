"""Journals, events and chat history, merged into monthly files."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC

from core.clock import iso
from core.text import is_wide
from state.files import jsonl
from state.files.jsonl import Entry
from state.memory.monthly_logs import Logbook, month_of
from state.transfer.importing.source import OPEN_STRIX, Source
from state.transfer.importing.target import Target

_THINGS = {"journal": "journal entry", "events": "event", "chat": "chat message"}
_HELD_ENTRIES = 50_000  # written out at this many, so that a log of any length fits in memory


def log_files(source: Source) -> dict[str, list[str]]:
    """For each of our logs, the files to read: rotated ones in name order, the live one last."""
    folder = "logs" if source.kind == OPEN_STRIX else "state/logs"
    return {
        name: sorted(
            (
                path
                for path in source.under(folder)
                if re.fullmatch(rf"{folder}/{name}[^/]*\.jsonl(\.\w+)?", path)
            ),
            key=lambda path: (path.endswith(".jsonl"), path),
        )
        for name in _THINGS
    }


def import_log(
    source: Source, target: Target, name: str, paths: list[str], advance: Callable[[int], None]
) -> None:
    book, report = Logbook(target.home, name), target.report
    present = (
        {key for entry in book.entries() if isinstance(key := entry.get("key"), str)} if paths else set()
    )
    before = frozenset(present)
    repeats: Counter[str] = Counter()
    months: dict[str, list[Entry]] = defaultdict(list)

    def flush() -> None:
        for month in () if target.dry_run else months:
            book.merge(month, months[month])
        months.clear()

    for path in paths:
        for at, entry in _entries(source, target, name, path, advance):
            key = _key(name, entry, repeats)
            report.unchanged += key in before
            if key not in present:
                present.add(key)
                months[month_of(at)].append({"t": iso(at)} | _without_time(entry) | {"key": key})
                report.added[_THINGS[name]] += 1
                if report.added[_THINGS[name]] % _HELD_ENTRIES == 0:
                    flush()
    flush()


def _entries(
    source: Source, target: Target, name: str, path: str, advance: Callable[[int], None]
) -> Iterator[tuple[float, Entry]]:
    at, torn, other = source.files[path].st_mtime, 0, 0
    zone = UTC if source.kind == OPEN_STRIX else target.home.zone()
    try:
        for chunk in _chunks(source.read(path)):
            for at, entry in jsonl.timed(jsonl.parse(chunk), zone, at):  # noqa: B020 (the next chunk goes on from it)
                torn += jsonl.UNREAD in entry
                if name == "chat" and entry.get("type", "message") != "message":
                    other += 1
                elif jsonl.UNREAD not in entry:
                    yield at, entry
            advance(len(chunk))
    except ValueError as fault:
        target.report.left_out.append(f"{path}: {fault}")
    if torn:
        target.report.left_out.append(f"{path}: {torn} torn {'line' if torn == 1 else 'lines'}")
    if other:
        target.report.left_out.append(f"{path}: reactions and other records that are no message ({other})")


def _chunks(data: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        end = (not is_wide(data) and data.find(b"\n{", start + (1 << 20)) + 1) or len(data)
        yield data[start:end]
        start = end


def _without_time(entry: Entry) -> Entry:
    """A time that could be read is written anew as `t`; one that could not is kept under another name."""
    rest = {name: value for name, value in entry.items() if name != "t"}
    return rest | ({"when": entry["t"]} if "t" in entry and jsonl.instant(entry) is None else {})


def _key(name: str, entry: Entry, repeats: Counter[str]) -> str:
    """The same in every run, however the files have rotated since. Only chat history repeats itself."""
    same_message = name == "chat" and entry.get("message_id")
    identity = [entry.get("channel_id"), str(entry["message_id"])] if same_message else entry
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]
    repeats[digest] += name != "chat"
    return f"import/{digest}" + (f"/{repeats[digest]}" if repeats[digest] > 1 else "")
