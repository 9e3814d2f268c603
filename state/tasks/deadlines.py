"""A task's deadline is brought up once while there is room to act, and once if it passes. No model is used."""

import math
from datetime import datetime, time, timedelta

from core import clock
from state.changes import history
from state.home import Home
from state.messaging import attention, outbox
from state.tasks import pace, task_cards, tasks
from state.tasks.tasks import DAY, Task

MORNING = time(9)
USUAL_MINUTES = 30  # of a task that has no estimate
MINUTES_A_DAY = 60  # of work on one task that a day has room for
MOST_DAYS = 7
LISTED = 10
WITH_BUTTONS = 4


def timers(home: Home, due: float | None, minutes: int | None) -> dict[str, float | None]:
    """The columns that follow from a deadline."""
    if due is None:
        return {"pressing_at": None, "raise_at": None}
    now, work = clock.now(), pace.minutes(home, minutes or USUAL_MINUTES)
    morning = _morning(home, due, -min(MOST_DAYS, math.ceil(work / MINUTES_A_DAY)))
    pressing_at = clock.start_of(clock.local(morning, home.zone()).date(), home.zone())
    if morning > now + 3600:
        return {"pressing_at": pressing_at, "raise_at": morning}
    # They have only just said it, so wait until half of the slack has gone.
    latest = due - work * 60 if due - work * 60 > now + 600 else due
    return {"pressing_at": min(pressing_at, now), "raise_at": _before_quiet(home, (now + latest) / 2, now)}


def next_time(home: Home) -> float | None:
    """It waits here and not in the outbox, so that it is worded when it is read, and not sent once done."""
    at = tasks.next_raise(home)
    hold = attention.current(home).hold("notice") if at and at <= clock.now() else None
    return hold.until if hold else at


def raise_due(home: Home) -> None:
    """All that are due for it share one message."""
    with home.ledger.transaction():
        now = clock.now()
        raised = [_mark_raised(home, task, now) for task in tasks.to_raise(home, now)]
        found = sorted((t for t in raised if t.status == "open"), key=lambda task: (task.due or 0) <= now)
        if not found:
            return
        shown = [task_cards.show(home, task) for task in found[:WITH_BUTTONS]]
        outbox.notice(home, f"deadline/{found[0].name}/{now}", _words(home, found), shown)
        history.note(
            home, "day", f"Raised the deadline of {', '.join(task.name for task in found[:LISTED])}."
        )


def _mark_raised(home: Home, task: Task, now: float) -> Task:
    """A deadline that is still ahead brings its task back from "someday"."""
    if task.due and task.due > now:
        return tasks.update(home, task, status="open", raise_at=_morning(home, task.due, 1))
    return tasks.update(home, task, raise_at=None)


def _words(home: Home, found: list[Task]) -> str:
    lines = [_line(home, task) for task in found[:LISTED]]
    if len(found) == 1:
        ahead = (found[0].due or 0) > clock.now()
        return "\n".join([f"📌 {lines[0]}", *(task_cards.first_step(found[0]) if ahead else [])])
    more = ["The others are in `/tasks`."] if len(found) > LISTED else []
    return "\n".join(["📌 A look at your deadlines:", *(f"- {line}" for line in lines), *more])


def _line(home: Home, task: Task) -> str:
    when = task.deadline(home.zone())
    if (task.due or 0) <= clock.now():
        return f"{task.label} was down for {when}. Move it, or let it go?"
    takes = f", and takes about {clock.span(pace.minutes(home, task.minutes) * 60)}" if task.minutes else ""
    return f"{task.label} is due {when}{takes}."


def _morning(home: Home, instant: float, days: int) -> float:
    day = clock.local(instant, home.zone()).date() + timedelta(days=days)
    return datetime.combine(day, MORNING, home.zone()).timestamp()


def _before_quiet(home: Home, at: float, now: float) -> float:
    """Held until morning, it might come after the deadline."""
    hours, zone = home.settings.quiet_hours, home.zone()
    earlier = (at - back for back in range(0, int(min(DAY, at - now)), 900))
    return next((time for time in earlier if not (hours and hours.ends_after(time, zone))), at)
