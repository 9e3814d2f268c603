"""The child process of `state.host.programs`: installs conda packages and prints the cause if it cannot."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

from state.host.programs import COMPLETE, cache_dir


async def fetch(prefix: Path, specs: list[str]) -> None:
    records = await solve(
        [os.environ.get("STRIX_CONDA_CHANNEL") or "conda-forge"],
        specs,
        gateway=Gateway(cache_dir=cache_dir() / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=cache_dir() / "packages", show_progress=sys.stderr.isatty())
    (prefix / COMPLETE).touch()


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(fetch(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:
        print(error, flush=True)
        status = 1
    os._exit(status)  # rattler's threads can crash an interpreter that shuts down around them
