"""When the person's zone changes, repeats follow the wall clock and one-offs keep their instant."""

from zoneinfo import ZoneInfo

from core import clock
from core.clock import local
from core.when import When
from state.home import Home
from state.ledger.connection import Row
from state.schedule import jobs, reminders


def follow_zone(home: Home) -> None:
    zone = home.zone()
    if home.ledger.get("zone") == zone.key:
        return
    with home.ledger.transaction():
        old = ZoneInfo(home.ledger.get("zone", zone.key))
        home.ledger.put("zone", zone.key)
        for reminder in home.ledger.all("SELECT * FROM reminders WHERE status = 'open' AND repeats"):
            if reminder["next_at"] and (at := _moved(reminder, reminder["lead_seconds"] or 0, old, zone)):
                home.ledger.update("reminders", reminder["id"], next_at=at)
                reminders.note(home, reminder["id"], f"Follows the clock of {zone.key} from now on.")
                reminders.reschedule(home, reminder["id"])
        for job in jobs.listing(home):
            row = jobs.get(home, job["name"])
            if at := _moved(row, 0, old, zone):
                home.ledger.update("jobs", row["id"], next_at=at)
                home.ledger.wake("Job", row["name"])


def _moved(row: Row, lead: float, old: ZoneInfo, new: ZoneInfo) -> float | None:
    """The same occurrence on the new clock, so that a day's dose is neither skipped nor doubled.

    Flying east can put it in the past; it then rings at once, labelled late.
    """
    when, due = When.load(row["rule"]), row["next_at"] + lead
    if not when.repeats or row["next_at"] <= clock.now() or when.next_after(due - 1, new) == due:
        return None  # a one-off, one that is due anyway, or a rule that names its own zone or counts hours
    same_reading = local(due, old).replace(tzinfo=new).timestamp()
    at = when.next_after(same_reading - 1, new)
    return None if at is None else at - lead
