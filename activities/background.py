"""The activities of a command that runs in the background."""

import asyncio

from temporalio import activity

from activities import durable, followup, results, runtime
from activities.durable import threaded_activity
from activities.results import log_path
from activities.sandbox import shell, store
from core.errors import StrixError
from core.payloads import RunInput
from core.text import clip
from state.home import Home
from state.runs import runs

INTERRUPTED = "Strix restarted while it ran, which ended it. It was not run again; look at what it had done."
REPORT_TAIL = 4_000


@activity.defn
async def run_command(given: RunInput) -> str:
    home = runtime.home()
    await durable.carry(home, given.run, "the command", lambda: _run_once(home, given.run))
    return ((await asyncio.to_thread(store.get, home, given.run)).report or "")[-500:]


@threaded_activity
def report_command(given: RunInput) -> None:
    home = runtime.home()
    command = store.get(home, given.run)
    with home.ledger.transaction():
        if runs.get(home, given.run).stopped:
            return runs.end(home, given.run, "cancelled", "stopped")
        runs.end(home, given.run, "completed", "interrupted" if command.interrupted else "ended")
        prompt = (
            f"Your background command has ended.\n$ {clip(command.command, 2000)}\n{command.report}\n"
            f"Its whole output is in {log_path(home, given.run)}. Carry on with what it was for."
        )
        return followup.wake_agent(home, given.run, prompt)


async def _run_once(home: Home, run: str) -> None:
    command = await asyncio.to_thread(store.get, home, run)
    if command.report is not None:
        return
    if not await asyncio.to_thread(store.begin, home, run):
        await asyncio.to_thread(store.finish, home, run, INTERRUPTED, interrupted=True)
        return
    try:
        report = await _run(home, command)
    except asyncio.CancelledError:
        await asyncio.to_thread(_allow_retry_if_stopped, home, run)
        raise
    await asyncio.to_thread(store.finish, home, run, home.settings.redact(report))


def _allow_retry_if_stopped(home: Home, run: str) -> None:
    """A stopped run goes on only when the owner retries it, and they then mean it to run again."""
    if runs.is_stopped(home, run):
        store.allow_again(home, run)


async def _run(home: Home, stored: store.BackgroundCommand) -> str:
    seconds, path = home.settings.background_hours * 3600, log_path(home, stored.run)
    command = shell.Command(stored.command, seconds, stored.network, stored.consented, path)
    try:
        await asyncio.to_thread(results.save, home, path, b"")
        with (home.workspace / path).open("ab") as log:
            outcome, outside = await shell.run(home, command, log)
    except StrixError as error:
        return str(error)
    if outside:
        await asyncio.to_thread(runs.mark_untrusted, home, stored.run)
    return str(outcome)[-REPORT_TAIL:]
