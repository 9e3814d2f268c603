"""Asks /health all through the drill, to see whether Strix called itself healthy while a reminder was late."""

import asyncio
import time

from drill.stage import Stage

PAUSE_SECONDS = 0.25


class Witness:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.healthy: list[tuple[float, float]] = []  # from one answer of 200 to the next answer of any kind

    async def watch(self) -> None:
        since: float | None = None
        while True:
            asked, well = time.time(), await self.stage.is_healthy()
            if since is not None:
                self.healthy.append((since, asked))
            since = asked if well else None
            await asyncio.sleep(PAUSE_SECONDS)
