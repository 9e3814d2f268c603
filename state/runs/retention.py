"""Transcripts are kept for as long as Temporal keeps their runs. Messages, reminders and spend stay for good."""

from contextlib import suppress

from core import clock
from core.errors import StrixError
from state.files import workspace
from state.home import Home

DAYS = 90
RESULT_DAYS = 7


def prune(home: Home) -> None:
    ledger, cutoff = home.ledger, clock.now() - DAYS * 86_400
    old = ledger.all(
        "SELECT id FROM runs WHERE started < ? AND status = 'completed' AND context IS NOT NULL"
        " AND id NOT IN (SELECT run FROM approvals WHERE NOT settled) LIMIT 500",
        cutoff,
    )
    with ledger.transaction():
        for (run,) in old:
            for table in ("steps", "receipts", "seen", "clean_steps"):
                ledger.execute(f"DELETE FROM {table} WHERE run = ?", run)
            ledger.execute("DELETE FROM edits WHERE key GLOB ? || '/*'", run)
            ledger.update("runs", run, context=None, prefix=None)
        if old:
            ledger.execute(
                "DELETE FROM prefixes WHERE hash NOT IN (SELECT prefix FROM runs WHERE prefix NOT NULL)"
            )
    _prune_results(home)


def _prune_results(home: Home) -> None:
    """The overflow of long tool results. Walked without following links: the shell can plant them."""
    with suppress(StrixError, OSError):
        for path, stat in workspace.walk(home, "state/results"):
            if stat.st_mtime < clock.now() - RESULT_DAYS * 86_400:
                workspace.remove(home, path)
