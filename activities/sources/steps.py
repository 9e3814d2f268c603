"""The activity of the Poll workflow. It takes a number and returns a cause, so a history holds no address."""

import asyncio

from temporalio import activity

from activities import durable, runtime
from activities.loops import Loop, Recurring, declare
from activities.sources import polling
from core import clock
from core.payloads import Subject
from state.home import Home
from state.sources import store
from state.watches import reports

AT_ONCE = 2  # each may start a child process, and all are due together after an outage

_turns: dict[tuple[asyncio.AbstractEventLoop, str], asyncio.Semaphore] = {}


@activity.defn
async def poll_source(subject: Subject) -> str:
    return await _joined(subject, scheduled=False)


@activity.defn
async def poll_source_if_due(subject: Subject) -> str:
    return await _joined(subject, scheduled=True)


async def _joined(subject: Subject, *, scheduled: bool) -> str:
    home = runtime.home()
    name = f"poll {subject.key} {scheduled}"
    return await durable.join(
        home.workflow_id("Poll"), name, lambda: _poll(home, int(subject.key), scheduled)
    )


async def _poll(home: Home, number: int, scheduled: bool) -> str:
    try:
        kind = (await asyncio.to_thread(store.get, home, number)).kind
        async with _turns.setdefault((asyncio.get_running_loop(), kind), asyncio.Semaphore(AT_ONCE)):
            source = await polling.poll(home, number, scheduled=scheduled)
    except store.Gone:
        return "It has been removed."
    return source.trouble or "Read."


def _intervals(home: Home) -> dict[str, float]:
    return {str(source.id): source.interval(home) for source in store.listing(home)}


def _behind(home: Home) -> list[str]:
    """Asked at each start: a calendar may have changed meanwhile, and a new Schedule forgets a missed look."""
    now = clock.now()
    rested = (source for source in store.listing(home) if source.retry_at <= now)
    return [
        str(s.id)
        for s in rested
        if s.kind == "calendar" or now - (s.checked_at or 0) > s.interval(home) * 1.5
    ]


def _title(home: Home, key: str) -> str:
    source = store.get(home, int(key))
    return f"Read the {source.kind} {source.name}"


declare(Recurring("Poll", _intervals, "Read source"))
declare(Loop("Poll", _behind, stalled=lambda home: map(str, reports.unsettled(home)), title=_title))
