"""The answer to "what now?": one task, chosen in code."""

from dataclasses import dataclass

from core import clock
from core.errors import BadInput
from core.text import one_line
from state.day import busy
from state.home import Home
from state.sessions import leaving
from state.sessions.leaving import Stop
from state.sessions.session_cards import hour
from state.tasks import pace, tasks
from state.tasks.tasks import Energy, Task

NEAR = 3 * 3600  # an appointment further off than this does not bear on the choice


@dataclass(frozen=True)
class Choice:
    task: Task | None
    reason: str  # why this one, or why there is none
    minutes: int | None = None  # how long it is likely to take this person


def what_now(home: Home, minutes: int | None = None, energy: Energy | None = None) -> Choice:
    """Of what fits the time and energy: the current slot, a close deadline, then today's plan, then the best match."""
    if minutes is not None and minutes < 1:
        raise BadInput("The minutes that you have must be 1 or more.")
    now = clock.now()
    room, stop = _room(home, now, minutes)
    if stop and not minutes and any(taken.end >= stop.at for taken in busy.between(home, now, now + 1)):
        return Choice(None, f"Next is {_named(home, stop)}, so nothing else for now.")
    longest = None if room is None else room / pace.ratio(home, "task")
    task = next(iter(tasks.ranked(home, 1, longest, energy or "")), None) if room != 0 else None
    if task is None:
        return Choice(None, _why_none(home, room, stop) + _next_slot(home, None))
    reason = _why(home, task, room, energy) + _next_slot(home, task)
    if stop and room:
        reason += f" You have {clock.span(room * 60)} before {_named(home, stop)}."
    return Choice(task, reason, task.minutes and pace.minutes(home, task.minutes))


def _next_slot(home: Home, chosen: Task | None) -> str:
    """Slots do not ring, so each answer says which comes next."""
    now = clock.now()
    coming = tasks.slotted(home, now, clock.day_around(now, home.zone())[1])
    task = next((task for task in coming if task != chosen and (task.slot or 0) > now), None)
    return f" Next is “{one_line(task.text)}” at {hour(home, task.slot)}." if task else ""


def _room(home: Home, now: float, minutes: int | None) -> tuple[int | None, Stop | None]:
    """The minutes that they have, and the appointment if that is what limits them."""
    stop = leaving.next_stop(home, now)
    if stop and stop.at - now < (minutes * 60 if minutes else NEAR):
        return int((stop.at - now) // 60), stop
    return minutes, None


def _why(home: Home, task: Task, room: int | None, energy: Energy | None) -> str:
    now, zone = clock.now(), home.zone()
    if task.waiting:
        return f"It is time to ask {task.waiting} about it."
    if task.slot and task.slot - tasks.SLOT_LEAD <= now < (task.slot_end or 0):
        return f"It is planned for {hour(home, task.slot)}."
    if _is_pressing(task):
        return f"It is due {task.deadline(zone)}."
    if later := next(filter(_is_pressing, tasks.later_than(home, task)), None):
        return f"It comes before “{one_line(later.text)}”, which is due {later.deadline(zone)}."
    if task.important:
        return "You marked it important."
    if task.planned:
        return "It is on today's plan."
    suits = [
        "fits your time" if room and task.minutes else "",
        {"low": "takes little energy", "high": "makes good use of your energy"}.get(task.energy, "")
        if energy == task.energy
        else "",
    ]
    if any(suits):
        return f"It {' and '.join(filter(None, suits))}."
    if task.due and task.due > now:
        return f"It is due {task.deadline(zone)}, so there is room."
    return "You have made a start on it." if task.spent else "It is next on your list."


def _is_pressing(task: Task) -> bool:
    return bool(task.due and task.pressing_at and task.pressing_at <= clock.now() < task.due)


def _why_none(home: Home, room: int | None, stop: Stop | None) -> str:
    if not tasks.count(home):
        return "Nothing is on your list. The time is yours."
    best = next(iter(tasks.ranked(home, 1)), None)
    if best is None:
        return "Nothing needs you right now. The rest is kept for later."
    if stop:
        return f"Nothing on your list fits before {_named(home, stop)}. The time is yours."
    start = f" If you want a start on {best.name}: {best.first_step}" if best.first_step else ""
    return f"Nothing on your list fits {'that time' if room else 'that energy'}. Resting is fine.{start}"


def _named(home: Home, stop: Stop) -> str:
    return f"“{stop.what}” at {clock.local(stop.at, home.zone()):%H:%M}"
