"""Push as a channel. It is never the main one: it carries copies of the reminders that go out elsewhere."""

import sqlite3
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from bot.push import report, scope, store
from bot.push.topic import Topic
from core import clock
from core.errors import BadInput, Unreachable
from core.messages import Post
from state.home import Home
from state.ledger import storage
from state.messaging import channels

if TYPE_CHECKING:
    from asyncio import Lock

    from bot.push.ntfy import Ntfy

TOO_LATE_SECONDS = 5  # to withdraw a copy in, so it counts as rung this long before its time


class Push(channels.Channel):
    name, title = "push", "ntfy"

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._client: Ntfy | None = None

    @cached_property
    def _turn(self) -> "Lock":
        """A live ring and its standby copy share a sequence id."""
        from asyncio import Lock

        return Lock()

    def address(self) -> str | None:
        return self.name if self.home.settings.ntfy_url else None

    def routes(self) -> list[channels.Route]:
        return [channels.Route(self.name, self.title, scope.pushed(self.home) == "important")]

    def reminders_changed(self) -> None:
        self.home.ledger.wake("Standby")

    def clock_went_back(self) -> None:
        """Copies that seemed to have rung are still to come, and are parked again."""
        for copy in store.parked(self.home):
            if copy.rings_at > clock.now():
                store.note_unsure(self.home, copy.sequence)
        store.set_audit_at(self.home, 0)
        self.reminders_changed()

    def rang(self, reminder: int, at: float) -> float | None:
        copy = store.parked_for(self.home, reminder, at)
        margin = min(TOO_LATE_SECONDS, self.home.settings.standby_seconds / 4)
        if not (copy and copy.has_rung(clock.now() + margin)):
            return None
        with self.home.ledger.transaction():
            store.put_parked(self.home, replace(copy, status="rung"))
            store.set_audit_at(self.home, 0)  # to make sure that it did
        return copy.rings_at

    def problem(self) -> str | None:
        return store.trouble(self.home) or store.cover(self.home).trouble or None

    def is_down(self) -> bool:
        return bool(store.trouble(self.home))

    def status(self) -> str:
        return report.standby(self.home)

    async def examine(self) -> str | None:
        if not self.address():
            return None
        from bot.push import checks

        found = await checks.examine(self.home.settings, send=False)
        with suppress(sqlite3.Error):  # a broken ledger is another check's to report
            if not storage.check_ledger(self.home.run):
                found += f" {await channels.in_thread(self.status)}"
        return found

    async def deliver(self, post: Post) -> list[str]:
        from bot.push import sending

        async with self._turn:
            try:
                await sending.deliver(self.home, self._ntfy(), post)
            finally:  # it may have been answered, or its snooze parked, while this was under way
                await channels.in_thread(self.reminders_changed)
        return []

    async def started(self, post_id: str) -> bool:
        from bot.push import sending

        async with self._turn:
            return bool(await sending.landed_parts(self.home, self._ntfy(), post_id))

    async def update(self, post: Post, remote_ids: list[str]) -> None:
        """A notification cannot change without a sound, so it is taken away. Standby does that for reminders."""
        for row in await channels.in_thread(store.shown, self.home, post.id):
            if row.token and not (row.reminder or row.cleared or any(card.buttons for card in post.cards)):
                await self._ntfy().delete(row.sequence)
                await channels.in_thread(store.note_deleted, self.home, row.sequence)

    async def stand_by(self) -> float | None:
        """Brings the server in step with the ledger. Returns when to do that again."""
        from bot.push.standby import Pass

        try:
            client = self._ntfy()
        except Unreachable as error:  # the listener wakes Standby when the setting is corrected
            return await channels.in_thread(store.put_cover, self.home, store.Cover(trouble=str(error)))
        await channels.in_thread(scope.ask_once, self.home)
        return await Pass(self.home, client, self._turn).run()

    async def listen(self) -> None:
        from bot.push.replies import Listener

        await Listener(self.home).run()

    async def alert(self, text: str) -> bool:
        from bot.push.ntfy import Notification

        await self._ntfy().publish(Notification(text, priority=4))
        return True

    def _ntfy(self) -> "Ntfy":
        from bot.push.ntfy import Ntfy

        try:
            topic = Topic.of(self.home.settings)
        except BadInput as error:  # messages wait for the setting to be corrected
            raise Unreachable(str(error)) from None
        if not self._client or self._client.topic != topic:
            self._client = Ntfy(topic)
        return self._client
