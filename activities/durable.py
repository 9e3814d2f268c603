"""Carries one step of a run through whatever happens to Temporal meanwhile.

When the server dies or a heartbeat is lost, Temporal cancels the activity and starts it again. The work
itself is a task that outlives the attempt, and the next attempt joins it, so a model call is not paid for
twice and a command is not cut short.
"""

import asyncio
import logging
import sqlite3
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from datetime import timedelta
from typing import Any, TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from core.errors import StrixError
from state.home import Home
from state.runs import runs, transcripts

T = TypeVar("T")
DEATHS = 3
BUG_TRIES = 3  # or one bad turn would hold its lane for ever
STOP_POLL_SECONDS = 0.2

_in_flight: dict[tuple[str, str], asyncio.Task[Any]] = {}
_bugs: Counter[tuple[str, str]] = Counter()

log = logging.getLogger(__name__)

# For every activity that is not async. The SDK would cancel one by raising an error at any point in its thread,
# which can leave a transaction open, and the ledger locked, for good. These are short, so they run to their end.
threaded_activity = activity.defn(no_thread_cancel_exception=True)


def failure(cause: str, kind: str = "Failed") -> ApplicationError:
    """Ends the run."""
    return ApplicationError(cause, type=kind, non_retryable=True)


def waiting(why: str, seconds: float) -> ApplicationError:
    """Has Temporal try the step again later. The UI shows `why`, and the history does not grow."""
    delay = timedelta(seconds=seconds)
    return ApplicationError(
        why, type="Waiting", next_retry_delay=delay, category=ApplicationErrorCategory.BENIGN
    )


async def beating(work: Awaitable[T]) -> T:
    """Awaits `work` with heartbeats. Cancelling this leaves the work running."""
    task = asyncio.ensure_future(work)
    while not (await asyncio.wait([task], timeout=0.5))[0]:
        if not activity.info().is_local:  # those have no heartbeat, and the SDK would log a warning
            activity.heartbeat()
    return task.result()


async def join(owner: str, name: str, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Starts `work`, or waits for it if an earlier attempt already has."""
    key = (owner, name)
    if key not in _in_flight:
        _in_flight[key] = asyncio.create_task(work())
        _in_flight[key].add_done_callback(lambda task: _land(key, task))
    return await beating(_in_flight[key])


def _land(key: tuple[str, str], task: asyncio.Task[Any]) -> None:
    del _in_flight[key]
    if not task.cancelled():
        task.exception()  # nobody may be left to read it


async def carry(home: Home, run: str, name: str, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """`join` for a step of a turn: it ends when the turn is stopped, or has killed its worker too often."""
    await asyncio.to_thread(_adopt, home, run, activity.info().workflow_run_id)
    return await join(run, name, lambda: _watched(home, run, name, work))


async def ground(home: Home) -> None:
    """Ends the home's work in flight, as a clean stop and not as deaths."""
    tasks = [task for (owner, _), task in _in_flight.items() if owner.startswith(home.id)]
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def _adopt(home: Home, run: str, attempt: str | None) -> None:
    """Notes which Temporal run works on it. A new one on a failed run means a reset in the UI."""
    stored = runs.get(home, run)
    if stored.attempt != attempt:
        with home.ledger.unsynced(), home.ledger.transaction():
            if stored.status == "failed":
                runs.reopen(home, run)
            runs.set_attempt(home, run, attempt)


async def _watched(home: Home, run: str, name: str, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    if await asyncio.to_thread(_enter, home, run, name) >= DEATHS:
        raise failure(f"The worker died {DEATHS} times in a row in one step ({name}).")
    task = asyncio.create_task(work())
    try:
        while not (await asyncio.wait([task], timeout=STOP_POLL_SECONDS))[0]:
            await asyncio.to_thread(_refuse_if_stopped, home, run)
        return task.result()
    except (ApplicationError, StrixError, sqlite3.OperationalError):
        raise  # decided already, or a full or busy disk, which is waited out
    except Exception as error:
        _bugs[run, name] += 1
        if _bugs[run, name] < BUG_TRIES:
            raise
        del _bugs[run, name]
        log.exception("%s failed in %s.", run, name)
        raise failure(f"Strix hit an error of its own in {name}: {type(error).__name__}: {error}") from error
    finally:
        if task.cancel():
            await asyncio.wait([task])
        await asyncio.to_thread(transcripts.leave, home, run, name)


def _enter(home: Home, run: str, name: str) -> int:
    _refuse_if_stopped(home, run)
    return transcripts.enter(home, run, name)


def _refuse_if_stopped(home: Home, run: str) -> None:
    if runs.is_stopped(home, run):
        raise failure("Stopped by the owner.", "Stopped")
