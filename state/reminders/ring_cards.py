"""The buttons under a reminder's message. They follow from its occurrence, so any change redraws them."""

from dataclasses import replace

from core import clock
from core.clock import friendly, local, with_weekday
from core.messages import Button, Card
from core.when import parse
from state.home import Home
from state.messaging import cards
from state.reminders import earlier, occurrences, reminders, ties
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder

LATER = {
    "In 1 hour": "in 1 hour",
    "In 3 hours": "in 3 hours",
    "Tomorrow morning": "tomorrow at 9:00",
    "In a week": "in 7 days",
}
_NOTES = {
    "skipped": "Not this time.",
    "dropped": "Dropped.",
    "moved": "Moved.",
    "passed": "This one has passed.",
}


def refresh(home: Home, number: int) -> Card:
    occurrence = occurrences.get(home, number)
    reminder = reminders.get(home, occurrence.reminder)
    buttons, note = _buttons(reminder, occurrence), _note(home, occurrence)
    if occurrence.is_live and earlier.maybe_done_at(home, reminder, occurrence.due):
        buttons.insert(1, Button("That was it", f"same {occurrence.name}"))
    card = still_possible(home, occurrence, Card(occurrence.name, reminder.text, tuple(buttons), note))
    cards.show(home, card.subject, card.label, card.buttons, note)
    return card


def expiry(home: Home, reminder: Reminder, ends_at: float | None) -> float | None:
    """When it passes, if the person gave it that end. A lead, or one before an event, ends by itself."""
    return None if reminder.deadline or ties.of(home, reminder.id) else ends_at


def still_possible(home: Home, occurrence: Occurrence, card: Card) -> Card:
    """Without the snoozes that would ring after it has expired."""
    ends = occurrence.ends_at and expiry(home, reminders.get(home, occurrence.reminder), occurrence.ends_at)
    if not ends:
        return card
    waits = {"Snooze": "in 15 minutes", **LATER}
    too_late = {label for label, wait in waits.items() if parse(wait, clock.now(), home.zone()).first >= ends}
    return replace(card, buttons=tuple(button for button in card.buttons if button.label not in too_late))


def ask_before_ending(home: Home, reminder: Reminder, occurrence: Occurrence) -> None:
    buttons = [
        Button("Not today", f"skip {occurrence.name}", "primary"),
        Button("End the series", f"drop {reminder.name}"),
        Button("Keep it", f"keep {occurrence.name}"),
    ]
    cards.show(home, occurrence.name, reminder.text, buttons, "This one repeats. End it for good?")


def at_time(home: Home, instant: float) -> str:
    """Such as "at 08:04", or with the day if that is not today."""
    return friendly(instant, clock.now(), home.zone()).removeprefix("today ")


def _buttons(reminder: Reminder, occurrence: Occurrence) -> list[Button]:
    name = occurrence.name
    done, undo = Button("Done", f"done {name}", "primary"), Button("Undo", f"undo {name}", typed=False)
    drop = Button("Drop", f"drop {name}", "more" if reminder.repeats or reminder.important else "plain")
    let_go = [Button("Not today", f"skip {name}"), drop] if reminder.repeats else [drop]
    match occurrence.status:
        case "open":
            later = [Button(label, f"snooze {name} {when}", "more") for label, when in LATER.items()]
            return [done, Button("Snooze", f"snooze {name}"), *let_go, *later]
        case "snoozed":
            return [done, *let_go, undo]
        case "done" | "skipped" | "dropped":
            return [undo]
    return []


def _note(home: Home, occurrence: Occurrence) -> str:
    if occurrence.status == "done" and occurrence.answered_at:
        # With the weekday, since the message is read on later days too.
        return f"Done, {local(occurrence.answered_at, home.zone()):%a %H:%M}."
    if occurrence.status == "snoozed" and occurrence.ring_at:
        return f"Snoozed until {with_weekday(occurrence.ring_at, clock.now(), home.zone())}."
    return _NOTES.get(occurrence.status, "")
