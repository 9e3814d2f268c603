"""When the daily backup is due, and what follows when one fails."""

from core import clock
from core.clock import DAY, HOUR
from state.home import BACKUP_DUE, Home
from state.messaging import outbox
from state.runs import runs
from state.transfer import restore

UNUSED_SECONDS = 600  # between looks at a home that holds nothing yet
TOLD_AFTER = 3  # failures in a row
KIND = "backup"
FAILURES = "backup_failures"


def next_time(home: Home) -> float:
    """Never more than a day away, whatever the clock said when it was set."""
    due = home.ledger.get(BACKUP_DUE, 1)
    return due if due <= clock.now() + DAY else clock.now() - 1


def start_due(home: Home) -> None:
    """An empty home gets none, which `strix restore --latest` would prefer to an older home's."""
    is_used = restore.is_lived_in(home)
    with home.ledger.transaction():
        now = clock.now()
        if next_time(home) > now:
            return
        home.ledger.put(BACKUP_DUE, now + (DAY if is_used else UNUSED_SECONDS))
        if is_used and all(run.kind != KIND for run in runs.running(home)):
            runs.start(
                home, KIND, f"{clock.local(now, home.zone()):%Y%m%d-%H%M%S}", "Daily backup", asked=False
            )


def succeeded(home: Home, run: str, path: str) -> None:
    with home.ledger.transaction():
        runs.end(home, run, "completed", "backed up", path)
        home.ledger.put(FAILURES, 0)


def failed(home: Home, run: str, cause: str) -> None:
    """The workflow ends the run. Were it ended here, a quick retry would be ended again by the failed try."""
    with home.ledger.transaction():
        try_again(home, clock.now() + HOUR)
        failures = home.ledger.get(FAILURES, 0) + 1
        home.ledger.put(FAILURES, failures)
        if failures == TOLD_AFTER:
            text = f"My daily backup keeps failing. {cause} Reminders work as usual, and I will keep trying."
            outbox.notice(home, f"backup/{run}", text)


def try_again(home: Home, at: float) -> None:
    home.ledger.put(BACKUP_DUE, at)
    home.ledger.wake("Day")
