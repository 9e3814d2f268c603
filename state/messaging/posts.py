"""From the outbox to a channel: a post claims the items that may go now, and is one notification."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from itertools import groupby

from core import clock, digest, tracing
from core.messages import LOCAL, Answerable, Post
from core.policy import Attention, Hold
from core.text import one_line
from state.home import Home
from state.kinds.discovery import Hook
from state.messaging import attention, cards, channels, deliveries, items, tone
from state.messaging.items import Item

_gathering: ContextVar[bool] = ContextVar("gathering", default=False)


@Hook
def is_needless(home: Home, item: Item) -> bool:
    """Asked of each item before it is posted. A listener that says so has withdrawn it."""
    return False


@Hook
def on_held(home: Home, item: Item, why: str) -> None:
    """An item has to wait, and the reason is a new one."""


@contextmanager
def together(home: Home) -> Iterator[None]:
    """One transaction, in which all that is sent waits for the end, so that it shares a post."""
    with home.ledger.transaction():
        token = _gathering.set(True)
        try:
            yield
        finally:
            _gathering.reset(token)
        compose(home)


def compose(home: Home, *, wake: bool = True) -> float | None:
    """Posts all that policy allows now. Returns when a held item is next to be looked at."""
    if _gathering.get():
        return None
    with home.ledger.transaction():
        pending = [item for item in items.pending(home) if not any(is_needless(home, item))]
        if not pending:
            return None
        state = attention.current(home)
        holds = {
            i.id: hold
            for i in pending
            if not i.copy and (hold := state.hold(i.kind, i.important, i.insistent, i.wanted))
        }
        newly_held = [_note_hold(home, item, holds[item.id]) for item in pending if item.id in holds]
        free = [item for item in pending if item.id not in holds]
        posted = _post_all(home, free, state)
        if sum(_offer_elsewhere(home, item, stuck=False) for item in posted):
            _post_all(home, [item for item in items.pending(home) if item.copy], state)
        if wake and any(newly_held):
            home.ledger.wake("Outbox")
    waiting = [item.joins_until for item in free if item.joins_until and item not in posted]
    return min([*waiting, *(hold.until for hold in holds.values())], default=None)


def add_sent(home: Home, address: str, text: str) -> str:
    post = Post(secrets.token_hex(8), address, text, clock.now(), previews=False)
    body = json.dumps(asdict(post))
    home.ledger.insert("posts", id=post.id, channel=address, body=body, status="sent", sent_at=post.created)
    return post.id


def fall_over(home: Home, post: str) -> None:
    """The post cannot go out on its own channel, so others may take its items."""
    with home.ledger.transaction():
        unsent = [item for item in items.of_post(home, post) if item.status != "withdrawn"]
        if sum(_offer_elsewhere(home, item, stuck=True) for item in unsent):
            compose(home)


def _offer_elsewhere(home: Home, item: Item, stuck: bool) -> int:
    """Copies it to each other channel that wants it, once. Returns how many copies are new."""
    others = [
        c for c in channels.configured(home) if not item.copy and c.name != channels.name_of(item.channel)
    ]
    kept = ("kind", "text", "extras", "important", "run", "occurrence", "due", "held", "trace", "gist")
    made = 0
    for address in (address for channel in others for address in channel.copies_to(item, stuck)):
        where = {"key": f"{item.key}@{address}", "channel": address, "copy": 1}
        if copy := home.ledger.insert("outbox", **where, **{name: getattr(item, name) for name in kept}):
            cards.attach(home, copy, cards.subjects_of(home, item.id))
            made += 1
    return made


def _note_hold(home: Home, item: Item, hold: Hold) -> bool:
    if item.held == hold.why:
        return False
    home.ledger.update("outbox", item.id, held=hold.why)
    on_held(home, item, hold.why)
    return True


def _post_all(home: Home, free: list[Item], state: Attention) -> list[Item]:
    posted: list[Item] = []
    for address, theirs in groupby(free, key=lambda item: item.channel):
        size = next((c.digest_items for c in channels.every(home) if c.name == channels.name_of(address)), 1)
        for group in _grouped(list(theirs), size, state):
            _post(home, address, group, state)
            posted += group
    return posted


def _grouped(free: list[Item], size: int, state: Attention) -> list[list[Item]]:
    """What code has to say at one moment, and whatever had to wait, share a digest. Receipts join their reply."""
    together = [item for item in free if _fits_digest(item, state)]
    rest = [item for item in free if not _fits_digest(item, state)]
    groups = [[item] for item in rest if not item.joins_until]
    unclaimed: list[Item] = []
    for receipt in (item for item in rest if item.joins_until):
        next((group for group in groups if _belongs_with(receipt, group[0])), unclaimed).append(receipt)
    ringing = {f"r{item.reminder}" for item in together if item.reminder}  # "set" must not follow the ring
    if any((receipt.joins_until or 0) <= state.now or receipt.about in ringing for receipt in unclaimed):
        groups.append(unclaimed)
    groups += [together[start : start + size] for start in range(0, len(together), size)]
    return sorted(groups, key=lambda group: group[0].id)


def _belongs_with(receipt: Item, reply: Item) -> bool:
    same_thought = reply.answers if receipt.answers else reply.run == receipt.run
    return same_thought and "emoji" not in reply.options


def _fits_digest(item: Item, state: Attention) -> bool:
    if item.answers or item.options.keys() - {"previews", "approval"}:
        return False
    waited = state.now - (item.joins_until or item.due) > state.settings.late_seconds
    is_from_code = item.run is None and item.joins_until is None
    return is_from_code or bool(item.occurrence or item.held) or waited


def _post(home: Home, address: str, group: list[Item], state: Attention) -> None:
    options = {name: value for item in group for name, value in item.options.items()}
    # A preview is a request, and a web page may have chosen the address. So each item must allow them.
    options["previews"] = all(item.options.get("previews") for item in group)
    post = Post(
        id=secrets.token_hex(8),
        channel=address,
        text=_words(group, state),
        created=state.now,
        reminders=[Answerable(item.occurrence, one_line(item.text)) for item in group if item.occurrence],
        important=any(item.important for item in group),
        **options,
    )
    home.ledger.insert("posts", id=post.id, channel=address, body=json.dumps(asdict(post)))
    for item in group:
        home.ledger.update("outbox", item.id, status="claimed", post=post.id, claimed_at=state.now)
    channels.wake(home, address)
    if address == LOCAL:
        with tracing.span("deliver", group[0].trace, **{"strix.channel": address}):
            deliveries.mark_sent(home, tone.of_post(home, post), [])


def _words(group: list[Item], state: Attention) -> str:
    parts = [digest.Item(i.kind, i.text, i.due, i.reminder, bool(i.held), i.gist) for i in group]
    if not _fits_digest(group[0], state) and group[-1].joins_until:
        return digest.joined(parts)
    return digest.word(parts, state.now, state.zone, state.settings.late_seconds)
