"""The tracker as a kind. Its line of today is its refill."""

from functools import partial

from core.clock import dated
from core.text import one_line, titled
from state import kinds
from state.home import Home
from state.kinds import Entry
from state.trackers import limits, refills, stock, trackers, wording
from state.trackers.amounts import plain
from state.trackers.trackers import Tracker

IN_PROMPT = 12
_TITLE = "Trackers (find_reminders shows a record; update_reminder drops a wrong entry, h12, or a refill, k2)"


def _today(home: Home, start: float, end: float) -> list[Entry]:
    return [
        Entry(
            "refill",
            tracker.name,
            f"Refill {tracker.text}",
            None,
            "open",
            important=True,
            waiting=True,
            facts=partial(wording.of_stock, home, held),
            draw=partial(refills.show, home, tracker),
        )
        for tracker, held in refills.all_open(home)
    ]


def _prompt(home: Home, said: str) -> str:
    """One that they have just named is there however long ago it was used."""
    every, words = trackers.in_use(home), said.casefold()
    named = [tracker for tracker in every if tracker.text.casefold() in words]
    shown = list(dict.fromkeys([*named, *trackers.lately_used(home, IN_PROMPT)]))[:IN_PROMPT]
    return titled(_TITLE, [_line(home, tracker) for tracker in shown], len(every) - len(shown))


def _line(home: Home, tracker: Tracker) -> str:
    last, held, zone = trackers.last(home, tracker), stock.of(home, tracker), home.zone()
    allowed = limits.next_ok(home, tracker)
    facts = [
        f"last {last.name}: {plain(last.amount)} at {dated(last.at, zone)}" if last else "not logged yet",
        last and one_line(last.note, 40),
        f"{plain(limits.today(home, tracker))} today",
        allowed and f"their own limits allow the next from {dated(allowed, zone)}",
        held and wording.of_stock(home, held),
        refills.is_open(tracker, held) and "REFILL NEEDED",
        *wording.of_settings(home, tracker, None),
    ]
    return f"{tracker.name} {tracker.text} ({'; '.join(str(fact) for fact in facts if fact)})"


kinds.register(
    kinds.Kind(
        "tracker",
        letter="k",
        get=trackers.get,
        table="trackers",
        text=("text",),
        status="status",
        restore=trackers.restore,
        today=_today,
        prompt=_prompt,
        place=22,
    )
)
