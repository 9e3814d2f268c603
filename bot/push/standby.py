"""Makes the push server hold what the ledger calls for: a copy of each coming ring, parked a little after it.

A pass first takes back what is no longer called for, and then parks what is missing. A row is marked unsure
before each request and every request can be repeated, so a kill at any point is put right by the next pass.
"""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from bot.push import checks, copies, limits, presses, store, wording
from bot.push.copies import Copy
from bot.push.ntfy import SHORTEST_DELAY, Notification, Ntfy, Quota, TooFar
from bot.push.store import Cover, Parked
from core import clock
from core.errors import Undeliverable, Unreachable
from core.messages import Button
from state.home import Home

T = TypeVar("T")

AUDIT_SECONDS = 3600
IMPORTANT_LAST_SECONDS = 2  # on an iPhone, only the buttons of the last notification work
_FULL = "the push server's limit of messages for today leaves no room for more"
_FAR = "the push server parks nothing further ahead"
_PACED = "more are being parked, slowly enough for the push server"


class Pass:
    def __init__(self, home: Home, client: Ntfy, lock: asyncio.Lock) -> None:
        self.home, self.client, self.lock = home, client, lock  # the lock keeps it apart from a live ring
        self.topic = client.topic.fingerprint
        self.cover, self.again_at = Cover(), 0.0

    async def run(self) -> float:
        """Returns when the next pass is due, unless a reminder changes first."""
        self.cover = await self._ledger(store.cover)
        if 0 < self.cover.again_at <= clock.now():  # or the sweep would wake it each second while it works
            await self._ledger(store.put_cover, replace(self.cover, again_at=0))
        try:
            await self._audit()
            async with self.lock:
                wanted = await self._ledger(copies.wanted)
                for sequence in await self._ledger(copies.outdated, wanted):
                    await self._delete(sequence)
            await self._park_missing(wanted)
            await self._renew_down()
            self.cover = replace(self.cover, trouble="")
        except (Unreachable, Undeliverable) as error:
            wait = AUDIT_SECONDS if isinstance(error, Undeliverable) else 15 if self.cover.trouble else 2
            self.cover, self.again_at = replace(self.cover, trouble=str(error)), clock.now() + wait
        await self._ledger(store.put_cover, replace(self.cover, again_at=self.again_at))
        return self.again_at

    async def _ledger(self, function: Callable[..., T], *arguments: object) -> T:
        return await asyncio.to_thread(function, self.home, *arguments)

    async def _audit(self) -> None:
        """Finds copies that the server has lost, and asks again how far ahead it parks."""
        self.again_at = await self._ledger(store.audit_at)
        if self.again_at > clock.now() and self.cover.topic == self.topic and not self.cover.trouble:
            return
        await self._audit_by(clock.now() + AUDIT_SECONDS)  # first, so that one asked for meanwhile stands
        await self._ledger(store.prune, self.topic)
        if self.cover.topic != self.topic and not await checks.can_withdraw(self.client):
            raise Undeliverable(checks.TOO_OLD)
        async with self.lock:
            held = {message.id for message in await self.client.cached(parked=True)}
            for row in await self._ledger(store.parked):
                if row.status != "unsure" and row.message not in held and row.expires > clock.now():
                    await self._replace_lost(row)
        self.cover = replace(self.cover, topic=self.topic, too_far=None)

    async def _audit_by(self, instant: float) -> None:
        self.again_at = instant
        await self._ledger(store.set_audit_at, instant)

    async def _replace_lost(self, row: Parked) -> None:
        """Nothing else will ring one that Strix has already counted as rung, so it goes out now."""
        if row.status == "rung" and (copy := await self._ledger(copies.unanswered, row)):
            ready = await self._ledger(presses.with_buttons, copy.notification, copy.buttons, True)
            sent = await self.client.publish(ready)
            await self._ledger(store.put_parked, replace(row, message=sent.id, expires=sent.expires))
        else:
            await self._ledger(store.note_unsure, row.sequence)

    async def _delete(self, sequence: str) -> None:
        await self._ledger(store.note_unsure, sequence)
        await self.client.delete(sequence)
        await self._ledger(store.note_deleted, sequence)

    async def _park_missing(self, wanted: list[Copy]) -> None:
        """When a limit binds, important reminders go first, and every reminder's next ring before any second."""
        now, parked = clock.now(), {row.sequence: row for row in await self._ledger(store.parked)}
        missing = [c for c in wanted if c.ring.at > now and not self._holds(parked.get(c.sequence), c)]
        quota, added = await self.client.quota() if missing else Quota(0, 0), 0
        pace = limits.PACE_COUNT - sum(now - row.parked_at < limits.PACE_SECONDS for row in parked.values())
        gaps = [
            (wanted[-1].ring.at if len(wanted) >= limits.MOST_RINGS else now + limits.FURTHEST_SECONDS, "")
        ]
        for copy in sorted(missing, key=lambda copy: (not copy.ring.important, copy.rank)):
            room = limits.room_to_park(quota, len(parked), copy.ring.important) - added
            if limit := _limit_on(copy, room, pace - added) or await self._park_copy(copy):
                gaps.append((copy.ring.at, limit))
            else:
                added += 1
            if limit == _PACED:
                self.again_at = min(self.again_at, now + limits.PACE_SECONDS)
        until, limit = min(gaps) if self.home.settings.standby != "off" else (None, "")
        self.cover = replace(self.cover, until=until, limit=limit)

    def _holds(self, row: Parked | None, copy: Copy) -> bool:
        return bool(row and row.status != "unsure" and row.content == self._content(copy))

    def _content(self, copy: Copy) -> str:
        said = (copy.notification, copy.buttons, copy.ring.at, self.home.settings.standby_seconds)
        return hashlib.sha256(repr(said).encode()).hexdigest()[:16]

    async def _park_copy(self, copy: Copy) -> str:
        """The limit that kept it from being parked, if one did."""
        ring, grace = copy.ring, self.home.settings.standby_seconds
        grace += IMPORTANT_LAST_SECONDS if ring.important else 0
        about = (ring.reminder, ring.due, ring.at, ring.at + grace, self._content(copy))
        async with self.lock:
            if ring.at <= clock.now():  # Strix may have rung it while this pass was under way
                return ""
            row = Parked(copy.sequence, self.topic, *about, "unsure", clock.now())
            return "" if await self._park(row, copy.notification, copy.buttons) else _FAR

    async def _park(self, row: Parked, bare: Notification, buttons: list[Button]) -> bool:
        """False if that is further ahead than the server allows."""
        delay = max(SHORTEST_DELAY, row.rings_at - clock.now())
        if self.cover.too_far and delay > 0.99 * self.cover.too_far:
            return False
        replaces = any(old.sequence == row.sequence for old in await self._ledger(store.parked))
        await self._ledger(store.put_parked, row)
        ready = await self._ledger(presses.with_buttons, bare, buttons, True)
        try:
            sent = await self.client.publish(ready, delay)
        except TooFar:
            await (self._delete(row.sequence) if replaces else self._ledger(store.note_deleted, row.sequence))
            self.cover = replace(self.cover, too_far=delay)
            await self._audit_by(min(self.again_at, clock.now() + max(SHORTEST_DELAY, delay / 4)))
            return False
        known = {"rings_at": clock.now() + delay, "message": sent.id, "expires": sent.expires}
        await self._ledger(store.put_parked, replace(row, status="parked", **known))
        return True

    async def _renew_down(self) -> None:
        """The message that says that Strix is down is put off for as long as Strix gets this far."""
        now, wait = clock.now(), self.home.settings.down_hours * 3600
        row = next((row for row in await self._ledger(store.parked) if row.reminder is None), None)
        if row and (not wait or row.has_rung(now)):
            await self._delete(row.sequence)
        if not wait:
            return
        renewal = min(AUDIT_SECONDS, wait / 2)
        if not (
            row and row.status == "parked" and row.content == str(wait) and now < row.parked_at + renewal
        ):
            bare = await self._ledger(wording.down, now, now + wait, self.cover.until)
            row = Parked(bare.sequence, self.topic, None, now, now, now + wait, str(wait), "unsure", now)
            await self._park(row, bare, [])
        self.again_at = min(self.again_at, row.parked_at + renewal)


def _limit_on(copy: Copy, room: int, pace: int) -> str:
    if copy.rank >= limits.RINGS_EACH:
        return f"only {limits.RINGS_EACH} rings of r{copy.ring.reminder} are parked at a time"
    if room <= 0:
        return _FULL
    may_overdraw = copy.ring.important and copy.rank == 0
    return _PACED if pace <= (-limits.PACE_COUNT if may_overdraw else 0) else ""
