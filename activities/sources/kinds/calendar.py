"""A calendar: fetch it, keep the last good copy, and work out its events in a child process."""

import asyncio
import io
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from activities.sandbox import helper
from activities.sources import event_writing, fetching, polling
from activities.sources.caldav import NotCalDAV, Resource, Server
from core.errors import BadInput, StrixError
from core.text import one_line
from state.calendars import calendars, copies, event_sync
from state.calendars.calendars import Address
from state.calendars.event_sync import DAY
from state.calendars.events import OWN
from state.files.atomic import write_atomic
from state.files.redaction import Redactor
from state.home import Home
from state.reminders import following, rules, ties
from state.sources import store
from state.sources.store import Cursor, Source

PATIENCE = 5
LARGEST_MB = 20
# Office 365 answers 500 to a program that does not call itself a browser.
_BROWSER = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36"
)

Span = tuple[float, float]


@dataclass(frozen=True)
class Copy:
    body: bytes
    cursor: Cursor
    own_names: tuple[str, ...] = ()  # of the person, among the guests


async def poll(home: Home, source: Source) -> Cursor:
    known = source.known if calendars.copy_of(home, source.id).exists() else {}
    try:
        address = calendars.address_of(home, source)
        if await asyncio.to_thread(copies.caldav, home, source.id):
            copy = await _exchange(home, source, address, known)
        else:
            copy = await _fetch(home, address, known)
        if copy and copy.cursor["digest"] != known.get("digest"):
            return await _read(home, source, copy)
    except StrixError:
        await _keep_up(home, source, known)
        raise
    return await _keep_up(home, source, known | (copy.cursor if copy else {}))


def tend(home: Home, source: Source) -> None:
    following.tend(home, source.id)
    following.tend(home, OWN)
    rules.apply(home)


def complaint(home: Home, source: Source) -> str:
    return f"{calendars.staleness(home, source)} Reminders keep their times, and I go on trying."


async def add(
    home: Home, name: str, address: Address, write: bool | None = None, collection: str = ""
) -> Source:
    """Stores it only if it can be read. With `write` None, a calendar that Strix writes to stays one."""
    name = await asyncio.to_thread(calendars.check_name, home, name)
    if write is None:
        known = await asyncio.to_thread(calendars.find, home, name)
        write = bool(known and await asyncio.to_thread(copies.is_writable, home, known.id))
    first = None if write or collection else await _as_feed(home, address)
    if by_caldav := first is None:
        address = await _discover(home, address, write, collection or name, is_named=bool(collection))
        copy = await asyncio.to_thread(
            _copy, home, address, (await Server.at(home, address).everything())[0], {}
        )
        first = copy, await _expand(home, copy, [calendars.window()])
    source = await asyncio.to_thread(calendars.add, home, name, address, by_caldav=by_caldav, write=write)
    async with polling.alone(home, source.id):
        cursor = await asyncio.to_thread(_store, home, source, first[1], first[0])
        await asyncio.to_thread(store.succeeded, home, source.id, cursor)
    if await asyncio.to_thread(copies.waiting, home, source.id):
        return await polling.poll(home, source.id)
    return await asyncio.to_thread(store.get, home, source.id)


async def _as_feed(home: Home, address: Address) -> tuple[Copy, bytes] | None:
    """With its entries. None if it is no feed, but a CalDAV server that takes this login."""
    try:
        copy = await _fetch(home, address, {})
        assert copy is not None
        return copy, await _expand(home, copy, [calendars.window()])
    except StrixError as error:
        if not address.user:
            raise
        try:
            await Server.at(home, address).collections()
        except NotCalDAV:
            raise error from None
        return None


async def _discover(home: Home, address: Address, write: bool, wanted: str, *, is_named: bool) -> Address:
    """The collection that is called `wanted`, or unless the person `is_named` it, the only one."""
    if address.file:
        raise BadInput("A file can only be read. To write, give the address of a CalDAV server.")
    found = await Server.at(home, address).collections()
    usable = [one for one in found if one.is_writable or not write]
    if not usable:
        raise BadInput(f"This login has no calendar there{' that it may write to' if found else ''}.")
    chosen = [one for one in usable if _is_called(one, wanted)] or ([] if is_named else usable)
    if len(chosen) != 1:
        titles = [one.title for one in usable]
        names = sorted(
            one.title if titles.count(one.title) == 1 else f"{one.title} ({one.name})" for one in usable
        )
        raise BadInput(f"Say which of its calendars to use, or name yours after it: {', '.join(names[:20])}.")
    return replace(address, url=chosen[0].url)


def _is_called(collection: Resource, name: str) -> bool:
    names = collection.title, collection.name, f"{collection.title} ({collection.name})"
    return name.strip().casefold() in map(str.casefold, names)


async def _exchange(home: Home, source: Source, address: Address, known: Cursor) -> Copy | None:
    """Writes what waits, and then reads the collection if it has changed."""
    server = Server.at(home, address)
    has_written = await event_writing.write_waiting(home, server, source.id)
    mark, _ = await server.versions()
    version = mark and fetching.digest(mark.encode())
    if version and version == known.get("version") and not has_written:
        return None
    body, etags = await server.everything()
    await event_writing.take_changes(home, server, source.id, etags)
    # The digest covers which events are Strix's own, since those are left out of the read.
    copy = await asyncio.to_thread(_copy, home, address, body, {"version": version})
    own = len(await asyncio.to_thread(copies.in_calendar, home, source.id))
    return replace(copy, cursor=copy.cursor | {"digest": f"{copy.cursor['digest']} {own}"})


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
    server = Server.at(home, address)
    headers = server.login | {"Accept": "text/calendar, */*;q=0.5", "User-Agent": _BROWSER}
    got = await fetching.fetch(address.http_url, server.policy, known, headers)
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
    cursor = validators | {"digest": fetching.digest(re.sub(rb"\nDTSTAMP[^\n]*", b"", body))}
    if b"PARTSTAT=DECLINED" in body and not any("@" in name for name in address.own_names):
        cursor[calendars.UNKNOWN_REFUSALS] = "yes"
    return Copy(body, cursor, tuple(address.own_names))


async def _read(home: Home, source: Source, copy: Copy, *more: Span) -> Cursor:
    first, last = calendars.window()
    tied = await asyncio.to_thread(ties.in_calendar, home, source.id)
    far = [(e.start - 7 * DAY, e.start + 7 * DAY) for _, e in tied if not first < e.start < last - 7 * DAY]
    entries = await _expand(home, copy, [(first, last), *more, *far])
    return await asyncio.to_thread(_store, home, source, entries, copy)


async def _expand(home: Home, copy: Copy, spans: list[Span]) -> bytes:
    forgotten = json.dumps(await asyncio.to_thread(calendars.forgotten, home))
    arguments = home.zone().key, json.dumps(spans), forgotten, json.dumps(copy.own_names)
    try:
        return (await helper.convert(home, event_writing.READER, copy.body, *arguments))[0]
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
