"""A session follows the task that it is about, and lists the tasks that were parked during it."""

from state.changes import setbacks
from state.home import Home
from state.sessions import session_cards, session_changes, sessions
from state.tasks import task_cards, task_changes, tasks
from state.tasks.tasks import Status, Task


@task_changes.on_add.listen
def park(home: Home, added: list[Task]) -> None:
    session = sessions.current(home)
    if added and session and session.kind == "focus" and session.status == "running":
        for task in added:
            tasks.update(home, task, session=session.id)
        session_cards.show(home, session)


@task_changes.before_close.listen
def end_with_task(home: Home, task: Task, status: Status) -> None:
    session = sessions.current(home)
    if session and session.task == task.id:
        session_changes.end(home, session, "done" if status == "done" else "stopped")


@task_cards.is_under_way.listen
def is_under_way(home: Home, task: Task) -> bool:
    session = sessions.current(home)
    return session is not None and session.task == task.id


@task_cards.on_change.listen
def redraw(home: Home, task: Task, note: str) -> bool:
    session = sessions.newest(home)
    if session is None or (session.task != task.id and session.id != task.session):
        return False
    session_cards.show(home, session)
    return session.task == task.id and not session.is_over


@setbacks.on_set_while_ahead.listen
def count_again(home: Home, since: float, ahead: float) -> None:
    """Or a session that began while the clock was ahead would hold back reminders until that future came."""
    session = sessions.current(home)
    if session and session.step_started > since:
        times = {name: getattr(session, name) for name in ("step_started", "ends_at", "check_at", "leave_by")}
        right = {name: at - ahead for name, at in times.items() if at and at > since}
        session_changes.change(home, session, "The clock had jumped ahead, and is right again.", **right)
