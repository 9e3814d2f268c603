"""A refill is raised ahead of the day on which a stock runs out, and stays until more is added or it is dropped."""

from core import clock
from core.clock import DAY
from core.messages import Button
from state.changes import history, record
from state.home import Home
from state.messaging import attention, cards, outbox
from state.trackers import stock, trackers, wording
from state.trackers.amounts import plain
from state.trackers.stock import Stock
from state.trackers.trackers import Tracker


def is_open(tracker: Tracker, held: Stock | None) -> bool:
    """Once raised, it stays although use slows down. A correction that puts stock back takes it away."""
    if held is None or tracker.status != "open" or tracker.refill_seconds is None:
        return False
    if tracker.refill_of == held.newest:
        if tracker.refill_dropped:
            return False
        if held.left <= (tracker.refill_stock or 0):
            return True
    return held.runs_out is not None and held.runs_out - tracker.refill_seconds <= clock.now()


def all_open(home: Home) -> list[tuple[Tracker, Stock]]:
    stocks = ((tracker, stock.of(home, tracker)) for tracker in trackers.in_use(home))
    return [(tracker, held) for tracker, held in stocks if held and is_open(tracker, held)]


def drop(home: Home, tracker: Tracker) -> bool:
    """Whether there was one. The next comes only after the stock has been counted or added to."""
    held = stock.of(home, tracker)
    if not (held and is_open(tracker, held)):
        return False
    trackers.update(home, tracker, refill_of=held.newest, refill_dropped=True)
    settle(home, tracker, "Dropped.")
    return True


def settle(home: Home, tracker: Tracker, note: str) -> None:
    if (card := cards.get(home, _subject(tracker))) and card.buttons:
        cards.show(home, card.subject, card.label, note=note)


def next_time(home: Home) -> float | None:
    return attention.first_free(
        home, home.ledger.value("SELECT min(wake_at) FROM trackers WHERE status = 'open'")
    )


def raise_due(home: Home) -> None:
    """All that are due share one message."""
    with home.ledger.transaction():
        now = clock.now()
        waking = [tracker for tracker in trackers.in_use(home) if tracker.wake_at and tracker.wake_at <= now]
        raised = [(tracker, held) for tracker in waking if (held := _look_at(home, tracker, now))]
        if not raised:
            return
        lines = [f"📦 Time to refill {t.label}: {wording.of_stock(home, held)}." for t, held in raised]
        shown = [show(home, tracker) for tracker, _ in raised]
        outbox.notice(home, f"refill/{raised[0][0].name}/{now}", "\n".join(lines), shown)
        history.note(home, "day", f"Raised a refill of {', '.join(tracker.name for tracker, _ in raised)}.")


def _look_at(home: Home, tracker: Tracker, now: float) -> Stock | None:
    """Its stock, if a refill is now raised. It looks again within a day, since the plan may change meanwhile."""
    held = stock.of(home, tracker)
    due = held and held.runs_out and held.runs_out - (tracker.refill_seconds or 0)
    home.ledger.update(
        "trackers", tracker.id, wake_at=held and min(due if due and due > now else 1e18, now + DAY)
    )
    if held is None:
        return None
    if not is_open(tracker, held):
        if tracker.refill_of == held.newest and not tracker.refill_dropped:  # so that it can be raised again
            home.ledger.update("trackers", tracker.id, refill_of=None)
            settle(home, tracker, "Not needed yet.")
        return None
    if tracker.refill_of == held.newest:
        return None
    raised = {"refill_of": held.newest, "refill_stock": held.left, "refill_dropped": False}
    home.ledger.update("trackers", tracker.id, **raised)
    return held


def _subject(tracker: Tracker) -> str:
    return f"refill-{tracker.name}"


def show(home: Home, tracker: Tracker) -> str:
    buttons = [Button("Drop", f"refill {tracker.name} drop", "more")]
    if usual := record.last_added(home, tracker.name, "added"):
        amount = plain(usual.amount)
        buttons.insert(0, Button(f"Got {amount} more", f"refill {tracker.name} {amount}", "primary"))
    cards.show(home, _subject(tracker), f"Refill {tracker.text}", buttons)
    return _subject(tracker)
