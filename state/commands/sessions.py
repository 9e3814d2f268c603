"""Focus sessions and routines, whose ids are such as s3."""

import re
from contextlib import suppress

from core import clock
from core.errors import BadInput
from core.messages import LOCAL
from core.text import one_line
from core.when import parse_duration, parse_until
from state.commands.base import Reply, Request, command
from state.day import (
    focus,
    pace,
    routines,
    schedules,
    session_cards,
    session_changes,
    sessions,
    task_fields,
    tasks,
    walkthrough,
)
from state.day.sessions import Session
from state.home import Home
from state.messaging import outbox

USUAL_MINUTES = 25
LONGEST_START = 50  # minutes; a longer task takes several rounds
_LENGTH = r"[0-9]{1,3} ?(?:m|mins?|minutes|h|hours?)"
_NAMING_ROUTINE = r"(?:routine |(?=.+ routine$))(?P<name>.+)"
_FOCUS = {
    "duration": "Such as 25m",
    "text": "What you work on, or a task such as t7",
    "check": "Check in at the middle",
}
_ROUTINE = {
    "name": "A file in state/routines",
    "by": "When you must be out of the door",
    "when": "Have it start by itself, such as: weekdays at 7. Or: off",
}


@command(
    "focus",
    about="Start a focus session",
    hints=_FOCUS,
    words=rf"focus (?P<duration>{_LENGTH})(?: (?:on )?(?P<text>.+))?",
)
def start_focus(request: Request, duration: str, text: str = "", *, check: bool = False) -> Reply:
    home, title = request.home, task_fields.line(request.home, text)
    task = (
        tasks.still_open(home, title) if re.fullmatch(r"(?i)t[0-9]+", title) else tasks.same_as(home, title)
    )
    title = one_line(task.text if task else title or "Focus", 200)
    return _started(request, focus.start(home, _seconds(duration), title, request.channel, task, check))


@command("start", ids="t")
def start_task(request: Request, id: str) -> Reply:
    """For as long as the rest of it is likely to take."""
    home, task = request.home, tasks.still_open(request.home, id)
    if (on := sessions.current(home)) and on.task == task.id and on.status == "running":
        return _changed(request, on)
    left = pace.minutes(home, task.minutes) - int(task.spent // 60) if task.minutes else 0
    return start_focus(request, f"{min(left, LONGEST_START) if left > 0 else USUAL_MINUTES}m", task.name)


@command("routine", about="Walk through a routine", hints=_ROUTINE, words=_NAMING_ROUTINE)
def start_routine(request: Request, name: str = "", *, by: str = "", when: str = "") -> Reply | None:
    home = request.home
    if not name.strip():
        return Reply(listed(home))
    if when.strip().lower() in schedules.OFF and any(name == known.name for known in schedules.listing(home)):
        return Reply(schedules.put(home, "routine", name, when, request.at))  # its file may be gone
    try:
        routines.path_of(home, name)
    except BadInput:
        if request.by == "word":  # such as "I need a better routine"
            return None
        raise
    routine = routines.read(home, name)
    leave_by = parse_until(by, request.at, home.zone()) if by.strip() else None
    if when.strip():
        return Reply(schedules.put(home, "routine", routine.name, when, request.at, by.strip()))
    if leave_by and leave_by > clock.now() + 12 * 3600:
        at = clock.friendly(leave_by, clock.now(), home.zone())
        raise BadInput(f"That time to leave is {at}. Give one within 12 hours, or none.")
    return _started(request, walkthrough.start(home, routine, request.channel, leave_by))


def listed(home: Home) -> str:
    times = {known.name: f" ({known.when.phrase})" for known in schedules.listing(home)}
    lines = [f"- {name}{times.get(name, '')}" for name in routines.names(home)]
    return (
        "\n".join(lines)
        or f"There are no routines yet. Write a list in {routines.FOLDER}/NAME.md, or ask me to."
    )


@command("next", words="next")
def next_step(request: Request, id: str = "", step: int = 0) -> Reply | None:
    return _go_on(request, id, step, skipped=False)


@command("skip", ids="s")
def skip_step(request: Request, id: str, step: int = 0) -> Reply | None:
    return _go_on(request, id, step, skipped=True)


def _go_on(request: Request, id: str, step: int, skipped: bool) -> Reply | None:
    """A button names its step, so that a double tap does not pass over the next one unseen."""
    session = _meant(request, id)
    if session is None or session.kind != "routine":
        if request.by == "word" and not id:
            return None
        raise BadInput("No routine is under way. Start one with: routine NAME")
    if not session.is_over and step in (0, session.position + 1):
        session = walkthrough.go_on(request.home, session, skipped)
    return _changed(request, session)


@command("back", ids="s")
def back(request: Request, id: str) -> Reply:
    return _changed(request, walkthrough.go_back(request.home, _open(request.home, id, "routine")))


@command("done", ids="s")
def done(request: Request, id: str) -> Reply | None:
    """In a routine, it is the step that is done."""
    session = sessions.get(request.home, id)
    if session.kind == "routine":
        return next_step(request, session.name)
    return _changed(
        request, session if session.is_over else session_changes.end(request.home, session, "done")
    )


@command("drop", ids="s")
@command("stop", ids="s", words=r"(?:stop|end) (?:focus|routine)")
def stop(request: Request, id: str = "") -> Reply | None:
    session = _meant(request, id)
    if session is None:
        return None
    return _changed(
        request, session if session.is_over else session_changes.end(request.home, session, "stopped")
    )


@command("snooze", ids="s")
@command("more", ids="s")
def more(request: Request, id: str, when: str = "") -> Reply:
    seconds = _seconds(when.removeprefix("for ") or "10")
    return _changed(request, focus.extend(request.home, _open(request.home, id), seconds))


@command("break", ids="s")
def take_break(request: Request, id: str) -> Reply:
    return _changed(request, focus.rest(request.home, _open(request.home, id)))


def as_it_stands(home: Home, session: Session) -> Reply:
    return Reply(session_cards.show(home, session), (session.name,), about=session.name)


def _started(request: Request, session: Session) -> Reply:
    """It gets a post of its own, since a timer cannot change the answer to a press or a slash command."""
    reply = as_it_stands(request.home, session)
    if request.by == "agent" or (request.by == "word" and request.channel == LOCAL):
        return reply
    outbox.send(
        request.home, f"session/{session.name}", request.channel, "receipt", reply.text, cards=reply.cards
    )
    return Reply(f"Started: {session.title}", shown=True, react="👍", about=session.name)


def _changed(request: Request, session: Session) -> Reply:
    """Where its message changes in place, a typed word needs only a reaction."""
    text = session_cards.show(request.home, session)
    in_place = request.by == "word" and request.channel == session.channel != LOCAL
    return Reply(text, (session.name,), shown=True, react="👍" * in_place, about=session.name)


def _meant(request: Request, id: str) -> Session | None:
    return sessions.get(request.home, id) if id else sessions.current(request.home)


def _open(home: Home, id: str, kind: str = "focus") -> Session:
    session = sessions.get(home, id)
    if session.is_over or session.kind != kind:
        raise BadInput(
            f"{session.title} has ended." if session.is_over else f"{session.title} is not a {kind}."
        )
    return session


def _seconds(duration: str) -> float:
    """A bare number is minutes."""
    with suppress(ValueError):
        return float(duration) * 60
    return parse_duration(duration)
