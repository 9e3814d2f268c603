"""Says what is stored about a reminder, for its receipt and for lists."""

from itertools import islice

from core import clock
from core.clock import span, with_weekday
from core.text import one_line
from state.home import Home
from state.reminders import reminders
from state.reminders.open_reminders import Open
from state.reminders.reminders import Reminder

_STATES = {"sent": "waits for an answer", "waiting": "waits for an answer", "scheduled": ""}


def receipt(home: Home, number: int, hangs_on: str = "") -> str:
    """One line, from what is stored."""
    reminder, now, zone = reminders.get(home, number), clock.now(), home.zone()
    at = reminder.next_at or reminder.when.first
    line = f"Reminder r{number} set for {with_weekday(at, now, zone)}"
    if now < at < now + 12 * 3600:
        line += f" (in {span(at - now)})"
    if later := list(islice(reminders.times(home, reminder, at), 1, 3)):
        line += f", then {', '.join(with_weekday(t, now, zone) for t in later)}…"
    before = [
        f"{one_line(lead.text, 40)} {with_weekday(lead.next_at, now, zone)}"
        for lead in reminders.leads(home, number)
        if lead.next_at
    ]
    facts = [hangs_on, *manner_of(reminder), before and f"first: {'; '.join(before)}"]
    return f"{line}: {one_line(reminder.text, 200)}" + "".join(f" ({fact})" for fact in facts if fact)


def as_it_stands(home: Home, number: int) -> str:
    """Empty for one that has ended."""
    reminder = reminders.get(home, number)
    if reminder.status != "open":
        return ""
    known = [
        reminder.label,
        reminder.next_at and with_weekday(reminder.next_at, clock.now(), home.zone()),
        reminder.repeats and reminder.when.phrase,
        reminder.important and "important",
        *manner_of(reminder),
    ]
    return ", ".join(str(fact) for fact in known if fact)


def manner_of(reminder: Reminder) -> list[str]:
    night = ", at night too" if reminder.nag_at_night else ""
    facts = [
        reminder.leave and "a time to leave",
        reminder.wait_after_done and f"again {reminder.wait_after_done} after each Done",
        reminder.nag_seconds and f"rings every {span(reminder.nag_seconds)} until you answer{night}",
        reminder.expires_seconds and f"passes after {span(reminder.expires_seconds)}",
    ]
    return [str(fact) for fact in facts if fact]


def facts(home: Home, item: Open) -> str:
    """What a list says after a reminder's text."""
    now, zone = clock.now(), home.zone()
    known = [clock.friendly(item.at, now, zone)]
    if item.leads_to:
        known.append(f"for {clock.friendly(item.leads_to, now, zone)}")
    if item.is_waiting and item.next_at and item.next_at < clock.day_around(now, zone)[1]:
        known.append(f"again {clock.friendly(item.next_at, now, zone)}")
    state = _STATES.get(item.status, item.status)
    if item.state == "snoozed" and item.ring_at and item.ring_at != item.at:
        state = f"one {'moved to' if item.was_moved else 'snoozed until'} {clock.friendly(item.ring_at, now, zone)}"
    elif item.was_moved:
        state = "moved once"
    return ", ".join(filter(None, [*known, item.phrase, "important" if item.important else "", state]))
