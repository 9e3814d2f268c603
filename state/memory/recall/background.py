"""Big indexing work, in a child process of low priority whose memory leaves with it."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from core.errors import StrixError
from state.files.atomic import lock_file
from state.home import Home
from state.memory.recall import meaning
from state.memory.recall.index import Index
from state.memory.recall.refresh import refresh

_PAUSE_SECONDS = 50  # between starts, so that work which keeps failing is not tried at every turn
_started: dict[Path, float] = {}


def start(home: Home) -> None:
    now = time.monotonic()
    if now - _started.get(home.root, -_PAUSE_SECONDS) < _PAUSE_SECONDS:
        return
    _started[home.root] = now
    program = "from state.memory.recall.background import main; main()"
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", program, str(home.root), str(os.getpid())],
        stdin=subprocess.DEVNULL,
        env={**os.environ, **home.settings.environ},
    )
    threading.Thread(target=child.wait, daemon=True).start()


def main() -> None:
    home, parent = Home(Path(sys.argv[1])), int(sys.argv[2])

    def leave_with_parent(done: int, total: int) -> None:
        if os.getppid() != parent:
            sys.exit()

    os.nice(15)
    try:
        with lock_file(home.run / "indexer.lock", wait=False) as held:
            if held:
                refresh(Index.of(home), progress=leave_with_parent)
                meaning.embed_pending(Index.of(home), progress=leave_with_parent)
    except (StrixError, OSError) as error:
        sys.exit(f"Indexing stopped: {error}")
