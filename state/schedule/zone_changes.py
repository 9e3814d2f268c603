"""When the person's zone changes, repeats follow the wall clock and one-offs keep their instant."""

from zoneinfo import ZoneInfo

from core import clock
from core.clock import friendly, load_zone, local
from core.when import When, parse_days
from state.home import Home
from state.memory import blocks
from state.schedule import jobs, reminders


def travel(home: Home, zone: str, until: str, now: float) -> str:
    """Sets the zone. With `until`, the one that they left comes back by itself."""
    there, trip = load_zone(zone), home.ledger.get("trip") or {}
    back = trip["back"] if trip.get("zone") == home.zone().key else home.zone().key
    end = (
        parse_days(f"until {until.strip().lower().removeprefix('until ')}", now, there)[1]
        if until.strip()
        else None
    )
    home.ledger.put("trip", {"zone": there.key, "back": back, "until": end} if end else None)
    _set_zone(home, there.key)
    follow_zone(home)
    returns = f" It goes back to {back} {friendly(end, clock.now(), there)}." if end else ""
    return f"Your time zone is {there.key} now, where it is {local(clock.now(), there):%H:%M}.{returns}"


def follow_zone(home: Home) -> None:
    _end_trip(home)
    zone = home.zone()
    if home.ledger.get("zone") == zone.key:
        return
    with home.ledger.transaction():
        old = ZoneInfo(home.ledger.get("zone", zone.key))
        home.ledger.put("zone", zone.key)
        for reminder in reminders.open_repeats(home):
            if at := _moved(reminder.when, reminder.next_at, reminder.lead_seconds or 0, old, zone):
                paused = reminders.pause_end(reminder, at + (reminder.lead_seconds or 0))
                reminders.update(
                    home, reminder.id, next_at=reminders.following(home, reminder, at) if paused else at
                )
                reminders.note(home, reminder.id, f"Follows the clock of {zone.key} from now on.")
                reminders.reschedule(home, reminder.id)
        for job in jobs.open_jobs(home):
            if at := _moved(job.when, job.next_at, 0, old, zone):
                jobs.move(home, job, at)


def _end_trip(home: Home) -> None:
    trip = home.ledger.get("trip")
    if trip and trip["until"] <= clock.now():
        if home.zone().key == trip["zone"]:  # or else they have gone on somewhere, and said so
            _set_zone(home, trip["back"])
        home.ledger.put("trip", None)


def _set_zone(home: Home, zone: str) -> None:
    store = blocks.open_blocks(home)
    current = next((block for block in store.all() if block.label == "time_zone"), None)
    if current:
        store.set("time_zone", zone, current.version)
    else:
        store.create("time_zone", zone)


def _moved(when: When, next_at: float | None, lead: float, old: ZoneInfo, new: ZoneInfo) -> float | None:
    """The same occurrence on the new clock, so that a day's dose is neither skipped nor doubled.

    Flying east can put it in the past; it then rings at once, labelled late.
    """
    due = (next_at or 0) + lead
    if not when.repeats or (next_at or 0) <= clock.now() or when.next_after(due - 1, new) == due:
        return None  # a one-off, one that is due anyway, or a rule that names its own zone or counts hours
    same_reading = local(due, old).replace(tzinfo=new).timestamp()
    at = when.next_after(same_reading - 1, new)
    return None if at is None else at - lead
