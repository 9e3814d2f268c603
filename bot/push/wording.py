"""What notifications say. With `push_words` off, none of the person's words reach the push server."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from bot import alerts
from bot.push import scope
from bot.push.ntfy import Notification
from core.clock import local
from core.settings import Settings
from state.home import Home
from state.messaging import tone
from state.reminders import firing, reminders, trip_times
from state.reminders.rings import Ring

PRIVATE = "Something is due"
QUIET, USUAL, HIGH, URGENT = 2, 3, 4, 5  # ntfy's priorities; below 4, a dozing Android phone gets it late
TEXT_BYTES, SNOOZED_BYTES = 1000, 200  # Android's delivery takes 4,000 for all of a message, buttons included


def thread(home: Home, reminder: int, due: float) -> str:
    """The start of the sequence ids of one occurrence. A later one of a thread takes the earlier off the phone."""
    return f"{home.id}-r{reminder}-{int(due)}"


def thread_of(sequence: str) -> str:
    return sequence.partition("_")[0]


def sequence(home: Home, reminder: int, due: float, at: float) -> str:
    """A ring shares its id with its standby copy and nothing else, since Android sounds once for each id."""
    first = thread(home, reminder, due)
    return first if int(at) == int(due) else f"{first}_{int(at)}"


def notification(settings: Settings, name: str, text: str, priority: int, page: str) -> Notification:
    words = alerts.clipped(text, TEXT_BYTES) if settings.push_words else PRIVATE
    click = settings.public_url and settings.public_url.rstrip("/") + page
    return Notification(words, "Strix", priority, name, click=click)


def standby(home: Home, reminder: reminders.Reminder, ring: Ring) -> Notification:
    name, priority = sequence(home, ring.reminder, ring.due, ring.at), URGENT if ring.important else HIGH
    words = " · ".join([ring.text, *firing.all_cautions(home, reminder, ring.due)])
    text, page = f"⏰ {words} (r{ring.reminder})", alerts.page_of(ring.reminder)
    bare = notification(home.settings, name, tone.of_text(home, text), priority, page)
    return replace(
        bare, title=f"Due {_day_and_time(ring.at, trip_times.zone_at(home, ring.at))}. Strix is off"
    )


def snoozed(first: Notification) -> Notification:
    text = alerts.clipped(first.text, SNOOZED_BYTES)
    return replace(first, text=text, title="Snoozed. Strix is off", priority=max(first.priority, HIGH))


def down(home: Home, now: float, rings_at: float, covered_until: float | None) -> Notification:
    zone, night = home.zone(), home.settings.quiet_hours
    text = f"Strix has been off or offline since about {_day_and_time(now, zone)}."
    if covered_until and covered_until > rings_at:
        which = "Reminders" if scope.parked(home) == "all" else "Important reminders"
        text += f" {which} still ring here until {local(covered_until, zone):%a %-d %b, %H:%M}."
    priority = QUIET if night and night.ends_after(rings_at, zone) else USUAL
    return Notification(text, "Strix is down", priority, f"{home.id}-down")


def _day_and_time(instant: float, zone: ZoneInfo) -> str:
    """Never "today": it is written days before it is read."""
    return f"{local(instant, zone):%a %H:%M}"
