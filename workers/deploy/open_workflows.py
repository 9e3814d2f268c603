"""The home's open workflows, tried against a version of the code."""

import asyncio
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from temporalio.client import Client
from temporalio.service import RPCError

from activities.changes import histories
from core.errors import StrixError
from core.text import clip
from state.home import Home
from state.runs import runs
from workers import connection

CONNECT_SECONDS = 15


@dataclass(frozen=True)
class Replay:
    count: int
    passed: bool
    output: str
    stuck: list[str]


def replay(home: Home, code: Path, python: Path) -> Replay:
    with tempfile.TemporaryDirectory(dir=home.run) as folder:
        count = asyncio.run(_export(home, Path(folder)))
        env = os.environ | {"PYTHONPATH": str(code)}
        done = subprocess.run(
            [python, "-m", "workers.replay", folder], cwd=code, env=env, capture_output=True, text=True
        )
    stuck = [line.partition(": ")[0] for line in done.stdout.splitlines() if line.startswith(f"{home.id}-")]
    return Replay(count, done.returncode == 0, (clip(done.stdout, 3000) + done.stderr[-1500:]).strip(), stuck)


def renew_stuck(home: Home, code: Path) -> int:
    """After a rollback, ends the workflows that the older code cannot replay. The ledger rebuilds them."""
    stuck = replay(home, code, Path(sys.executable)).stuck
    asyncio.run(_terminate(home, stuck))
    return len(stuck)


async def _client(home: Home) -> Client:
    try:
        return await asyncio.wait_for(connection.connect(home), CONNECT_SECONDS)
    except TimeoutError:
        raise StrixError("Temporal cannot be reached. See `strix doctor`.") from None


async def _export(home: Home, folder: Path) -> int:
    try:
        return await histories.export(await _client(home), home, folder)
    except RPCError as error:
        raise StrixError(f"Temporal would not give the histories ({error}). Try again.") from None


async def _terminate(home: Home, identities: list[str]) -> None:
    client = await _client(home)
    for identity in identities:
        # With its attempt still noted, the sweep would take the run for stopped.
        await asyncio.to_thread(runs.set_attempt, home, identity, None)
        await client.get_workflow_handle(identity).terminate(reason="Rolled back; it is started afresh.")
