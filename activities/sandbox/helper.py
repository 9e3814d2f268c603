"""Run one of Strix's own converters on bytes from outside: in a child, so that its memory leaves with it,
and in the sandbox where there is one, so that a flaw in a parser reaches nothing."""

import sys
import tempfile
from pathlib import Path

from activities.sandbox import bubblewrap
from activities.sandbox.process import MB, Limits, Outcome
from core.errors import StrixError
from state.home import Home

CHILD = Path(__file__).resolve().with_name("child.py")


def limits_for(data: bytes) -> Limits:
    """A small file that takes long is built to, or broken. A large one gets more time."""
    return Limits(seconds=60, cpu_seconds=min(30, 10 + 5 * len(data) // MB), file_mb=64, kept_bytes=2_000)


async def convert(
    home: Home, module: str, data: bytes, *arguments: str, limits: Limits | None = None
) -> tuple[bytes, str]:
    """What the module's `convert(data, *arguments)` returns, and what it printed."""
    with tempfile.TemporaryDirectory(prefix="strix-") as name:
        folder = Path(name).resolve()
        (folder / "in").write_bytes(data)
        box = bubblewrap.Box(
            folder,
            writable=[folder],
            readable=[CHILD.parents[1]],  # so of Strix, a converter can import only from activities/
            hidden=[home.root],
            env={"OPENBLAS_NUM_THREADS": "1"},
            limits=limits or limits_for(data),
        )
        outcome = await bubblewrap.run_anyhow([sys.executable, "-I", str(CHILD), module, *arguments], box)
        return result_of(outcome, folder / "out"), outcome.output.strip()


def result_of(outcome: Outcome, result: Path) -> bytes:
    """What a converter wrote. If it failed, the error is the sentence that it printed, or the cap that it met."""
    said = outcome.output.strip()
    if outcome.stopped:
        raise StrixError(f"The conversion was stopped: {outcome.stopped}. Try a smaller one.")
    if not outcome.ok and "MemoryError" in said:
        raise StrixError("The conversion was stopped: it needed too much memory. Try a smaller one.")
    if not outcome.ok or result.is_symlink() or not result.is_file():
        raise StrixError(said or f"The conversion ended with code {outcome.exit_code}.")
    return result.read_bytes()
