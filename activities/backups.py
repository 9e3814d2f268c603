"""The daily backup's step. It works in a process of its own, so that no reminder waits for it."""

import asyncio
import os
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from temporalio import activity

from activities import durable, runtime
from core.launching import BACK_UP
from core.payloads import RunInput
from state.home import Home
from state.transfer import daily


@activity.defn
async def make_backup(given: RunInput) -> str:
    home = runtime.home()
    return await durable.carry(home, given.run, "the backup", lambda: _make(home, given.run))


async def _make(home: Home, run: str) -> str:
    environment = {**os.environ, **home.settings.environ, "STRIX_HOME": str(home.root)}
    child = await asyncio.create_subprocess_exec(
        *BACK_UP, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env=environment
    )
    try:
        path, errors = (output.decode(errors="replace").strip() for output in await child.communicate())
    finally:
        with suppress(ProcessLookupError):
            child.kill()
    if child.returncode:
        cause = home.settings.redact(
            errors.rpartition("\n")[2] or f"It ended with status {child.returncode}."
        )
        await asyncio.to_thread(daily.failed, home, run, cause)
        raise durable.failure(cause)
    await asyncio.to_thread(daily.succeeded, home, run, path)
    return f"Wrote and checked {path}."
