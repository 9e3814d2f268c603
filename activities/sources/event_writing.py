"""Keeps each of Strix's own events in step with its copy in a CalDAV calendar.

Every write starts from a look at the copy, and holds only if that is still as it was seen. What is about to be
sent is noted first, so that after a crash Strix can tell its own write from a change made on the phone.
"""

import asyncio
import json
import re
from dataclasses import dataclass

from activities.sandbox import helper
from activities.sources import fetching, invitation
from activities.sources.caldav import Server
from core.errors import StrixError
from state.calendars import agreeing, calendars, copies
from state.calendars.agreeing import Version
from state.calendars.copies import Copy
from state.home import Home

READER = "activities.sources.ical.reader"
TRIES = 3  # for an event that is changed in the calendar just as Strix writes it
_ALL_TIME = [(86_400, 7_000_000_000)]
_REFUSALS = (400, 403, 405, 409, 413, 415, 422, 507)  # of this event; others may still be taken


@dataclass(frozen=True)
class Found:
    """What the server has under an event's name."""

    etag: str
    body: bytes


async def write_waiting(home: Home, server: Server, calendar: int) -> bool:
    """Whether anything waited."""
    waiting = await asyncio.to_thread(copies.waiting, home, calendar)
    for copy in waiting:
        await _bring_in_step(home, server, copy.id)
    return bool(waiting)


async def take_changes(home: Home, server: Server, calendar: int, etags: dict[str, str]) -> None:
    """`etags` are of the whole collection, by name."""
    for copy in await asyncio.to_thread(copies.in_calendar, home, calendar):
        if not copy.waits and etags.get(_name(copy), "") != copy.etag:
            await _bring_in_step(home, server, copy.id)


def _name(copy: Copy) -> str:
    return f"{copy.uid}.ics"


async def _bring_in_step(home: Home, server: Server, event: int) -> None:
    for _ in range(TRIES):
        copy = await asyncio.to_thread(copies.of, home, event)
        if copy is None or await _try(home, server, copy):
            return
    raise StrixError("An appointment changes in the calendar each time that Strix comes to write it.")


async def _try(home: Home, server: Server, copy: Copy) -> bool:
    _, token = await server.versions()  # this also shows that a 404 is about the event, and not the calendar
    found = await _look(server, copy)
    if found and found.etag and found.etag == copy.etag:
        await asyncio.to_thread(copies.note, home, copy.id, sending=None)
    elif found:
        if not await _compare(home, copy, found):
            return True
    else:
        # A first write whose answer was lost may have arrived, and been deleted since.
        is_unsure = bool(copy.sending and copy.sync_token and not copy.agreed)
        came_and_went = is_unsure and await server.was_deleted(_name(copy), copy.sync_token)
        await asyncio.to_thread(agreeing.saw, home, copy.id, None, "", came_and_went=came_and_went)
    return await _write(home, server, copy, found, token)


async def _look(server: Server, copy: Copy) -> Found | None:
    # A server that compresses its answer may alter the ETag, which would then never match.
    got = await server.send("GET", _name(copy), {"Accept": "text/calendar", "Accept-Encoding": "identity"})
    if got.status in (404, 410):
        return None
    if got.status != 200:
        raise fetching.refusal(got)
    return Found(got.headers.get("ETag", "").removeprefix("W/"), got.body)


async def _compare(home: Home, copy: Copy, found: Found) -> bool:
    """Whether Strix may go on to write it."""
    if re.search(rb"(?ims)^BEGIN:VEVENT(?:(?!^END:VEVENT).)*^(RRULE|RDATE|RECURRENCE-ID)[;:]", found.body):
        await asyncio.to_thread(agreeing.hand_over, home, copy.id)
        return False
    forgotten = await asyncio.to_thread(calendars.forgotten, home)
    arguments = home.zone().key, json.dumps(_ALL_TIME), json.dumps(forgotten), "[]"
    try:
        read, _ = await helper.convert(home, READER, found.body, *arguments)
    except StrixError:  # it stays as it is on both sides, and holds up no other
        return False
    # There is no entry if the event is marked as cancelled.
    entries = [json.loads(line) for line in read.splitlines()[2:]]
    theirs = Version(*entries[0][2:]) if entries else None
    await asyncio.to_thread(agreeing.saw, home, copy.id, theirs, found.etag)
    return True


async def _write(home: Home, server: Server, copy: Copy, found: Found | None, token: str) -> bool:
    """False if the copy has changed since it was looked at."""
    if not (write := await asyncio.to_thread(agreeing.begin_write, home, copy.id, token)):
        return True
    condition = {"If-Match": found.etag or "*"} if found else {"If-None-Match": "*"}
    if write.event.cancelled:
        got = await server.send("DELETE", _name(copy), condition)
    else:
        body = await asyncio.to_thread(invitation.ics, write.event, home.zone(), found and found.body)
        got = await server.send(
            "PUT", _name(copy), condition | {"Content-Type": "text/calendar; charset=utf-8"}, body
        )
    if got.status == 412 or (found and got.status == 404):
        return False
    if got.status in (200, 201, 204):
        etag = "" if write.event.cancelled else got.headers.get("ETag", "")
        await asyncio.to_thread(agreeing.wrote, home, write, etag)
    elif b"no-uid-conflict" in got.body:  # they had added it by hand, from a file
        await asyncio.to_thread(agreeing.hand_over, home, copy.id)
    elif got.status in _REFUSALS:
        await asyncio.to_thread(agreeing.refused, home, write, got.status)
    else:
        raise fetching.refusal(got)
    return True
