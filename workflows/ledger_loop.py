"""What the long-lived workflows share: they keep no state, and a signal or a timer only wakes them."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows import labels

EVENTS_PER_RUN = 300  # a short history is a quick replay after a restart
SHORTEST_SLEEP = 0.02


class LedgerLoop:
    def __init__(self) -> None:
        self._woken = False

    @workflow.signal
    def wake(self) -> None:
        self._woken = True

    async def keep(self, subject: Subject, advance: Callable[[], Awaitable[NextWake]]) -> str:
        """Calls `advance` whenever the ledger may have something due, until it says that all is done."""
        while True:
            self._woken = False  # before the ledger is read, so that a change during the read wakes it again
            next_wake = await advance()
            workflow.set_current_details(next_wake.details)
            if next_wake.finished and not self._woken:
                return next_wake.details
            await self.sleep(subject, next_wake)

    async def sleep(self, subject: Subject, next_wake: NextWake) -> None:
        """Until its time or a wake. The first line of the details labels the timer."""
        if workflow.info().get_current_history_length() > EVENTS_PER_RUN:
            workflow.continue_as_new(subject)
        seconds = next_wake.at and max(SHORTEST_SLEEP, next_wake.at - workflow.time())
        with suppress(TimeoutError):
            label = labels.summary(next_wake.details.partition("\n")[0]) if seconds else None
            await workflow.wait_condition(lambda: self._woken, timeout=seconds, timeout_summary=label)
