"""Lets the worker's chores rest until they may have something to do."""

import asyncio
from collections.abc import Awaitable

from core import clock
from state.home import Home

LONGEST_REST = 10.0


class Stirs:
    """A glance costs no query and no thread. It reads the wall clock, so it also sees that a laptop has slept."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.is_expecting = True  # something comes due within the longest rest, or is not in order
        self._listeners: list[asyncio.Event] = []
        self._stamp: int | None = None
        self._settings: object = None
        self._stirred_at = 0.0

    def listen(self) -> asyncio.Event:
        """Each stir sets it, and the listener clears it."""
        self._listeners.append(asyncio.Event())
        return self._listeners[-1]

    async def glance(self) -> None:
        """Call it every second."""
        seen, now = (self.home.ledger.stamp(), self.home.settings), clock.now()
        has_changed = seen != (self._stamp, self._settings)
        if self.is_expecting or has_changed or abs(now - self._stirred_at) >= LONGEST_REST:
            (self._stamp, self._settings), self._stirred_at = seen, now
            for listener in self._listeners:
                listener.set()

    async def overlook(self, writing: Awaitable[None]) -> None:
        """For a write that gives no chore anything to do. One that falls beside it is seen after the longest rest."""
        before = self.home.ledger.stamp()
        await writing
        if before == self._stamp:
            self._stamp = self.home.ledger.stamp()
