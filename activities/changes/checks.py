"""What a change must pass. The agent's code runs only here, in the sandbox, on a copy of the commit."""

import asyncio
import tempfile
from dataclasses import dataclass
from pathlib import Path

from temporalio.client import Client

from activities.changes import histories
from activities.changes.git import export
from activities.changes.repository import Repository
from activities.sandbox import bubblewrap
from activities.sandbox.process import Limits

LIMITS = Limits(seconds=1200, memory_mb=4096, kept_bytes=6_000)


@dataclass(frozen=True)
class Verdict:
    passed: bool
    report: str  # if it passed, this is fit to publish; if not, it may quote private histories


async def run(repository: Repository, revision: str, python: Path, client: Client) -> Verdict:
    home, code, environment = repository.home, repository.checkout, python.parent.parent
    start = bubblewrap.run_anyhow if home.settings.sandbox == "trust" else bubblewrap.run
    with tempfile.TemporaryDirectory(dir=repository.folder) as saved:
        count = await histories.export(client, home, Path(saved))
        # The replay comes first: it is the quickest, and guards what cannot be fixed afterwards.
        steps = {
            f"replay of the open workflows ({count})": ["-m", "workers.replay", saved],
            "type check with pyright": ["-P", "-m", "pyright"],
            "offline tests": ["-P", "-m", "pytest", "-m", "offline", "-q", "-x", "--tb=short"],
        }
        box = bubblewrap.Box(
            code,
            writable=[code],
            readable=[environment, Path(saved)],
            hidden=[home.root],
            env={"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"},  # or it asks the network for a newer version
            tools=True,
            limits=LIMITS,
        )
        for name, arguments in steps.items():
            await asyncio.to_thread(_lay_out, repository, revision, environment)
            outcome = await start([str(python), *arguments], box)
            if not outcome.ok:
                return Verdict(False, f"It failed the {name}:\n{outcome}")
    return Verdict(True, f"Passed: {', '.join(steps)}.")


def _lay_out(repository: Repository, revision: str, environment: Path) -> None:
    """Writes the code out afresh for each check, so that one check cannot alter it for the next."""
    export(repository.clone, revision, repository.checkout)
    (repository.checkout / ".venv").symlink_to(environment)
