"""What the worker and the bot have in common as processes: one of each, logs, a pulse, a clean stop."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress

from state.home import Home
from state.host import locks
from workers import logs, telemetry


def run_part(home: Home, part: str, serve: Callable[[Home], Awaitable[None]]) -> None:
    locks.take(home.run, part)
    logs.to_stderr(lambda: home.settings.secrets)
    telemetry.start(home, part)
    try:
        asyncio.run(_until_signalled(home, part, serve))
    finally:
        telemetry.stop()


async def _until_signalled(home: Home, part: str, serve: Callable[[Home], Awaitable[None]]) -> None:
    serving = asyncio.ensure_future(serve(home))
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
    while not (await asyncio.wait([serving], timeout=2))[0]:
        with suppress(OSError):
            (home.run / f"{part}.pulse").touch()
    if not serving.cancelled():
        serving.result()
