"""A repeat's times across the changes of zone that a trip has planned, for what must know them ahead of time."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

from core.clock import DAY
from state.home import Home
from state.reminders import reminders
from state.reminders.reminders import Reminder

Leg = tuple[float, ZoneInfo]  # when the zone changes, and to which


def legs(home: Home) -> list[Leg]:
    """Soonest first. A trip that starts during another takes its place, and ends in the usual zone."""
    trip, planned, usual = home.ledger.get("trip"), home.ledger.get("next_trip"), home.zone()
    found: list[Leg] = []
    if trip and trip["zone"] == usual.key:
        usual = ZoneInfo(trip["back"])
        if not planned or trip["until"] <= planned["start"]:
            found.append((trip["until"], usual))
    if planned:
        found.append((planned["start"], ZoneInfo(planned["zone"])))
    if planned and planned["until"]:
        found.append((planned["until"], usual))
    return found


def zone_at(home: Home, instant: float) -> ZoneInfo:
    return next((zone for start, zone in reversed(legs(home)) if start <= instant), home.zone())


def coming(home: Home, reminder: Reminder, planned: list[Leg], until: float) -> Iterator[tuple[float, float]]:
    """When each is due, and when it rings: flying east can put one before the start of the trip."""
    due, zone, earliest, ahead = reminder.next_at, home.zone(), 0.0, list(planned)
    while due is not None:
        if ahead and ahead[0][0] < due:
            earliest, new = ahead.pop(0)
            due, zone = moved(home, reminder, due, zone, new), new
            continue
        if due > until:
            return
        following = reminders.following(home, reminder, due, zone)
        if following is None or following > earliest:  # of several that the change passes, the last rings
            yield due, max(due, earliest)
        due = following


def moved(home: Home, reminder: Reminder, at: float, old: ZoneInfo, new: ZoneInfo) -> float | None:
    """The same ring on the new zone's clock, or the next if a pause covers it there."""
    lead = reminder.lead_seconds or 0
    due = reminder.when.moved(at + lead, old, new)
    if due is None:
        return at
    is_paused = reminders.pause_end(reminder, due)
    return reminders.following(home, reminder, due - lead, new) if is_paused else due - lead


def passed_over(home: Home, reminder: Reminder, at: float) -> float | None:
    """When the zone changed, if that alone put this time in the past."""
    left, due = home.ledger.get("zone_before"), at + (reminder.lead_seconds or 0)
    if not (left and reminder.when.repeats and left["until"] - DAY < at <= left["until"]):
        return None
    return None if reminder.when.next_after(due - 1, ZoneInfo(left["zone"])) == due else left["until"]
