"""How a plan reads, and the card that accepts it."""

from datetime import date

from core import clock
from core.messages import Button
from core.text import one_line
from state.day.replanning import LeftOver, Plan
from state.home import Home
from state.messaging import cards
from state.sessions.session_cards import hour
from state.tasks import tasks

MOST_LINES = 30
MOST_LEFT_OVER = 8
UNCHANGED = "Nothing changes until you accept it."


def words(home: Home, plan: Plan) -> str:
    day = day_name(home, plan.day)
    if not (plan.slots or plan.left_over):
        return f"No task is down for {day}. The time is yours."
    timed = [
        (slot.start, slot.end, f"{one_line(slot.task.text, 60)} ({slot.task.name})") for slot in plan.slots
    ]
    timed += [(busy.start, busy.end, f"📅 {one_line(busy.what, 60)}") for busy in plan.busy]
    lines = [f"- {hour(home, start)}-{hour(home, end)} {what}" for start, end, what in sorted(timed)]
    left = [
        f"- {one_line(left.task.text, 60)} ({left.task.name}) {where(home, left)}"
        for left in by_need(plan)[: MOST_LEFT_OVER + 1]
    ]
    return "\n".join(
        [
            f"🗓 The plan for {day}, from {hour(home, plan.window[0])}",
            *_cut(lines, MOST_LINES, "…and more after that."),
            *(["What does not fit:"] if left else []),
            *_cut(
                left, MOST_LEFT_OVER, "The rest is kept too, on the next days that have room or where it is."
            ),
        ]
    )


def _cut(lines: list[str], most: int, more: str) -> list[str]:
    return [*lines[:most], more] if len(lines) > most else lines


def by_need(plan: Plan) -> list[LeftOver]:
    """Those that cannot be moved come first, since they need a decision."""
    return sorted(plan.left_over, key=lambda left: (left.goes_to is not None, left.behind is not None))


def where(home: Home, left: LeftOver) -> str:
    """Such as "goes to tomorrow (Tue)."."""
    task, zone = left.task, home.zone()
    if left.goes_to:
        return f"goes to {day_name(home, left.goes_to)}."
    if left.behind:
        return f"stays on your list, since “{one_line(left.behind.text, 60)}” comes first."
    dated = [link for link in (task, *tasks.later_than(home, task)) if link.due]
    if not dated:
        return "stays on your list, with no slot."
    first = min(dated, key=lambda link: link.due or 0)
    what = "it" if first is task else f"“{one_line(first.text, 60)}”"
    return (
        f"stays, with no slot: {what} is due {first.deadline(zone)}. Make it smaller, or ask for more time."
    )


def day_name(home: Home, day: date) -> str:
    return clock.day_name(clock.start_of(day, home.zone()), home.zone())


def offer(home: Home, plan: Plan) -> str:
    """Draws the card that accepts it, and returns its subject."""
    subject = _subject(plan.key)
    cards.show(home, subject, "The new plan", [Button("Use this plan", f"use-plan {plan.key}", "primary")])
    return subject


def close(home: Home, key: str, note: str) -> None:
    if cards.get(home, _subject(key)):
        cards.show(home, _subject(key), "The new plan", note=note)


def mark_accepted(home: Home, key: str) -> None:
    cards.keep(home, _subject(key))
    close(home, key, "This is the plan.")


def _subject(key: str) -> str:
    return f"plan:{key.rpartition('-')[2]}"
