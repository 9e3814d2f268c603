"""The morning plan and the review of "someday". Code writes both, so they come with the model down."""

from core import clock
from core.text import one_line
from state.calendars import events
from state.home import Home
from state.reminders import reminders
from state.sessions.session_cards import hour
from state.tasks import deadlines, task_cards, tasks

THINGS = 3
APPOINTMENTS = 8

Briefing = tuple[str, tuple[str, ...]]  # the words, and their cards


def plan(home: Home, *, is_sent: bool = False) -> Briefing | None:
    """Appointments, at most three things, and the first step of the first. `is_sent` says that it comes by itself."""
    fixed, things = _appointments(home), tasks.ranked(home, THINGS)
    first, things = things[:1], [task for task in things if (task.slot_end or 0) <= clock.now()]
    if not (fixed or things):
        return None
    more = [f"…and {len(fixed) - APPOINTMENTS} more: `/today`"] if len(fixed) > APPOINTMENTS else []
    lines = ["🌅 Today", *fixed[:APPOINTMENTS], *more]
    if is_sent:
        deadlines.note_mentioned(home, things)
    if things:
        lines += ["If there is room:"] if fixed else []
        lines += [f"{number}. {task_cards.line(home, task)}" for number, task in enumerate(things, 1)]
    lines += task_cards.first_step(first[0]) if first and first == things[:1] else []
    return "\n".join(lines), tuple(task_cards.show(home, task) for task in first)


def _appointments(home: Home) -> list[str]:
    """From the calendar, the tasks' slots, and reminders that have lead times or are important and one-off."""
    now = clock.now()
    end = clock.day_around(now, home.zone())[1]
    found = [(e.start, f"{e.hours(home.zone())} {one_line(e.title)}") for e in events.between(home, now, end)]
    found += [
        (reminder.next_at, f"{hour(home, reminder.next_at)} {one_line(reminder.text)}")
        for reminder in reminders.due(home, end, 200)
        if reminder.next_at and now < reminder.next_at < end and not reminder.deadline
        if reminders.leads(home, reminder.id) or (reminder.important and not reminder.repeats)
    ]
    slots = [(task.slot or 0, task) for task in tasks.slotted(home, now, end)]
    found += [(at, f"{hour(home, at)} {task.label}") for at, task in slots]
    return [f"- {line}" for _, line in sorted(found)]


def review(home: Home) -> Briefing | None:
    """A few at a time, and never how many there are."""
    found = tasks.to_review(home, THINGS)
    if not found:
        return None
    shown = tuple(task_cards.show(home, tasks.update(home, task, offered=clock.now())) for task in found)
    ask = f"From someday. Want any back (`keep {shown[0]}`), or gone (`drop {shown[0]}`)? Leaving them is fine too."
    return "\n".join([ask, *(f"- {task.label}" for task in found)]), shown
