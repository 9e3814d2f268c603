"""The steps of the Focus, Routine and Day workflows: look at the ledger, and do what is due."""

from collections.abc import Callable

from activities import loops, runtime, stories
from activities.durable import threaded_activity
from core import clock
from core.payloads import NextWake, Subject
from state.day import duties, matters, schedules, zone_changes
from state.home import Home
from state.sessions import focus, session_changes, sessions, walkthrough
from state.sessions.sessions import Duty, Session
from state.tasks import deadlines, task_changes
from state.trackers import refills
from state.transfer import daily


def _session_duty(home: Home, session: Session) -> Duty:
    return (focus.duty if session.kind == "focus" else walkthrough.duty)(home, session)


def _day_duty(home: Home) -> Duty | None:
    times = {
        ("tidy_tasks", "Lets untouched tasks rest at"): task_changes.next_tidy(home),
        ("start_scheduled", "Starts a plan, review or routine at"): schedules.next_time(home),
        ("raise_deadlines", "Raises a deadline at"): deadlines.next_time(home),
        ("raise_refills", "Looks whether a refill is due at"): refills.next_time(home),
        ("mention_what_matters", "Looks for what matters and has no answer at"): matters.next_time(home),
        ("change_zone", "Starts or ends a trip at"): zone_changes.next_time(home),
        ("start_backup", "Starts the daily backup at"): daily.next_time(home),
    }
    return min((Duty(at, *what) for what, at in times.items() if at), key=lambda duty: duty.at, default=None)


def _session_loop(workflow: str) -> loops.Loop:
    def on(home: Home) -> list[Session]:
        return [session for session in [sessions.current(home)] if session and session.workflow == workflow]

    return loops.Loop(
        workflow,
        unfinished=lambda home: [session.name for session in on(home)],
        overdue=lambda home, cutoff: [s.name for s in on(home) if _session_duty(home, s).at < cutoff],
        title=lambda home, key: sessions.get(home, key).title,
    )


loops.declare(_session_loop("Focus"))
loops.declare(_session_loop("Routine"))
loops.declare(
    loops.Loop(
        "Day",
        unfinished=lambda home: [""] if _day_duty(home) else [],
        overdue=lambda home, cutoff: [""] if (duty := _day_duty(home)) and duty.at < cutoff else [],
        title=lambda home, key: "Deadlines, plans, routines and backups that start by themselves",
    )
)


def _next_wake(home: Home, subject: Subject, name: str, duty: Duty | None, text: str, over: str) -> NextWake:
    if duty is None:
        return stories.next_wake(home, subject, name, over, text, finished=True)
    state = f"{duty.says} {clock.dated(duty.at, home.zone())} ({home.zone().key})"
    due = duty.name if duty.at <= clock.now() else ""
    return stories.next_wake(home, subject, name, state, text, at=duty.at, due=due)


@threaded_activity
def check_session(subject: Subject) -> NextWake:
    home = runtime.home()
    if (session := sessions.lookup(home, subject.key)) is None:
        return stories.GONE
    step = ""
    if session.step_text:
        step = f", step {session.position + 1} of {session.step_count}: {session.step_text}"
    duty = None if session.is_over else _session_duty(home, session)
    return _next_wake(home, subject, session.name, duty, session.title + step, f"It is {session.status}.")


def _activity(name: str, step: Callable[[Subject], None]) -> Callable[[Subject], None]:
    step.__name__ = name  # Temporal knows an activity by this
    return threaded_activity(step)


def _session_step(name: str, act: Callable[[Home, Session], object]) -> Callable[[Subject], None]:
    """Makes the activity `name`, which does `act` if that is still due.

    It asks again in the transaction, since a press may have come between, or this may be a second try.
    """

    def step(subject: Subject) -> None:
        home = runtime.home()
        with home.ledger.transaction():
            session = sessions.get(home, subject.key)
            duty = None if session.is_over else _session_duty(home, session)
            if duty and duty.name == name and duty.at <= clock.now():
                act(home, session)

    return _activity(name, step)


check_in = _session_step("check_in", focus.check_in)
cut_short = _session_step("cut_short", focus.cut_short)
call_time = _session_step("call_time", focus.call_time)
end_break = _session_step("end_break", focus.end_break)
note_tight = _session_step("note_tight", walkthrough.note_tight)
time_to_go = _session_step("time_to_go", walkthrough.time_to_go)
let_lapse = _session_step("let_lapse", lambda home, session: session_changes.end(home, session, "lapsed"))


@threaded_activity
def check_day(subject: Subject) -> NextWake:
    home = runtime.home()
    return _next_wake(home, subject, "day", _day_duty(home), "", "No task is open, and nothing is scheduled.")


def _day_step(name: str, act: Callable[[Home], object]) -> Callable[[Subject], None]:
    def step(subject: Subject) -> None:
        act(runtime.home())

    return _activity(name, step)


tidy_tasks = _day_step("tidy_tasks", task_changes.tidy)
start_backup = _day_step("start_backup", daily.start_due)
change_zone = _day_step("change_zone", zone_changes.follow_zone)
# The same work under the names that the timeline should show: one pass says all that is due.
raise_deadlines = _day_step("raise_deadlines", duties.do_due)
start_scheduled = _day_step("start_scheduled", duties.do_due)
raise_refills = _day_step("raise_refills", duties.do_due)
mention_what_matters = _day_step("mention_what_matters", duties.do_due)
