"""What the worker and the bot have in common as processes: one of each, logs, a pulse, a clean stop."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from state.home import Home
from state.host import locks, pulse
from workers import logs, telemetry

THREADS = 64  # made only when needed; calls that wait for the ledger's lock must not use them all up


def run_part(home: Home, part: str, serve: Callable[[Home], Awaitable[None]]) -> None:
    locks.take(home.run, part)
    logs.to_stderr(lambda: home.settings.secrets, home.run)
    telemetry.start(home, part)
    try:
        asyncio.run(_until_signalled(home, part, serve))
    finally:
        telemetry.stop()


async def _until_signalled(home: Home, part: str, serve: Callable[[Home], Awaitable[None]]) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS, "loop"))
    writer = pulse.writer(home.run, part)
    writer.begin(home.settings.stall_seconds)
    serving = asyncio.ensure_future(serve(home))
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
    while not (await asyncio.wait([serving], timeout=writer.interval))[0]:
        writer.mark("alive")
    if not serving.cancelled():
        serving.result()
