"""A focus session: one thing, one timer, and all that is unimportant held until it ends."""

from typing import Any

from core import clock
from core.errors import BadInput
from state.home import Home
from state.messaging import outbox
from state.sessions import leaving, session_changes
from state.sessions.session_cards import hour
from state.sessions.sessions import Duty, Session
from state.tasks import task_changes
from state.tasks.tasks import Task

LONGEST = 8 * 3600
MORE = 600
PATIENCE = 3600  # how long it waits for an answer once its time is up


def start(
    home: Home, seconds: float, title: str, channel: str, task: Task | None = None, check: bool = False
) -> Session:
    stretch = _stretch(home, _checked(seconds))
    middle = (clock.now() + stretch["ends_at"]) / 2 if check else None
    note = f"Began, until {hour(home, stretch['ends_at'])}."
    about = {"title": title, "channel": channel, "task": task and task.id, "seconds": seconds}
    session = session_changes.begin(home, note, kind="focus", check_at=middle, **about, **stretch)
    if task:
        task_changes.change(home, task, "Started.", **task_changes.reopened(task))
    return session


def extend(home: Home, session: Session, seconds: float = MORE) -> Session:
    """Adds to a timer that runs, or starts another stretch."""
    now = clock.now()
    if session.leave_by and session.status in ("running", "ringing"):
        raise BadInput(
            f"You stop at {hour(home, session.leave_by)} for “{session.leave_for}”. The rest will keep."
        )
    left = max(0, (session.ends_at or 0) - now) if session.status == "running" else 0
    columns = _stretch(home, _checked(left + _checked(seconds)))
    if session.status != "running":
        session_changes.count_time(home, session, working=True)
        columns |= {"status": "running", "step_started": now, "position": session.position + 1}
    return session_changes.change(
        home, session, f"More time, until {hour(home, columns['ends_at'])}.", **columns
    )


def rest(home: Home, session: Session) -> Session:
    if session.status == "resting":
        return session
    session_changes.count_time(home, session, working=False)
    end = clock.now() + home.settings.break_minutes * 60
    note = f"On a break until {hour(home, end)}."
    return session_changes.change(home, session, note, status="resting", ends_at=end, check_at=None)


def duty(home: Home, session: Session) -> Duty:
    now, end = clock.now(), session.ends_at or 0
    if session.status in ("ringing", "rested") or now > end + PATIENCE:
        return Duty(end + PATIENCE, "let_lapse", "Waits for an answer until")
    if session.status == "resting":
        return Duty(end, "end_break", "On a break until")
    if (stop := leaving.next_stop(home, now)) and stop.at < end:
        return Duty(now - 1, "cut_short", "Has to end sooner, as of")
    if session.check_at and max(now, session.check_at) < end:
        return Duty(session.check_at, "check_in", "Focus; checks in at")
    return Duty(end, "call_time", "Focus until")


def cut_short(home: Home, session: Session) -> None:
    """Ends the session early for an appointment that was made after it began."""
    stretch = _stretch(home, (session.ends_at or 0) - clock.now())
    session_changes.change(
        home, session, f"Now ends at {hour(home, stretch['ends_at'])}, to leave in time.", **stretch
    )


def check_in(home: Home, session: Session) -> None:
    session_changes.change(home, session, "Checked in at the middle.", check_at=None)
    left = clock.span((session.ends_at or 0) - clock.now())
    text = (
        f"Halfway: {left} to go on {session.title}. If you have drifted, this is a good moment to come back."
    )
    outbox.send(home, f"session/{session.name}/middle", session.channel, "receipt", text)


def call_time(home: Home, session: Session) -> None:
    ringing = session_changes.change(home, session, "Time is up.", status="ringing", check_at=None)
    if not session.leave_rings:
        session_changes.ring(home, ringing)


def end_break(home: Home, session: Session) -> None:
    session_changes.ring(home, session_changes.change(home, session, "The break is over.", status="rested"))


def _checked(seconds: float) -> float:
    if not 1 <= seconds <= LONGEST:
        raise BadInput(f"A focus session lasts from 1 s to {clock.span(LONGEST)}. Try 25m.")
    return seconds


def _stretch(home: Home, seconds: float) -> dict[str, Any]:
    """It never runs past the time to leave."""
    now = clock.now()
    stop = leaving.next_stop(home, now)
    if stop and stop.at <= now + seconds:
        return {"ends_at": stop.at, "leave_by": stop.at, "leave_for": stop.what, "leave_rings": stop.rings}
    return {"ends_at": now + seconds, "leave_by": None, "leave_for": "", "leave_rings": False}
