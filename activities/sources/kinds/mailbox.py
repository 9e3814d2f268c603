"""A mail folder: fetch what is new, each mail once, and change nothing on the server.

The cursor has the folder's `validity`, the `next` uid, and the time up to which Strix has `caught_up`. After a look
back or a renumbered folder, mail below the uid `older` counts only if it came after `since`, and was written after
`sent_since`.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from activities.mail import intake
from activities.mail.imap import Connection, Envelope
from activities.sources import polling
from core import clock
from core.errors import BadInput, StrixError
from state.home import Home
from state.mail import mailboxes, mails, telling
from state.mail.mailboxes import Folder
from state.sources import store
from state.sources.store import Cursor, Source

PATIENCE = 3
LARGEST_MB = 25
AT_ONCE = 100
MORE = "more"  # in a cursor: this poll stopped short of the newest mail
OLD = "old-"  # starts the digest of a mail that was there before set-up
DAY = 86_400
# A folder that is restored can give all its mail today's date. Old mail is then told by its Date line, and the
# newest of it by the digests that were noted when the mailbox was added.
OLD_AFTER_SECONDS, NOTED_AT_FIRST = 14 * DAY, 2000


async def poll(home: Home, source: Source) -> Cursor:
    began = clock.now()
    async with _connected(await asyncio.to_thread(mailboxes.folder_of, home, source)) as server:
        cursor = {name: value for name, value in source.known.items() if name != MORE}
        if cursor.get("validity") != server.validity:
            since = float(cursor.get("caught_up", clock.now())) - DAY
            cursor = _looking_back(server, since, since - OLD_AFTER_SECONDS)
        await _read_wanted(home, source, server)
        uids = await asyncio.to_thread(_new_uids, server, cursor)
        for envelope in await asyncio.to_thread(server.envelopes, uids[:AT_ONCE]):
            if await asyncio.to_thread(_is_new, home, envelope, cursor):
                await _read(home, source, server, envelope, partial(mails.note_seen, home, envelope.digest))
        if uids[AT_ONCE:]:
            return cursor | {"next": str(uids[AT_ONCE]), MORE: "yes"}
        return cursor | _caught_up(server, began)


def tend(home: Home, source: Source) -> None:
    telling.tend(home)
    if MORE in source.known and not source.trouble:
        store.ask(home, source.id)


def complaint(home: Home, source: Source) -> str:
    return (
        f"I cannot read the mailbox {source.name}. {source.trouble} I go on trying, and will catch up. "
        "To give it a new password, add it again under the same name."
    )


async def add(home: Home, name: str, folder: Folder, days_back: int = 0) -> Source:
    """Stores it only if it can be opened. The same folder again, as with a new password, keeps its place."""
    if not 0 <= days_back <= mailboxes.MOST_DAYS_BACK:
        raise BadInput(f"Strix can look back up to {mailboxes.MOST_DAYS_BACK} days.")
    known = await asyncio.to_thread(mailboxes.find, home, name)
    async with _connected(folder) as server:
        cursor, old = _caught_up(server, clock.now()), []
        if days_back:
            cursor = _looking_back(server, clock.now() - days_back * DAY) | {MORE: "yes"}
        elif known and known.address == folder.address and known.known:
            cursor = known.known
        else:
            old = await asyncio.to_thread(_recent_digests, server)
    async with polling.alone(home, known.id if known else 0):
        return await asyncio.to_thread(mailboxes.add, home, name, folder, cursor, old)


async def sync(home: Home, number: int) -> Source:
    """Polls until it has reached the newest mail."""
    while True:
        source = await polling.poll(home, number)
        if source.trouble or MORE not in source.known:
            return source


@asynccontextmanager
async def _connected(folder: Folder) -> AsyncIterator[Connection]:
    server = await asyncio.to_thread(Connection, folder)
    try:
        yield server
    finally:
        await asyncio.to_thread(server.close)


def _caught_up(server: Connection, at: float) -> Cursor:
    return {"validity": server.validity, "next": str(server.next_uid), "caught_up": f"{at:.0f}"}


def _looking_back(server: Connection, since: float, sent_since: float = 0) -> Cursor:
    dates = {"caught_up": f"{since:.0f}", "since": f"{since:.0f}", "sent_since": f"{sent_since:.0f}"}
    return {"validity": server.validity, "next": "1", "older": str(server.next_uid)} | dates


def _new_uids(server: Connection, cursor: Cursor) -> list[int]:
    first, older = int(cursor["next"]), int(cursor.get("older", 0))
    dates = (float(cursor.get(name, 0)) for name in ("since", "sent_since"))
    return server.uids(first, older - 1, *dates) + server.uids(max(first, older), server.next_uid - 1)


def _is_new(home: Home, envelope: Envelope, cursor: Cursor) -> bool:
    """Mail from before set-up is read if the person looks back or moves it in, but not for being renumbered."""
    is_renumbered = envelope.uid < int(cursor.get("older", 0)) and cursor["sent_since"] != "0"
    was_there = is_renumbered and mails.is_seen(home, f"{OLD}{envelope.digest}")
    return not (was_there or mails.is_seen(home, envelope.digest))


def _recent_digests(server: Connection) -> list[str]:
    uids = server.uids(max(1, server.next_uid - NOTED_AT_FIRST), server.next_uid - 1)
    return [f"{OLD}{envelope.digest}" for envelope in server.envelopes(uids)]


async def _read_wanted(home: Home, source: Source, server: Connection) -> None:
    """Bulk mail that was passed over, and whose sender the person has since asked for."""
    for mail in await asyncio.to_thread(mails.having, home, "wanted"):
        if mail.mailbox == source.id:
            uids = [mail.uid] if mail.validity == server.validity else []
            for envelope in await asyncio.to_thread(server.envelopes, uids):
                await _read(home, source, server, envelope, partial(mails.remove, home, mail))
            await asyncio.to_thread(mails.remove, home, mail)


async def _read(
    home: Home, source: Source, server: Connection, envelope: Envelope, claim: Callable[[], bool]
) -> None:
    """`claim` runs in the transaction that stores the mail, and is false if another poll was first."""
    wanted, zone = await asyncio.to_thread(lambda: (mails.wanted_senders(home), home.zone().key))
    parsed, why = None, f"It is larger than {LARGEST_MB} MB, which is the limit."
    if envelope.size <= LARGEST_MB * 2**20:
        data, why = await asyncio.to_thread(server.message, envelope.uid), "The server did not hand it over."
        try:
            parsed = await intake.parse(home, data, wanted, zone) if data else None
        except StrixError:
            why = "It is damaged, or too complex to read."
    if parsed is None:  # its headers alone name it
        parsed = await intake.parse(home, envelope.headers, wanted, zone) | {"text": "", "note": why}
    where = {"mailbox": source.id, "validity": server.validity, "uid": envelope.uid}
    await asyncio.to_thread(_store, home, where, parsed, claim)


def _store(home: Home, where: dict[str, Any], parsed: intake.Parsed, claim: Callable[[], bool]) -> None:
    with home.ledger.transaction():
        store.get(home, where["mailbox"])  # raises if it was removed meanwhile
        if claim():
            intake.store(home, where, parsed)
