"""Focus sessions and routines, whose ids are such as s3."""

from contextlib import suppress
from typing import Annotated

from core.errors import BadInput
from core.messages import LOCAL
from core.text import one_line
from core.when import parse_duration
from state.commands import Arg, Reply, Request, command
from state.home import Home
from state.kinds import ids
from state.messaging import outbox
from state.sessions import focus, session_cards, session_changes, sessions, walkthrough
from state.sessions.sessions import Session
from state.tasks import pace, task_fields, tasks

USUAL_MINUTES = 25
LONGEST_START = 50  # minutes; a longer task takes several rounds
_LENGTH = r"[0-9]{1,3} ?(?:m|mins?|minutes|h|hours?)"
Id = Annotated[str, Arg("A session, such as s3")]
Step = Annotated[int, Arg("The step that is meant, so that a second tap does nothing")]


@command(
    "focus",
    about="Start a focus session",
    words=rf"focus (?P<duration>{_LENGTH})(?: (?:on )?(?P<text>.+))?",
)
def start_focus(
    request: Request,
    duration: Annotated[str, Arg("Such as 25m")],
    text: Annotated[str, Arg("What you work on, or a task such as t7")] = "",
    *,
    check: Annotated[bool, Arg("Check in at the middle")] = False,
) -> Reply:
    """Start a focus session, such as 25m on the tax return. The text may be a task's id."""
    home, title = request.home, task_fields.line(request.home, text)
    task = tasks.still_open(home, title) if ids.letter(title) == "t" else tasks.same_as(home, title)
    title = one_line(task.text if task else title or "Focus", 200)
    return started(request, focus.start(home, _seconds(duration), title, request.channel, task, check))


@command("start", ids="t")
def start_task(request: Request, id: Annotated[str, Arg("A task, such as t7")]) -> Reply:
    """Start a focus session on a task, for as long as the rest of it is likely to take."""
    home, task = request.home, tasks.still_open(request.home, id)
    if (on := sessions.current(home)) and on.task == task.id and on.status == "running":
        return _changed(request, on)
    left = pace.minutes(home, task.minutes) - int(task.spent // 60) if task.minutes else 0
    return start_focus(request, f"{min(left, LONGEST_START) if left > 0 else USUAL_MINUTES}m", task.name)


@command("next", words="next")
def next_step(request: Request, id: Id = "", step: Step = 0) -> Reply | None:
    """Go on to a routine's next step."""
    return _go_on(request, id, step, skipped=False)


@command("skip", ids="s")
def skip_step(request: Request, id: Id, step: Step = 0) -> Reply | None:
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
def back(request: Request, id: Id) -> Reply:
    """Go back a step in a routine."""
    return _changed(request, walkthrough.go_back(request.home, _open(request.home, id, "routine")))


@command("done", ids="s")
def done(request: Request, id: Id) -> Reply | None:
    """In a routine, it is the step that is done."""
    session = sessions.get(request.home, id)
    if session.kind == "routine":
        return next_step(request, session.name)
    return _end(request, session, "done")


@command("drop", ids="s")
@command("stop", ids="s", words=r"(?:stop|end) (?:focus|routine)")
def stop(request: Request, id: Id = "") -> Reply | None:
    session = _meant(request, id)
    if session is None:
        return None
    return _end(request, session, "stopped")


@command("snooze", ids="s")
@command("more", ids="s")
def more(request: Request, id: Id, when: Annotated[str, Arg("How much longer (10 min)")] = "") -> Reply:
    """Give a focus session more time."""
    seconds = _seconds(when.removeprefix("for ") or "10")
    return _changed(request, focus.extend(request.home, _open(request.home, id), seconds))


@command("break", ids="s")
def take_break(request: Request, id: Id) -> Reply:
    """Take a break from a focus session."""
    return _changed(request, focus.rest(request.home, _open(request.home, id)))


def as_it_stands(home: Home, session: Session) -> Reply:
    return Reply(session_cards.show(home, session), (session.name,), about=session.name)


def started(request: Request, session: Session) -> Reply:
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
    return Reply(text, (session.name,), shown=True, react="👍" if in_place else "", about=session.name)


def _end(request: Request, session: Session, status: sessions.Status) -> Reply:
    if not session.is_over:
        session = session_changes.end(request.home, session, status)
    return _changed(request, session)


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
