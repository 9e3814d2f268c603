"""One turn of the timer loop for a reminder or a job: do what is due, and say when to wake next."""

from temporalio import activity

from activities import runtime
from core.clock import dated
from core.errors import BadInput
from core.payloads import NextWake, Subject
from state.home import Home
from state.schedule import firing, history, jobs, reminders

GONE = NextWake(details="It is not in the ledger, as after a restore of an older backup.", finished=True)


@activity.defn
def advance_reminder(subject: Subject) -> NextWake:
    home = runtime.home()
    firing.ring_due(home)
    try:
        reminder = reminders.get(home, subject.key)
    except BadInput:
        return GONE
    is_open = reminder["status"] == "open"
    idle = "Open until it is answered." if is_open else f"It is {reminder['status']}."
    details = _details(home, subject.key, reminder["text"], reminder["wake_at"], idle)
    return NextWake(details=details, at=reminder["wake_at"], finished=not is_open)


@activity.defn
def advance_job(subject: Subject) -> NextWake:
    home = runtime.home()
    try:
        jobs.fire_if_due(home, subject.key)
    except BadInput:
        return GONE
    jobs.mirror(home, subject.key)
    job = jobs.get(home, subject.key)
    details = _details(home, f"job:{subject.key}", job["prompt"], job["next_at"], f"It is {job['status']}.")
    return NextWake(details=details, at=job["next_at"], finished=job["status"] != "open")


def _details(home: Home, subject: str, text: str, at: float | None, idle: str) -> str:
    zone = home.zone()
    state = f"Next: {dated(at, zone)} ({zone.key})" if at else idle
    lately = [f"- {dated(row['at'], zone)}: {row['text']}" for row in history.last(home, subject, 4)]
    return "\n".join([state, "", text[:500], "", *lately])
