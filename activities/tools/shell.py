"""The shell."""

import asyncio
import tempfile
from typing import IO

from activities import followup, results
from activities.sandbox import bubblewrap, shell, store
from activities.tools.base import Call, tool
from core.errors import BadInput
from core.text import storable
from state.files.atomic import version_of
from state.runs import runs
from state.workspace import workspace

LONGEST_COMMAND = 100_000  # bytes; the kernel takes no argument past 128 KiB
MOST_IN_BACKGROUND = 3


@tool("once", seconds=1900)  # its own limit, shell_seconds, comes first
async def bash(call: Call, command: str, network: bool = False, background: bool = False) -> str:
    """Run a shell command in a sandbox with python, jq and rg. network: allow the internet, if they approve.
    background: for long work; you are woken when it ends."""
    command = storable(command)
    if not command.strip() or "\0" in command or len(command.encode()) > LONGEST_COMMAND:
        raise BadInput("A command has 1 to 100,000 bytes and no NUL. Put a long script in a file.")
    if background and (await asyncio.to_thread(lambda: call.turn)).kind == "work":
        raise BadInput(
            "This work is in the background already, and must end with its report. Run it plainly."
        )
    unconfined = await asyncio.to_thread(bubblewrap.problem) is not None
    how = " in the background" if background else ""
    if unconfined and (network or call.home.settings.sandbox != "trust"):
        call.require_approval(f"Run{how} with no sandbox, so with all your files and the network:\n{command}")
    elif network:
        call.require_approval(f"Run{how} with internet access; it can read all of the workspace:\n{command}")
    if network:
        await asyncio.to_thread(call.mark_untrusted)
    wanted = shell.Command(command, call.home.settings.shell_seconds, network, unconfined)
    return await asyncio.to_thread(_start, call, wanted) if background else await _run(call, wanted)


@tool("keyed")
def kill(call: Call, id: str) -> str:
    """Stop a background command, by the id that bash gave."""
    run = runs.find(call.home, id)
    if run.kind != "command":
        raise BadInput(f"{id} is not a background command.")
    if run.status != "running":
        return f"{id} has ended already."
    runs.stop(call.home, run)
    return f"Stopped {id}."


async def _run(call: Call, command: shell.Command) -> str:
    with tempfile.TemporaryFile(dir=call.home.run) as log:
        outcome, outside = await shell.run(call.home, command, log)
        if outside:
            await asyncio.to_thread(call.mark_untrusted)
        notes = [await asyncio.to_thread(_save_output, call, log)] if outcome.shortened else []
    if "\ufffd" * 2 in outcome.output:
        notes.append("[Some of this is not UTF-8. If it is a text file, `read` it with its encoding.]")
    if outcome.stopped and "longer" in outcome.stopped:
        notes.append("[Use background for long work.]")
    elif "Read-only file system" in outcome.output:
        notes.append("[The shell writes only to /tmp and the workspace; for blocks/ and skills/ use write.]")
    elif not outcome.ok and "MemoryError" in outcome.output:
        notes.append(f"[A command may use {call.home.settings.shell_memory_mb} MB of memory.]")
    return "\n".join([str(outcome), *notes])


def _save_output(call: Call, log: IO[bytes]) -> str:
    log.seek(0)
    path = f"{workspace.RESULTS}/{version_of(call.key)}{'.untrusted' if call.untrusted else ''}.txt"
    results.save(call.home, path, log.read())
    return f"[The whole output is in {path}.]"


def _start(call: Call, command: shell.Command) -> str:
    home = call.home
    with home.ledger.transaction():
        busy = [runs.short(home, row.id) for row in runs.running(home) if row.kind == "command"]
        if len(busy) >= MOST_IN_BACKGROUND:
            raise BadInput(f"These run in the background already: {', '.join(busy)}. Wait, or kill one.")
        run = followup.start(call, "command", "Command", command.text, command.text[:2000])
        store.add(home, run, command.text, network=command.network, consented=command.unconfined)
    return f"Started {runs.short(home, run)}, logging to {results.log_path(home, run)}. Do not wait for it."
