"""What is brought up unasked: a deadline, an important task, and someone to chase. No model is used."""

import math
from datetime import date, timedelta

from core import clock
from core.clock import DAY
from state.changes import history
from state.changes.setbacks import InDoubt
from state.home import Home
from state.messaging import attention, outbox, presence
from state.tasks import chains, pace, task_cards, tasks
from state.tasks.tasks import Task

MINUTES_A_DAY = 60  # of work on one task that a day has room for
MOST_DAYS = 7  # for each task of a chain
CHASE_DAYS = 3
UNDATED_DAYS = 7  # an important task with no date is brought up this often
SAME_MORNING = 3 * 3600
LISTED = 10
WITH_BUTTONS = 4


def timers(home: Home, task: Task) -> dict[str, float | None]:
    """The columns that follow from its deadline, and from the work that must be done before that."""
    if task.due is None:
        return {"pressing_at": None, "raise_at": _next_mention(home, task) if task.important else None}
    now, due, chain = clock.now(), task.due, [task, *chains.before(home, task)]
    lengths = [pace.minutes(home, link.minutes or pace.USUAL_MINUTES) for link in chain]
    days = sum(min(MOST_DAYS, math.ceil(length / MINUTES_A_DAY)) for length in lengths)
    days += sum(CHASE_DAYS for link in chain if link.waiting)
    work, morning = sum(lengths), morning_near(home, due, -days)
    pressing_at = clock.start_of(clock.day_of(morning, home.zone()), home.zone())
    if due <= now:
        return {"pressing_at": pressing_at, "raise_at": morning_near(home, now, 1)}
    if morning > now + 3600:
        return {"pressing_at": pressing_at, "raise_at": morning}
    # They have only just said it, so wait until half of the slack has gone.
    latest = due - work * 60 if due - work * 60 > now + 600 else due
    return {"pressing_at": min(pressing_at, now), "raise_at": _before_quiet(home, (now + latest) / 2, now)}


def chase_time(home: Home, planned: str | None, slot: float | None) -> float:
    """For a wait that names no time to chase: the slot or the day that came with it, or else in a few days."""
    if planned:
        return slot or clock.morning_of(date.fromisoformat(planned), home.zone())
    return morning_near(home, clock.now(), CHASE_DAYS)


def _next_mention(home: Home, task: Task) -> float:
    """An important task is brought up each morning once it is near or its day has come."""
    now = clock.now()
    if task.planned and not task.due:
        first = clock.morning_of(date.fromisoformat(task.planned), home.zone())
        return max(first, morning_near(home, now, 1))
    return morning_near(home, now, 1 if task.due else UNDATED_DAYS)


def next_time(home: Home) -> float | None:
    """In a lapse nobody is chased until they are back."""
    return attention.first_free(home, tasks.next_raise(home, chasing=not presence.is_lapsed(home)))


def raise_due(home: Home) -> None:
    """All that are due for it share one message."""
    with home.ledger.transaction():
        now = clock.now()
        found = _take_due(home, now)
        found.sort(key=lambda task: (not task.important, (task.due or 0) <= now))
        if not found or presence.is_lapsed(home):  # the day's one message then has the deadlines
            return
        to_answer = [task if _has_passed(task) else chains.next_action(home, task) for task in found]
        shown = list(dict.fromkeys(task_cards.show(home, task) for task in to_answer[:WITH_BUTTONS]))
        outbox.notice(
            home,
            f"deadline/{found[0].name}/{now}",
            _words(home, found),
            shown,
            important=any(task.important for task in found),
        )
        history.note(home, "day", f"Brought up {', '.join(task.name for task in found[:LISTED])}.")


def pass_over(home: Home, until: float | None, noted: float) -> list[InDoubt]:
    """After the ledger has gone back, these may have been brought up. The news of that names them instead."""
    doubts = []
    for task in _take_due(home, until or noted):
        due = f", due {clock.dated(task.due, home.zone())}" if task.due else ""
        doubts.append(InDoubt(f"{task.label}{due}", important=task.important))
    return doubts


def _take_due(home: Home, now: float) -> list[Task]:
    """Those to bring up by then, which from here on count as brought up."""
    raised = [task for task in tasks.to_raise(home, now) if _mark_raised(home, task, now)]
    if not presence.is_lapsed(home):
        raised += [tasks.update(home, task, chased=True) for task in tasks.to_chase(home, now)]
    return [tasks.get(home, number) for number in dict.fromkeys(task.id for task in raised)]


def note_mentioned(home: Home, mentioned: list[Task]) -> None:
    """Another message has just named these with their deadlines, so one that was about to do so is not needed."""
    now = clock.now()
    for task in mentioned:
        if task.raise_at and task.raise_at <= now + SAME_MORNING and not _has_passed(task):
            _mark_raised(home, task, now)


def _mark_raised(home: Home, task: Task, now: float) -> bool:
    """Says whether it is worth a word. A deadline that is still ahead brings its task back from "someday"."""
    is_ahead = bool(task.due and task.due > now)
    again = morning_near(home, task.due, 1) if task.due and is_ahead else None
    is_open = is_ahead or task.status == "open"
    if task.important and is_open:
        again = _next_mention(home, task)
    tasks.update(home, task, status="open" if is_open else task.status, raise_at=again)
    is_put_off = task.important and max(task.hidden_until or 0, task.chase_at or 0) > (again or now)
    return is_open and (is_ahead or not is_put_off)


def _has_passed(task: Task) -> bool:
    return bool(task.due and task.due <= clock.now())


def _words(home: Home, found: list[Task]) -> str:
    lines = [_line(home, task) for task in found[:LISTED]]
    if len(found) == 1:
        step = task_cards.first_step(chains.next_action(home, found[0]))
        return "\n".join([f"📌 {lines[0]}", *([] if _has_passed(found[0]) or found[0].waiting else step)])
    title = "A look at your deadlines" if all(task.due for task in found) else "Worth a look"
    more = ["The others are in `/tasks`."] if len(found) > LISTED else []
    return "\n".join([f"📌 {title}:", *(f"- {line}" for line in lines), *more])


def _line(home: Home, task: Task) -> str:
    when = task.deadline(home.zone())
    if task.is_to_chase:
        due = f" It is due {when}." if when and not _has_passed(task) else ""
        return f"Any word from {task.waiting} about {task.label}? It may be time to ask.{due}"
    if _has_passed(task):
        question = "Is it done, or does it need a new date?" if task.important or task.every else ""
        return f"{task.label} was down for {when}. {question or 'Move it, or let it go?'}"
    takes = f", and takes about {clock.span(pace.minutes(home, task.minutes) * 60)}" if task.minutes else ""
    first = chains.next_action(home, task)
    start = f" It starts with {first.label}." if first.id != task.id else ""
    wait = f" You are waiting for {first.waiting}." if first.waiting else ""
    state = f"is due {when}" if when else "is one that you marked important"
    return f"{task.label} {state}{takes}.{start}{wait}"


def next_morning(home: Home) -> float:
    today = morning_near(home, clock.now(), 0)
    return today if today > clock.now() else morning_near(home, today, 1)


def is_morning(home: Home, instant: float) -> bool:
    return instant == morning_near(home, instant, 0)


def morning_near(home: Home, instant: float, days: int) -> float:
    """The morning of the day that is so many days after that of `instant`."""
    day = clock.day_of(instant, home.zone()) + timedelta(days=days)
    return clock.morning_of(day, home.zone())


def _before_quiet(home: Home, at: float, now: float) -> float:
    """Held until morning, it might come after the deadline."""
    hours, zone = home.settings.quiet_hours, home.zone()
    earlier = (at - back for back in range(0, int(min(DAY, at - now)), 900))
    return next((time for time in earlier if not (hours and hours.ends_after(time, zone))), at)
