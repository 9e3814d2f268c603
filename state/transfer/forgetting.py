"""Forgetting reaches the automatic backups: they are dropped, and one is made of the home as it then is."""

import gzip
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

from core import clock
from core.errors import StrixError
from state.home import Home
from state.memory import copies
from state.memory.sentences import Phrase
from state.transfer import archives, automatic, backups, daily, repair


@copies.on_find.listen
def find_backups(home: Home, phrase: Phrase) -> list[copies.Copy]:
    paths = [backup.path for backup in backups.listing(home, home.id)]
    if not paths:
        return []
    files = (file for path in paths for file in (path, *archives.shared_by(path)))
    where = "All automatic backups. A new one takes their place."
    return [copies.Copy(where, is_history=True, holds=lambda: any(_holds(file, phrase) for file in files))]


@copies.on_forgotten.listen
def replace_backups(home: Home, keep_history: bool) -> list[str]:
    if keep_history:
        return []
    shutil.rmtree(home.run / repair.DAMAGED_HISTORY, ignore_errors=True)  # it cannot be searched
    remaining = [
        f"The backups in {folder}, which cannot be reached. Forget it again once they can."
        for folder in backups.out_of_reach(home)
    ]
    try:
        automatic.start_afresh(home)
    except (OSError, StrixError) as error:
        daily.try_again(home, clock.now())
        remaining.append(f"The automatic backups could not be renewed, so look at them. {error}")
    return remaining


def _holds(packed: Path, phrase: Phrase) -> bool:
    with suppress(OSError, EOFError, zlib.error), gzip.open(packed) as stream:
        return copies.stream_holds(stream, phrase)
    return False
