"""Run one of Strix's own converters on bytes from outside: in a child, so that its memory leaves with it,
and in the sandbox where there is one, so that a flaw in a parser reaches nothing."""

import sys
import tempfile
from pathlib import Path

from activities.sandbox import bubblewrap
from activities.sandbox.process import Limits
from core.errors import StrixError
from state.home import Home


async def convert(home: Home, script: Path, data: bytes, *arguments: str) -> tuple[bytes, str]:
    """Runs `script IN OUT ARGUMENTS`, which imports nothing of Strix; gives OUT and what it printed."""
    with tempfile.TemporaryDirectory(prefix="strix-") as name:
        folder = Path(name).resolve()
        (folder / "in").write_bytes(data)
        box = bubblewrap.Box(
            folder,
            writable=[folder],
            readable=[script],
            hidden=[home.root],
            env={"OPENBLAS_NUM_THREADS": "1"},
            limits=Limits(seconds=60, file_mb=64, kept_bytes=2_000),
        )
        outcome = await bubblewrap.run_anyhow(
            [sys.executable, "-I", str(script), "in", "out", *arguments], box
        )
        result = folder / "out"
        if outcome.stopped:
            raise StrixError(f"The conversion was stopped: {outcome.stopped}. Try a smaller one.")
        if not outcome.ok or result.is_symlink() or not result.is_file():
            raise StrixError(outcome.output.strip() or f"The conversion ended with code {outcome.exit_code}.")
        return result.read_bytes(), outcome.output.strip()
