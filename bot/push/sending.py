"""Puts posts on the phone: a notification for each reminder, since one has room for three buttons.

ntfy has no nonce. So each is noted before it is sent, and one whose outcome is unknown is looked for on
the server before it is sent again.
"""

import asyncio
from dataclasses import dataclass, replace

from bot import alerts
from bot.push import copies, limits, presses, store, wording
from bot.push.ntfy import Message, Notification, Ntfy
from core import clock
from core.errors import Undeliverable
from core.messages import Button, Post
from state.home import Home
from state.messaging.items import Item
from state.reminders import occurrences, reminders

MOST_NOTIFICATIONS = 8  # for one post; the rest share one, with no buttons


@dataclass(frozen=True)
class Part:
    notification: Notification
    buttons: list[Button]
    item: Item
    reminder: int | None = None
    due: float = 0


async def deliver(home: Home, client: Ntfy, post: Post) -> None:
    parts = await asyncio.to_thread(_plan, home, post)
    if parts and all(part.item.kind == "nudge" for part in parts):
        parked = await asyncio.to_thread(store.parked, home)
        if not limits.may_nudge(await client.quota(), len(parked)):
            raise Undeliverable("The push server's limit for today is near, so it is kept for first rings.")
    landed = await landed_parts(home, client, post.id)
    for part in parts:
        if part.notification.sequence not in landed and not await _copy_has_rung(home, client, part):
            await client.publish(await asyncio.to_thread(_note_attempt, home, client, post, part))
            await asyncio.to_thread(store.note_landed, home, post.id, part.notification.sequence)


async def landed_parts(home: Home, client: Ntfy, post: str) -> set[str]:
    """Their sequence ids. Raises if that is in doubt and the server cannot be asked."""
    attempts = await asyncio.to_thread(store.shown, home, post)
    cached = await client.cached() if not all(attempt.landed for attempt in attempts) else []
    found = {a.sequence for a in attempts if not a.landed and any(_is_of(a, m) for m in cached)}
    for sequence in found:
        await asyncio.to_thread(store.note_landed, home, post, sequence)
    return found | {attempt.sequence for attempt in attempts if attempt.landed}


def _is_of(attempt: store.Shown, message: Message) -> bool:
    return attempt.token in message.tokens if attempt.token else attempt.sequence == message.sequence


async def _copy_has_rung(home: Home, client: Ntfy, part: Part) -> bool:
    """As when this machine was offline: the ring waited here while the server rang its standby copy."""
    copy = await asyncio.to_thread(store.parked_for, home, part.reminder or 0, part.item.due)
    if not (copy and copy.rings_at <= clock.now()) or part.item.kind == "nudge":
        return False
    if rang := any(message.id == copy.message for message in await client.cached()):
        await asyncio.to_thread(store.put_parked, home, replace(copy, status="rung"))
    return rang


def _note_attempt(home: Home, client: Ntfy, post: Post, part: Part) -> Notification:
    with home.ledger.transaction():
        ready = presses.with_buttons(home, part.notification, part.buttons, lasting=bool(part.reminder))
        token, topic = ready.actions[0].token if ready.actions else "", client.topic.fingerprint
        attempt = store.Shown(post.id, ready.sequence, topic, part.reminder, part.due, token, clock.now())
        store.note_attempt(home, attempt)
    return ready


def _plan(home: Home, post: Post) -> list[Part]:
    return [_part(home, alert) for alert in alerts.of_post(home, post, MOST_NOTIFICATIONS)]


def _part(home: Home, alert: alerts.Alert) -> Part:
    item, loud = alert.item, wording.URGENT if alert.item.important else wording.HIGH
    bare = wording.notification(
        home.settings, "", alert.text, loud if alert.sounds else wording.QUIET, alert.page
    )
    if not (item.occurrence and alert.subject):  # a session's timer, or what several things share
        thread = alert.subject if alert.subject.isalnum() else f"i{item.id}"
        return Part(replace(bare, sequence=f"{home.id}-{thread}_{item.id}"), list(alert.buttons), item)
    occurrence = occurrences.get(home, item.occurrence)
    reminder, due = reminders.get(home, occurrence.reminder), occurrence.due
    if item.kind == "nudge":
        name = f"{wording.thread(home, reminder.id, due)}_n{item.id}"
    else:
        name = wording.sequence(home, reminder.id, due, item.due)
    buttons = copies.buttons(home, reminder, due, occurrence.name, clock.now())
    return Part(replace(bare, sequence=name), buttons, item, reminder.id, due)
