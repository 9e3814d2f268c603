"""Memory's housekeeping around each turn and once a minute. Nothing here may fail a turn."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from core.errors import StrixError
from state.home import Home
from state.memory.blocks import uses_letta
from state.memory.git import remote, turns
from state.memory.git.repo import Repo
from state.memory.recall import background, meaning
from state.memory.recall.index import Index
from state.memory.recall.refresh import refresh
from state.messaging import notices

_PACK_SECONDS = 3600
_FEW_ITEMS = 200

log = logging.getLogger(__name__)
_packed: dict[Path, float] = {}


def before_turn(home: Home) -> None:
    """Commits the person's own edits, so that undoing the turn cannot take them along."""
    _quietly(turns.commit_outside_edits, home, in_turn=True)


def after_turn(home: Home, run: str, title: str) -> None:
    _quietly(_commit_turn, home, run, title)
    _quietly(_push_soon, home)


def every_minute(home: Home) -> None:
    """Returns soon: whatever may wait on the network or take long has a thread of its own."""
    for chore in (turns.commit_outside_edits, _push_soon, _index, _pack_hourly):
        _quietly(chore, home)
    if uses_letta(home):
        _in_background(_sync_letta, home)
    if home.settings.embedding_model:
        _in_background(_embed, home)


def _commit_turn(home: Home, run: str, title: str) -> None:
    try:
        turns.commit_turn(home, run, title)
    except StrixError as error:
        text = f"My notes are saved, but I could not add them to their history. {error}"
        notices.once(home, f"history:{Repo.of(home).head()}", text)  # the head stands still while this lasts
        raise


def _push_soon(home: Home) -> None:
    if remote.is_due(home):
        _in_background(remote.push, home)


def _index(home: Home) -> None:
    if not refresh(Index.of(home), hurried=True):
        background.start(home)


def _embed(home: Home) -> None:
    try:
        meaning.model_of(home)  # turns use the model only once it is in memory
    except StrixError as error:
        notices.once(home, f"embeddings:{home.settings.embedding_model}", str(error))
        return
    if meaning.pending(Index.of(home)) > _FEW_ITEMS:
        background.start(home)
    else:
        meaning.embed_pending(Index.of(home), most=_FEW_ITEMS)


def _sync_letta(home: Home) -> None:
    from state.memory.blocks.letta import LettaBlocks

    LettaBlocks(home).sync(insist=True)


def _pack_hourly(home: Home) -> None:
    now = time.monotonic()
    if now - _packed.setdefault(home.root, now - _PACK_SECONDS + 300) >= _PACK_SECONDS:
        _packed[home.root] = now
        _in_background(remote.pack, home)


def _in_background(chore: Callable[[Home], object], home: Home) -> None:
    name = f"{chore.__name__} {home.root}"
    if all(thread.name != name for thread in threading.enumerate()):
        threading.Thread(target=_quietly, args=(chore, home), name=name, daemon=True).start()


def _quietly(chore: Callable[..., object], home: Home, *args: str, **options: bool) -> None:
    try:
        chore(home, *args, **options)
    except StrixError as error:
        log.warning("%s", error)
    except Exception:
        log.exception("Memory upkeep failed in %s", chore.__name__)
