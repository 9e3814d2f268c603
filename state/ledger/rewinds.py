"""A rewind: the ledger has lost part of what it knew, by a restore, by damage, or with its -wal file.

Here it is noted, and the ids are moved on. `state.transfer.resuming` then sees to it that nothing runs twice.
"""

from dataclasses import asdict, dataclass

from core import clock
from state.ledger import marks
from state.ledger.connection import Ledger
from state.ledger.marks import Mark

MARK_LAG = 20  # ids that may have been given after the mark was last written
UNSEEN_IDS = 1000
CLOCK_SKEW = 2  # seconds by which a chat service's clock may be ahead
_PENDING, _HEARD_UNTIL = "rewinds", "heard_until"


@dataclass(frozen=True)
class Rewind:
    news: str  # for the person: what happened, and what may be missing. {since} stands for a time.
    since: float  # what came after this may be missing
    until: float | None  # when Strix last did anything, if that is known
    noted: float


def lost_writes(ledger: Ledger) -> Mark | None:
    """The mark, if the ledger is behind it."""
    mark = marks.read(ledger.path)  # before the ledger, which can then only be further on
    here = marks.of(ledger.db)
    return mark if mark and mark.home == here.home and mark.commits > here.commits else None


def notice_lost_writes(ledger: Ledger) -> None:
    if mark := lost_writes(ledger):
        news = (
            "The newest part of my records is gone, as happens when strix.db is copied without its -wal file. "
            "What you set or answered after {since} may be missing."
        )
        note(ledger, news, marks.of(ledger.db).at, mark)


def note(ledger: Ledger, news: str, since: float, mark: Mark | None) -> None:
    """`mark` is that of the ledger which was here before."""
    with ledger.transaction():
        here, now = marks.of(ledger.db), clock.now()
        # A mark that is behind says nothing of what happened since, as when the home ran on another machine.
        witness = mark if mark and mark.home == here.home and mark.commits >= here.commits else None
        _move_ids_on(ledger, here, mark, MARK_LAG if witness else _unseen(now - since))
        rewind = Rewind(news, since, witness and min(witness.at, now), now)
        ledger.put(_PENDING, [*ledger.get(_PENDING, []), asdict(rewind)])
        ledger.put(_HEARD_UNTIL, min(witness.at + CLOCK_SKEW, now) if witness else now)
        marks.count_commit(ledger.db, after=mark.commits if mark else 0)


def pending(ledger: Ledger) -> list[Rewind]:
    """Those that nothing has been done about yet."""
    return [Rewind(**stored) for stored in ledger.get(_PENDING, [])]


def take(ledger: Ledger) -> list[Rewind]:
    """Call it in the transaction that deals with them."""
    found = pending(ledger)
    if found:
        ledger.put(_PENDING, [])
    return found


def heard_until(ledger: Ledger) -> float:
    """A message that was written before this may have been answered, even if the ledger does not know it."""
    return ledger.get(_HEARD_UNTIL, 0)


def _unseen(seconds: float) -> int:
    """More ids than a table can have used in that time. It grows, so that each restore of one backup starts higher."""
    seconds = max(0, seconds)
    return UNSEEN_IDS + int(min(seconds, UNSEEN_IDS) + seconds / 60)


def _move_ids_on(ledger: Ledger, here: Mark, mark: Mark | None, gap: int) -> None:
    """An old button still carries its id, and must not find a new thing under it."""
    counted = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%'"
    ledger.execute("DELETE FROM sqlite_sequence")
    for (table,) in ledger.all(counted):
        highest = max(here.ids.get(table, 0), mark.ids.get(table, 0) if mark else 0)
        ledger.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", table, highest + gap)
