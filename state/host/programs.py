"""Programs that Strix needs but does not contain: taken from PATH, else fetched once from conda-forge."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from core.errors import StrixError

PACKAGES = {
    "temporal": "temporalio-cli 1.7.*",
    "bwrap": "bubblewrap",
    "rg": "ripgrep",
    "jq": "jq",
}
COMPLETE = ".complete"


def cache_dir() -> Path:
    """The user's cache, which every home shares and which is always safe to delete."""
    if chosen := os.environ.get("XDG_CACHE_HOME"):
        return Path(chosen).absolute() / "strix"
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "strix"


def installed(name: str) -> Path | None:
    """Where the program is, if using it needs no download."""
    if found := shutil.which(name):
        return Path(found).absolute()
    prefix = _prefix(name, [PACKAGES[name]])
    return prefix / "bin" / name if (prefix / COMPLETE).exists() else None


def find(name: str) -> Path:
    """The path of `temporal`, `bwrap`, `rg` or `jq`. Blocks while the first call downloads it."""
    if found := installed(name):
        return found
    try:
        return environment(name, [PACKAGES[name]]) / "bin" / name
    except StrixError as error:
        raise StrixError(f"{error} Or install `{name}` yourself and put it on PATH.") from error


def environment(name: str, specs: Sequence[str]) -> Path:
    """A prefix that holds these conda-forge packages, with their programs in `bin/`."""
    prefix = _prefix(name, specs)
    if (prefix / COMPLETE).exists():
        return prefix
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / f"{prefix.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (prefix / COMPLETE).exists():
                _fetch(name, prefix, specs, lock.fileno())
    except OSError as error:
        raise StrixError(
            f"Cannot write to {prefix.parent}: {error.strerror}. Set XDG_CACHE_HOME to a writable folder."
        ) from error
    return prefix


def _prefix(name: str, specs: Sequence[str]) -> Path:
    digest = hashlib.sha256("\n".join(sorted(specs)).encode()).hexdigest()[:8]
    return cache_dir() / "programs" / f"{name}-{digest}"


def _fetch(name: str, prefix: Path, specs: Sequence[str], lock: int) -> None:
    """Install in a child, so that the solver's memory leaves with it.

    The child shares the lock: if the caller is killed, nobody else starts on the prefix until it ends.
    """
    shutil.rmtree(prefix, ignore_errors=True)  # what a killed fetch left behind
    print(f"Fetching {name} from conda-forge (only this once)...", file=sys.stderr, flush=True)
    done = subprocess.run(
        [sys.executable, "-P", "-m", "state.host.programs_fetch", str(prefix), *specs],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        pass_fds=[lock],
        text=True,
    )
    if not (prefix / COMPLETE).exists():
        cause = " ".join(done.stdout.split())[:400] or f"the download ended with status {done.returncode}"
        raise StrixError(
            f"Could not fetch {name} from conda-forge: {cause.rstrip('.')}. "
            "Check the connection and try again, or set STRIX_CONDA_CHANNEL to a mirror."
        )
