"""A calendar: fetch it, keep the last good copy, and work out its events in a child process."""

import asyncio
import base64
import io
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from activities.sandbox import helper
from activities.sources import fetching, polling
from activities.web.addresses import AddressPolicy
from core.errors import BadInput, StrixError
from core.text import one_line
from state.calendars import calendars, event_sync
from state.calendars.calendars import Address
from state.calendars.event_sync import DAY
from state.files.atomic import write_atomic
from state.files.redaction import Redactor
from state.home import Home
from state.reminders import following, rules, ties
from state.sources import store
from state.sources.store import Cursor, Source

PATIENCE = 5
LARGEST_MB = 20
_READER = Path(__file__).resolve().parents[1] / "ical_reader.py"

Span = tuple[float, float]


@dataclass(frozen=True)
class Copy:
    body: bytes
    cursor: Cursor


async def poll(home: Home, source: Source) -> Cursor:
    known = source.known if calendars.copy_of(home, source.id).exists() else {}
    try:
        copy = await _fetch(home, calendars.address_of(home, source), known)
        if copy and copy.cursor["digest"] != known.get("digest"):
            return await _read(home, source, copy)
    except StrixError:
        await _keep_up(home, source, known)
        raise
    return await _keep_up(home, source, known | (copy.cursor if copy else {}))


def tend(home: Home, source: Source) -> None:
    following.tend(home, source.id)
    rules.apply(home)


def complaint(home: Home, source: Source) -> str:
    return f"{calendars.staleness(home, source)} Reminders keep their times, and I go on trying."


async def add(home: Home, name: str, address: Address) -> Source:
    """Stores it only if it can be read."""
    name = await asyncio.to_thread(calendars.check_name, home, name)
    copy = await _fetch(home, address, {})
    assert copy is not None
    entries = await _expand(home, copy.body, [calendars.window()])
    source = await asyncio.to_thread(calendars.add, home, name, address)
    async with polling.alone(home, source.id):
        cursor = await asyncio.to_thread(_store, home, source, entries, copy)
        await asyncio.to_thread(store.succeeded, home, source.id, cursor)
    return await asyncio.to_thread(store.get, home, source.id)


async def reach(home: Home, start: float, end: float) -> None:
    """Has the ledger hold the events of days outside the window too, until the calendar next changes."""
    for source in await asyncio.to_thread(calendars.listing, home):
        if calendars.copy_of(home, source.id).exists():
            async with polling.alone(home, source.id):
                await _read(home, source, await asyncio.to_thread(_kept, home, source.id), (start, end))


def _window_name(home: Home) -> str:
    return f"{calendars.window()[0]:.0f} {home.zone().key}"


async def _keep_up(home: Home, source: Source, known: Cursor) -> Cursor:
    """The days pass and the person travels, whether or not the calendar changes or answers."""
    if known and known.get("window") != _window_name(home):
        return await _read(home, source, await asyncio.to_thread(_kept, home, source.id))
    return known


def _kept(home: Home, calendar: int) -> Copy:
    return Copy(calendars.copy_of(home, calendar).read_bytes(), store.get(home, calendar).known)


async def _fetch(home: Home, address: Address, known: Cursor) -> Copy | None:
    if address.file:
        return await asyncio.to_thread(lambda: _copy(home, address, _file(Path(address.file)), {}))
    # The owner typed this address, so it may be on their own network. Where it redirects to may not.
    policy, parts = AddressPolicy.of(home.settings), urlsplit(address.http_url)
    own = f"{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}"
    headers = {"Accept": "text/calendar, */*;q=0.5"}
    if address.user:
        headers["Authorization"] = (
            "Basic " + base64.b64encode(f"{address.user}:{address.password}".encode()).decode()
        )
    policy = replace(policy, private_hosts=(*policy.private_hosts, own, parts.netloc))
    got = await fetching.fetch(address.http_url, policy, known, headers)
    return got and await asyncio.to_thread(_copy, home, address, got.body, fetching.validators(got))


def _file(path: Path) -> bytes:
    try:
        if not path.is_file():
            # A web address without its https:// ends up here, so the path is quoted only if its folder exists.
            shown = path if path.parent.is_dir() else "at that path"
            raise BadInput(f"There is no file {shown}. A web address starts with https:// or webcal://.")
        if path.stat().st_size > LARGEST_MB * 2**20:
            raise BadInput(f"It is larger than {LARGEST_MB} MB, which is the limit.")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"The file cannot be read: {error.strerror}.") from None


def _copy(home: Home, address: Address, body: bytes, validators: Cursor) -> Copy:
    body = Redactor([address.url, address.url and address.http_url])(body)  # some feeds name themselves
    # Google stamps every event with the time of the request.
    return Copy(body, validators | {"digest": fetching.digest(re.sub(rb"\nDTSTAMP[^\n]*", b"", body))})


async def _read(home: Home, source: Source, copy: Copy, *more: Span) -> Cursor:
    first, last = calendars.window()
    tied = await asyncio.to_thread(ties.in_calendar, home, source.id)
    far = [(e.start - 7 * DAY, e.start + 7 * DAY) for _, e in tied if not first < e.start < last - 7 * DAY]
    entries = await _expand(home, copy.body, [(first, last), *more, *far])
    return await asyncio.to_thread(_store, home, source, entries, copy)


async def _expand(home: Home, body: bytes, spans: list[Span]) -> bytes:
    forgotten = json.dumps(await asyncio.to_thread(calendars.forgotten, home))
    try:
        return (await helper.convert(home, _READER, body, home.zone().key, json.dumps(spans), forgotten))[0]
    except StrixError as error:
        raise BadInput(one_line(str(error), 300)) from None


def _store(home: Home, source: Source, entries: bytes, copy: Copy) -> Cursor:
    """The entries are read a line at a time, so that they are never all in memory as objects."""
    lines = io.BytesIO(entries)
    write_atomic(calendars.copy_of(home, source.id), json.loads(lines.readline()), mode=0o600)
    left_out = json.loads(lines.readline())
    cursor = copy.cursor | {"window": _window_name(home)}
    with event_sync.staged(home, lines), home.ledger.transaction():
        store.get(home, source.id)  # raises if it was removed meanwhile
        tied = {tie.event for tie, _ in ties.in_calendar(home, source.id)}
        event_sync.apply(home, source.id, left_out["broken"], tied)
        following.follow(home, source.id)
        rules.apply(home)
        store.note_read(home, source.id, cursor, _remark(**left_out))
    return cursor


def _remark(broken: dict[str, str], unknown_zones: list[str]) -> str:
    unread = f"{len(broken)} of its events cannot be read ({'; '.join(list(broken.values())[:3])})."
    unknown = f"Times in {', '.join(unknown_zones[:3])} are taken as your own: that zone is not known."
    return one_line(f"{unread if broken else ''} {unknown if unknown_zones else ''}", 500)
