"""What notifications say. With `push_words` off, none of the person's words reach the push server."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from bot.push import scope, store
from bot.push.ntfy import Action, Notification
from core.clock import local
from core.messages import Button
from core.settings import Settings
from state.home import Home
from state.reminders.rings import Ring

PRIVATE = "Something is due"
QUIET, USUAL, HIGH, URGENT = 2, 3, 4, 5  # ntfy's priorities
TEXT_BYTES = 2500  # Android's delivery takes 4,000 for all of a message, buttons included
MOST_BUTTONS = 3


def sequence(home: Home, reminder: int, due: float) -> str:
    """An occurrence's standby copy, ring and nudges are one notification."""
    return f"{home.id}-r{reminder}-{int(due)}"


def notification(settings: Settings, name: str, text: str, priority: int) -> Notification:
    words = text if settings.push_words else PRIVATE
    if len(data := words.encode()) > TEXT_BYTES:
        words = data[:TEXT_BYTES].decode(errors="ignore") + "…"
    return Notification(words, "Strix", priority, name, click=settings.public_url)


def standby(home: Home, ring: Ring) -> Notification:
    name, priority = sequence(home, ring.reminder, ring.due), URGENT if ring.important else HIGH
    bare = notification(home.settings, name, f"⏰ {ring.text} (r{ring.reminder})", priority)
    return replace(
        bare, title=f"Due {_day_and_time(ring.at, home.zone())}. Strix is off, so a snooze may come late"
    )


def down(home: Home, now: float, rings_at: float, covered_until: float | None) -> Notification:
    zone, night = home.zone(), home.settings.quiet_hours
    text = f"Strix has been off or offline since about {_day_and_time(now, zone)}."
    if covered_until and covered_until > rings_at:
        which = "Reminders" if scope.parked(home) == "all" else "Important reminders"
        text += f" {which} still ring here until {local(covered_until, zone):%a %-d %b, %H:%M}."
    priority = QUIET if night and night.ends_after(rings_at, zone) else USUAL
    return Notification(text, "Strix is down", priority, f"{home.id}-down")


def with_buttons(home: Home, bare: Notification, buttons: list[Button]) -> Notification:
    """Stores a new token for each button."""
    with home.ledger.transaction():
        actions = [Action(b.label, store.new_token(home, b.line)) for b in buttons[:MOST_BUTTONS]]
    return replace(bare, actions=tuple(actions))


def _day_and_time(instant: float, zone: ZoneInfo) -> str:
    """Never "today": it is written days before it is read."""
    return f"{local(instant, zone):%a %H:%M}"
