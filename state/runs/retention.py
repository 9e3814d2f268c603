"""Transcripts are kept for as long as Temporal keeps their runs. Messages, reminders and spend stay for good."""

from contextlib import suppress

from core import clock
from core.errors import StrixError
from state.changes import acts, undo
from state.home import Home
from state.messaging import pruning
from state.runs import transcripts
from state.trust import exposure
from state.workspace import store, workspace

DAYS = 90
RESULT_DAYS = 7


def trim(home: Home, run: str) -> None:
    """For a turn that has completed. Its first step holds its opening too, and only an approved call still writes."""
    if home.ledger.one("SELECT 1 FROM steps WHERE run = ? LIMIT 1", run):
        home.ledger.update("runs", run, context="")
    if not home.ledger.one("SELECT 1 FROM approvals WHERE run = ? LIMIT 1", run):
        store.prune_run(home, run)


def prune(home: Home) -> None:
    ledger, cutoff = home.ledger, clock.now() - DAYS * 86_400
    old = ledger.all(
        "SELECT id FROM runs WHERE started < ? AND status = 'completed' AND context IS NOT NULL"
        " AND id NOT IN (SELECT run FROM approvals WHERE NOT settled) LIMIT 500",
        cutoff,
    )
    with ledger.transaction():
        for (run,) in old:
            transcripts.erase(home, run)
            store.prune_run(home, run)
            exposure.prune_run(home, run)
            ledger.update("runs", run, prefix=None)
        if old:
            ledger.execute(
                "DELETE FROM prefixes WHERE hash NOT IN (SELECT prefix FROM runs WHERE prefix NOT NULL)"
            )
        acts.prune(home, cutoff)
        undo.prune(home, cutoff)
        pruning.prune(home, cutoff)
    _prune_results(home)


def _prune_results(home: Home) -> None:
    """The overflow of long tool results. Walked without following links: the shell can plant them."""
    with suppress(StrixError, OSError):
        for path, stat in workspace.walk(home, "state/results"):
            if stat.st_mtime < clock.now() - RESULT_DAYS * 86_400:
                workspace.remove(home, path)
