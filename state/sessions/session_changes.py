"""What focus sessions and routines share: beginning, changing and ending. Call in a transaction."""

from typing import Any

from core import clock
from core.errors import BadInput
from state.changes import history
from state.home import Home
from state.kinds import Fields
from state.messaging import outbox
from state.sessions import session_cards, sessions
from state.sessions.sessions import Session, Status
from state.tasks import task_changes, tasks

HOLD = "a focus session"
_ENDINGS = {"done": "Done.", "stopped": "Stopped.", "lapsed": "Closed quietly, with no answer."}


def begin(home: Home, note: str, **columns: Any) -> Session:
    """The new session takes the place of any that is under way."""
    earlier = sessions.current(home)
    if earlier:
        _end(home, earlier, "stopped")
    session = sessions.insert(home, **columns)
    history.note(home, session.name, note)
    _announce(home, session)
    return session


def change(home: Home, session: Session, note: str, **columns: Any) -> Session:
    changed = sessions.update(home, session, **columns)
    history.note(home, session.name, note)
    _announce(home, changed)
    return changed


def end(home: Home, session: Session, status: Status) -> Session:
    ended = _end(home, session, status)
    _hold(home)
    return ended


def _end(home: Home, session: Session, status: Status) -> Session:
    count_time(home, session, working=status == "done")
    task = tasks.lookup(home, session.task)
    if task and status == "done" and not task.is_closed:
        task_changes.finish(home, task)
    ended = sessions.update(home, session, status=status)
    history.note(home, session.name, _ENDINGS[status])
    _redraw(home, ended)
    return ended


def count_time(home: Home, session: Session, working: bool) -> None:
    """Adds the stretch to its task. `working` says that they went on past the timer until now."""
    task = tasks.lookup(home, session.task)
    if task and session.status in ("running", "ringing"):
        until = clock.now() if working else min(clock.now(), session.ends_at or 0)
        task_changes.change(home, task, spent=task.spent + max(0, until - session.step_started))


def ring(home: Home, session: Session) -> None:
    """A change in place makes no sound, so a timer that runs out needs a message of its own."""
    key = f"session/{session.name}/{clock.now()}"
    text = session_cards.show(home, session)
    outbox.send(home, key, session.channel, "asked", text, cards=[session.name], important=True)


def _announce(home: Home, session: Session) -> None:
    _redraw(home, session)
    _hold(home)


def _redraw(home: Home, session: Session) -> None:
    session_cards.show(home, session)
    home.ledger.wake(session.workflow, session.name)


def _hold(home: Home) -> None:
    """The hold on messages has its own end, so nothing stays held if the worker is not there to lift it."""
    on = sessions.current(home)
    outbox.hold(home, HOLD, on.ends_at if on and on.kind == "focus" and on.status == "running" else None)


def restore(home: Home, number: int, old: Fields | None) -> None:
    on, fields = sessions.current(home), old or {"status": "stopped"}
    if on and on.id != number and fields["status"] not in sessions.OVER:
        raise BadInput(f"{on.title} is on now. Stop it first: stop {on.name}")
    _announce(home, sessions.update(home, sessions.get(home, number), **fields))
