"""One poll of one source, the same for the worker and the command line."""

import asyncio
import importlib
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Protocol, cast

from activities.sources.fetching import AskedToWait
from core import clock
from core.errors import StrixError
from core.text import one_line
from state.files.atomic import lock_file
from state.home import Home
from state.messaging import outbox
from state.sources import store
from state.sources.store import Cursor, Source

log = logging.getLogger(__name__)


class Kind(Protocol):
    """A kind of source. What it reads is outside words, and never goes through the owner's intake."""

    PATIENCE: int
    """Failures in a row before the person is told."""

    async def poll(self, home: Home, source: Source) -> Cursor:
        """Stores what is new since `source.known`. If it raises, the last good read stands."""
        ...

    def tend(self, home: Home, source: Source) -> None:
        """What must happen as time passes, whether or not the poll worked. It runs in a transaction."""
        ...

    def complaint(self, home: Home, source: Source) -> str:
        """Tells the person that it keeps failing, and what to do."""
        ...


async def poll(home: Home, number: int, *, scheduled: bool = False) -> Source:
    """Gives the source as it then stands, with any `trouble`. Only a scheduled poll keeps to the back-off."""
    async with alone(home, number):
        source = await asyncio.to_thread(store.get, home, number)
        kind = cast(Kind, importlib.import_module(f"activities.sources.kinds.{source.kind}"))
        resting = scheduled and source.retry_at > clock.now()
        outcome = None if resting else await _outcome(home, kind, source)
        return await asyncio.to_thread(_record, home, kind, source, outcome)


async def poll_all(home: Home, numbers: list[int]) -> list[Source]:
    """One after another, for someone who is waiting. What is removed meanwhile is left out."""
    found = []
    for number in numbers:
        with suppress(store.Gone):
            found.append(await poll(home, number))
    return found


@asynccontextmanager
async def alone(home: Home, number: int) -> AsyncIterator[None]:
    """Two polls at once could store an older read over a newer one."""
    folder = home.run / "polls"
    folder.mkdir(exist_ok=True)
    while True:
        with lock_file(folder / str(number % 256), wait=False) as held:
            if held:
                yield
                return
        await asyncio.sleep(0.05)


async def _outcome(home: Home, kind: Kind, source: Source) -> Cursor | StrixError:
    try:
        return await kind.poll(home, source)
    except StrixError as error:
        return error
    except Exception as error:  # or Temporal would fetch it again every few seconds, for ever
        log.exception("Polling the %s %s failed.", source.kind, source.name)
        return StrixError(f"Strix hit an error of its own ({type(error).__name__}); its log has more.")


def _record(home: Home, kind: Kind, source: Source, outcome: Cursor | StrixError | None) -> Source:
    with home.ledger.transaction():
        if isinstance(outcome, StrixError):
            wait = outcome.seconds if isinstance(outcome, AskedToWait) else 0
            store.failed(home, source, one_line(home.settings.redact(str(outcome)), 300), wait)
        elif outcome is not None:
            store.succeeded(home, source.id, outcome)
        source = store.get(home, source.id)
        _warn_once(home, kind, source)
        kind.tend(home, source)
    return source


def _warn_once(home: Home, kind: Kind, source: Source) -> None:
    """Once for each outage, and once a day for a source that comes and goes."""
    told = source.warned_at > min(source.read_at or 0, clock.now() - 86_400)
    if source.failures >= kind.PATIENCE and not told:
        outbox.notice(home, f"source/{source.id}/{source.read_at}", kind.complaint(home, source))
        store.warned(home, source.id)
