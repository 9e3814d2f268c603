"""After the ledger has gone back: sees to it that nothing runs twice, and tells the person."""

from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from state.changes import setbacks, undo
from state.changes.setbacks import InDoubt
from state.files.atomic import read_text
from state.home import Home
from state.ledger import rewinds
from state.ledger.rewinds import Rewind
from state.memory.recall.index import Index
from state.messaging import channels, missed, outbox

LISTED = 10
WITH_BUTTONS = 4
_TO_TELL = "rewinds_to_tell"


def settle(home: Home) -> None:
    """Call it before anything can run."""
    with home.ledger.transaction():
        found = rewinds.take(home.ledger)
        for rewind in found:
            doubts = [doubt for own in setbacks.on_rewind(home, rewind.until, rewind.noted) for doubt in own]
            doubts.sort(key=lambda doubt: not doubt.important)
            notice = {
                "key": f"notice/rewind/{rewind.noted}",
                "text": _words(home, rewind, doubts),
                "cards": [doubt.card for doubt in doubts if doubt.card][:WITH_BUTTONS],
                "insistent": any(
                    doubt.card for doubt in doubts
                ),  # it stands in for rings, which pass quiet hours
                "important": any(doubt.important for doubt in doubts),
            }
            home.ledger.put(_TO_TELL, [*home.ledger.get(_TO_TELL, []), notice])
            undo.mark_final(home, worded(home, rewind.news, rewind.since))
    if found:
        Index.discard(home)  # it may hold rows that the ledger has lost


def tell(home: Home) -> None:
    """At the worker's start. Right after a restore, the keys of the person's channel may not be in place yet."""
    settle(home)
    with home.ledger.transaction():
        for notice in home.ledger.get(_TO_TELL, []):
            outbox.send(home, channel=channels.main(home), kind="notice", **notice)
            home.ledger.put(_TO_TELL, [])
        missed.offer(home)


def untold(home: Home) -> list[str]:
    unsettled = [worded(home, rewind.news, rewind.since) for rewind in rewinds.pending(home.ledger)]
    return unsettled + [notice["text"] for notice in home.ledger.get(_TO_TELL, [])]


def worded(home: Home, news: str, since: float) -> str:
    return news.replace("{since}", clock.dated(since, zone_of(home)))


def listed(home: Home, heading: str, dated: list[tuple[float, str]]) -> str:
    """Further lines for the news of a rewind, with the latest of these. Nothing if there are none."""
    zone = zone_of(home)
    lines = [f"- {clock.dated(at, zone)}: {text}" for at, text in dated[-LISTED:]]
    if len(dated) > LISTED:
        lines.insert(0, f"- {len(dated) - LISTED} earlier ones")
    return "\n".join(["", heading, *lines]) if lines else ""


def zone_of(home: Home) -> ZoneInfo:
    """Also for a home that has no ledger, which asking it would create."""
    try:
        return clock.zone_in(read_text(home.workspace / "blocks" / "time_zone.md"))
    except (OSError, BadInput):
        return clock.host_zone()


def _words(home: Home, rewind: Rewind, doubts: list[InDoubt]) -> str:
    lines = [worded(home, rewind.news, rewind.since)]
    if rewind.until is None:
        lines.append("A reminder that now comes late may be one that you have done already.")
    if doubts:
        lines.append("I no longer know how these ended, so I have not repeated them:")
        lines += [f"- {doubt.text}" for doubt in doubts[:LISTED]]
    if len(doubts) > LISTED:
        lines.append(f"- and {len(doubts) - LISTED} more")
    return "\n".join(lines)
