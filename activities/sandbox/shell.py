"""The agent's shell: what of the home it sees, and running one command there."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from activities.changes import store as changes
from activities.sandbox import bubblewrap, tripwire
from activities.sandbox.process import Limits, Outcome
from activities.web.addresses import AddressPolicy
from state.home import Home
from state.memory import skills
from state.workspace import workspace

# The last three are here so that no file can be moved out from under the tripwire.
READ_ONLY = ("blocks", "skills", "state/jobs", "state/logs", *tripwire.FOLDERS)


@dataclass(frozen=True)
class Command:
    text: str
    seconds: float
    network: bool = False
    unconfined: bool = False  # it may run where no sandbox works
    log_path: str = ""  # where its output can be watched meanwhile


async def run(home: Home, command: Command, log: BinaryIO | None = None) -> tuple[Outcome, bool]:
    """The outcome, and whether it may hold outside words."""
    box = await asyncio.to_thread(_box, home, command)
    wire = await asyncio.to_thread(tripwire.Tripwire, home, command.log_path)
    try:
        start = bubblewrap.run_anyhow if command.unconfined else bubblewrap.run
        outcome = await start(["bash", "--norc", "-c", command.text], box, log)
        return outcome, command.network or await asyncio.to_thread(wire.tripped)
    finally:
        _keep_usable(box)
        asyncio.get_running_loop().run_in_executor(None, wire.close)  # the kernel takes 10 ms over it


def _box(home: Home, command: Command) -> bubblewrap.Box:
    for folder in READ_ONLY:  # one that is missing could be made, and so written, by the command
        workspace.make_folder(home, folder)
    pointer = home.workspace / ".git"
    return bubblewrap.Box(
        home.workspace,
        # As a mount of its own, state/ cannot be renamed to make room for another state/jobs.
        writable=[home.workspace, home.workspace / "state"],
        readable=[
            *(home.workspace / folder for folder in READ_ONLY),
            *([] if pointer.is_symlink() else [pointer]),
            skills.BUILT_IN,
            *skills.linked_folders(home),
            *_dev_environment(home),
        ],
        hidden=[home.root],
        env={"TZ": home.zone().key},
        network=AddressPolicy.of(home.settings, this_machine=False) if command.network else None,
        tools=True,
        limits=Limits(seconds=command.seconds, memory_mb=home.settings.shell_memory_mb),
    )


def _keep_usable(box: bubblewrap.Box) -> None:
    """After a `chmod 000 .`, no turn could read its context or start the command that would fix it."""
    for folder in box.writable:
        with suppress(OSError):
            if (mode := folder.stat().st_mode) & 0o700 != 0o700:
                folder.chmod(mode | 0o700)


def _dev_environment(home: Home) -> list[Path]:
    """What dev/.venv points at, while there is a change to Strix's own code."""
    change = changes.latest(home)
    return [Path(change.python).parent.parent] if change and change.python else []
