"""What a reminder does when its time comes. Any timer rings all that is due, so an outage ends in one digest."""

from core import clock
from core.clock import dated
from state.home import Home
from state.ledger.connection import Row
from state.messaging import outbox, posts
from state.schedule import reminders

MISSED_ROWS = 100  # a longer outage is recorded as its first hundred and its last


def ring_due(home: Home) -> None:
    due = "SELECT * FROM reminders INDEXED BY reminders_wake WHERE status = 'open' AND wake_at <= ?"
    if not home.ledger.one(f"{due} LIMIT 1", clock.now()):
        return
    with home.ledger.transaction():
        now = clock.now()
        for reminder in home.ledger.all(due, now):
            if reminder["next_at"] is not None and reminder["next_at"] <= now:
                _open_occurrence(home, reminder, now)
            for occurrence in reminders.live_occurrences(home, reminder["id"]):
                _follow_up(home, reminder, occurrence, now)
            reminders.reschedule(home, reminder["id"], wake=False)  # its own timer is due as well
        posts.compose(home)


def _open_occurrence(home: Home, reminder: Row, now: float) -> None:
    """The latest time that is due rings; earlier ones are recorded as missed."""
    number = reminder["id"]
    *missed, due = _times_due(home, reminder, now)
    for at in missed:
        home.ledger.insert("occurrences", reminder=number, due=at, status="missed")
        reminders.note(home, number, f"Missed the one due {dated(at, home.zone())}: Strix was not running.")
    for earlier in reminders.live_occurrences(home, number):
        if earlier["status"] == "open" or earlier["ring_at"] <= now:
            home.ledger.update("occurrences", earlier["id"], status="unanswered", nudge_at=None)
            outbox.withdraw(home, earlier["id"])
    occurrence = home.ledger.insert("occurrences", reminder=number, due=due, status="open", rings=1)
    home.ledger.update("reminders", number, next_at=reminders.following(home, reminder, now))
    _ring(home, reminder, occurrence or 0, "1", due)


def _times_due(home: Home, reminder: Row, now: float) -> list[float]:
    times = _walk(home, reminder, reminder["next_at"], now)
    window = 60.0
    while len(times) == MISSED_ROWS and now - window > times[-1]:
        if recent := _walk(home, reminder, reminders.following(home, reminder, now - window), now):
            return [*times, recent[-1]]
        window *= 2
    return times


def _walk(home: Home, reminder: Row, at: float | None, now: float) -> list[float]:
    times: list[float] = []
    while at is not None and at <= now and len(times) < MISSED_ROWS:
        times.append(at)
        at = reminders.following(home, reminder, at)
    return times


def _follow_up(home: Home, reminder: Row, occurrence: Row, now: float) -> None:
    number, rings = occurrence["id"], occurrence["rings"]
    if occurrence["status"] == "snoozed" and occurrence["ring_at"] <= now:
        home.ledger.update("occurrences", number, status="open", rings=rings + 1)
        _ring(home, reminder, number, str(rings + 1), occurrence["ring_at"])
    elif occurrence["status"] == "open" and occurrence["nudge_at"] and occurrence["nudge_at"] <= now:
        nudges = occurrence["nudges"] + 1
        home.ledger.update("occurrences", number, nudges=nudges, nudge_at=None)
        _ring(home, reminder, number, f"{rings}/nudge/{nudges}", now, nudge=True)


def _ring(home: Home, reminder: Row, occurrence: int, which: str, due: float, nudge: bool = False) -> None:
    # One that Strix set on its own is an unasked message like any other.
    kind = "nudge" if nudge else "reminder" if reminder["asked"] else "unasked"
    outbox.add(
        home,
        f"ring/{occurrence}/{which}",
        home.settings.main_channel,
        kind,
        reminder["text"],
        {"previews": False},  # a preview is a request, and a web page may have chosen the address
        occurrence=occurrence,
        important=reminder["important"],
        due=due,
    )
