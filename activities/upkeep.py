"""Memory's housekeeping around each turn and once a minute. Nothing here may fail a turn."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from core import clock
from core.errors import StrixError
from state.health import clock_jumps
from state.home import Home
from state.memory import store
from state.memory.blocks import uses_letta
from state.memory.git import remote, tidying, turns
from state.memory.git.repo import Repo
from state.memory.recall import background, meaning
from state.memory.recall.index import Index, with_index
from state.memory.recall.refresh import refresh
from state.memory.summaries import condensing
from state.messaging import notices
from state.runs import retention

SETTLING_SECONDS = 300
_FEW_ITEMS = 200

log = logging.getLogger(__name__)
_started: dict[Path, float] = {}
_pruned: dict[Path, float] = {}


def before_turn(home: Home) -> None:
    """Commits the person's own edits, so that undoing the turn cannot take them along."""
    _quietly(turns.commit_outside_edits, home, in_turn=True)


def after_turn(home: Home, run: str, title: str) -> None:
    _quietly(_commit_turn, home, run, title)
    _quietly(_push_soon, home)


def every_minute(home: Home) -> None:
    """Returns soon: whatever may wait on the network or take long has a thread of its own."""
    for chore in (turns.commit_outside_edits, _push_soon, _index, _pack, _long_range):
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
    if not with_index(home, lambda index: refresh(index, hurried=True)):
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


def _pack(home: Home) -> None:
    if tidying.needs_packing(Repo.of(home)):
        _in_background(remote.pack, home)


def _long_range(home: Home) -> None:
    """Writes summaries and prunes, but not in the first minutes, when the person is waiting for something else."""
    if clock.now() - _started.setdefault(home.root, clock.now()) >= SETTLING_SECONDS:
        _in_background(_condense_and_prune, home)


def _condense_and_prune(home: Home) -> None:
    if clock_jumps.is_doubtful(home):
        return
    condensing.advance(home)
    if clock.now() - _pruned.get(home.root, 0) >= 86_400:
        _pruned[home.root] = clock.now()
        store.prune(home, clock.now() - retention.DAYS * 86_400)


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
