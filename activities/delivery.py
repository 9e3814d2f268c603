"""The deliver activity: puts one channel's posts on it in order, or releases what was held."""

import asyncio
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from temporalio import activity

from activities import durable, loops, runtime
from core import clock, tracing
from core.clock import dated
from core.errors import StrixError, Undeliverable, Unreachable
from core.messages import Post
from core.payloads import NextWake, Subject
from state.home import Home
from state.messaging import channels, deliveries, items, posts
from state.messaging.deliveries import Delivery
from state.messaging.outbox import is_overdue

LONGEST_PAUSE = 20.0
FALL_OVER_SECONDS = 30  # after which other channels may take what is stuck
BUG_TRIES = 3

log = logging.getLogger(__name__)
_listeners: dict[tuple[str, str], asyncio.Event] = {}


def _with_work(home: Home) -> set[str]:
    waiting = {channels.name_of(post.channel) for post in deliveries.sending(home) + deliveries.stale(home)}
    return waiting | ({""} if items.pending(home) else set())


loops.declare(
    loops.Loop(
        "Outbox",
        unfinished=_with_work,
        stalled=_with_work,
        overdue=lambda home, cutoff: [""] if is_overdue(home, cutoff) else [],
    )
)


@activity.defn
async def deliver(outbox: Subject) -> NextWake:
    home, name = runtime.home(), outbox.key
    if not name:
        return await durable.beating(asyncio.to_thread(_release, home))
    return await durable.join(home.id, f"deliver {name}", lambda: _deliver(home, name))


async def prepare(home: Home) -> None:
    for channel in await asyncio.to_thread(channels.configured, home):
        await channel.prepare()


async def close(home: Home) -> None:
    for channel in channels.every(home):
        await channel.close()


@contextmanager
def outcome_of(home: Home, key: str) -> Iterator[asyncio.Event]:
    """An event that is set once the item with this key has been tried. Enter this before the item is stored."""
    _listeners[home.id, key] = event = asyncio.Event()
    try:
        yield event
    finally:
        _listeners.pop((home.id, key), None)


def _release(home: Home) -> NextWake:
    at = posts.compose(home, wake=False)
    return NextWake(
        details=f"Holding messages until {dated(at, home.zone())}." if at else "Nothing is held.", at=at
    )


async def _deliver(home: Home, name: str) -> NextWake:
    blocked: dict[str, str] = {}  # by address: a place that is down must not hold up another
    await _reconsider_all(home, name, blocked)
    while work := await asyncio.to_thread(_next_work, home, name, blocked):
        await _attempt(home, work, blocked)
    if not blocked:
        return NextWake(details="Nothing is waiting.")
    now = clock.now()
    stuck_since = await asyncio.to_thread(_offer_stuck, home, name)
    retry = now + min(LONGEST_PAUSE, max(1.0, (now - (stuck_since or now - 80)) / 8))
    return NextWake(
        details=f"Waiting for {channels.of(home, name).title}: {next(iter(blocked.values()))}", at=retry
    )


def _next_work(home: Home, name: str, blocked: dict[str, str]) -> Delivery | None:
    """New posts go before changes to old ones."""
    work = deliveries.sending(home, name) + deliveries.stale(home, name)
    return next((delivery for delivery in work if delivery.channel not in blocked), None)


def _offer_stuck(home: Home, name: str) -> float | None:
    """Returns since when the oldest post has been stuck."""
    ages = {d.id: min(item.due for item in items.of_post(home, d.id)) for d in deliveries.sending(home, name)}
    for post, since in ages.items():
        if clock.now() - since >= FALL_OVER_SECONDS:
            posts.fall_over(home, post)
    return min(ages.values(), default=None)


async def _reconsider_all(home: Home, name: str, blocked: dict[str, str]) -> None:
    """Posts that have waited are worded afresh, so that an outage ends in one digest, labelled late."""
    outdated = await asyncio.to_thread(_outdated, home, name)
    for post in outdated:
        with suppress(Undeliverable):  # the attempt says so
            try:
                if post.channel not in blocked and not await channels.of(home, name).started(post.id):
                    await asyncio.to_thread(deliveries.dissolve, home, post)
            except Unreachable as error:
                blocked[post.channel] = home.settings.redact(str(error))
            except (StrixError, sqlite3.Error):
                raise
            except Exception:
                log.exception("Could not tell whether a post had landed.")
    if outdated and await asyncio.to_thread(posts.compose, home):
        await asyncio.to_thread(home.ledger.wake, "Outbox")


def _outdated(home: Home, name: str) -> list[Post]:
    found = []
    for delivery in deliveries.sending(home, name):
        with suppress(ValueError, KeyError, TypeError):  # a damaged one fails in its own attempt
            found += [
                p for p in [deliveries.load(home, delivery.id)] if p and deliveries.is_outdated(home, p)
            ]
    return found


async def _attempt(home: Home, work: Delivery, blocked: dict[str, str]) -> None:
    held = await asyncio.to_thread(items.of_post, home, work.id)
    try:
        await _put(home, work, held[0].trace if held else None)
    except Unreachable as error:
        blocked[work.channel] = home.settings.redact(str(error))
        await asyncio.to_thread(deliveries.note_unreachable, home, work.id, blocked[work.channel])
        return
    except Undeliverable as error:
        await asyncio.to_thread(_give_up, home, work, str(error))
    except (StrixError, sqlite3.OperationalError):
        raise  # a full or busy disk, which is waited out
    except Exception as error:
        log.exception("The post %s could not be delivered.", work.id)
        if await asyncio.to_thread(deliveries.count_try, home, work.id) < BUG_TRIES:
            return
        await asyncio.to_thread(
            _give_up, home, work, f"Strix hit an error of its own: {type(error).__name__}: {error}"
        )
    for item in held:
        if event := _listeners.get((home.id, item.key)):
            event.set()


async def _put(home: Home, work: Delivery, trace: str | None) -> None:
    channel, post = channels.of(home, work.channel), await asyncio.to_thread(deliveries.load, home, work.id)
    assert post is not None
    if work.status == "sent":
        await channel.update(post, await asyncio.to_thread(deliveries.remote_ids, home, post.id))
        return await asyncio.to_thread(deliveries.mark_fresh, home, work)
    if not channel.address():
        raise Undeliverable(f"{channel.title} is no longer set up.")
    with tracing.span("deliver", trace, **{"strix.channel": post.channel}):
        remote_ids = await channel.deliver(post)
    return await asyncio.to_thread(deliveries.mark_sent, home, post, remote_ids)


def _give_up(home: Home, work: Delivery, cause: str) -> None:
    if work.status == "sent":  # only a change to it cannot be shown, as when it was deleted
        return deliveries.mark_fresh(home, work)
    try:
        post = deliveries.load(home, work.id)
    except (ValueError, KeyError, TypeError):
        post = None
    words = "\n".join(item.text for item in items.of_post(home, work.id))
    deliveries.mark_undelivered(
        home, post or Post(work.id, work.channel, words, 0), home.settings.redact(cause)
    )
    return posts.fall_over(home, work.id)
