"""The steps of the Reminder and Job workflows: look at the ledger, and do what is due."""

from activities import loops, runtime, stories
from activities.durable import threaded_activity
from activities.stories import GONE
from core import clock
from core.clock import dated
from core.errors import BadInput
from core.payloads import NextWake, Subject
from state.home import Home
from state.jobs import jobs
from state.reminders import firing, reminders

_WILL = {"ring": "Rings", "nudge": "Nudges", "let_pass": "Passes"}

loops.declare(
    loops.Loop(
        "Reminder",
        unfinished=reminders.open_names,
        # One is enough, since it rings all that are due.
        overdue=lambda home, cutoff: [r.name for r in reminders.due(home, cutoff, 1)],
        title=lambda home, key: reminders.get(home, key).text,
    )
)
loops.declare(
    loops.Loop(
        "Job",
        unfinished=lambda home: [job.name for job in jobs.open_jobs(home)],
        overdue=lambda home, cutoff: [
            job.name for job in jobs.open_jobs(home) if (job.next_at or 0) < cutoff
        ],
        title=lambda home, key: jobs.get(home, key).prompt,
    )
)


@threaded_activity
def check_reminder(subject: Subject) -> NextWake:
    home = runtime.home()
    try:
        reminder = reminders.get(home, subject.key)
    except BadInput:
        return GONE
    is_open, at = reminder.status == "open", reminder.wake_at
    duty = firing.duty(home, reminder) if is_open else ""
    idle = "Open until it is answered." if is_open else f"It is {reminder.status}."
    state = f"{_WILL[duty]} {_at(home, at)}" if duty and at else idle
    due = duty if at and at <= clock.now() else ""
    return stories.next_wake(
        home, subject, reminder.name, state, reminder.text, at=at, due=due, finished=not is_open
    )


@threaded_activity
def ring(subject: Subject) -> None:
    firing.ring_due(runtime.home())


# The same work under the names that the timeline should show: one pass does all that is due.
@threaded_activity
def nudge(subject: Subject) -> None:
    ring(subject)


@threaded_activity
def let_pass(subject: Subject) -> None:
    ring(subject)


@threaded_activity
def check_job(subject: Subject) -> NextWake:
    home = runtime.home()
    job = jobs.lookup(home, subject.key)
    if job is None:
        return GONE
    jobs.mirror(home, job.name)
    at = job.next_at
    state = f"Fires {_at(home, at)}" if at else f"It is {job.status}."
    due = "fire" if at and at <= clock.now() else ""
    return stories.next_wake(home, subject, job.subject, state, job.prompt, at=at, due=due, finished=not at)


@threaded_activity
def fire(subject: Subject) -> None:
    jobs.fire_if_due(runtime.home(), subject.key)


# For workflows that began before they told stories.
@threaded_activity
def advance_reminder(subject: Subject) -> NextWake:
    ring(subject)
    return check_reminder(subject)


@threaded_activity
def advance_job(subject: Subject) -> NextWake:
    if check_job(subject).due:
        fire(subject)
    return check_job(subject)


def _at(home: Home, at: float) -> str:
    return f"{dated(at, home.zone())} ({home.zone().key})"
