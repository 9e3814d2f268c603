"""What a turn does about a failed model call or a spent budget: wait, cut down, or give up."""

from temporalio.exceptions import ApplicationError

from activities.durable import failure, waiting
from activities.model import transcript
from activities.model.faults import Fault
from core.backoff import pause_after
from state.home import Home
from state.intake import outage, rescue
from state.messaging import outbox
from state.runs import runs, spend, transcripts
from state.runs.runs import Run

TELL_AFTER = 4  # failures; a blip is not worth a message
GARBLED_TRIES = 3
UNAVAILABLE = "Unavailable"  # the type of a failure that says nothing of the model's skill
LATER = "I will answer {}. Reminders still work."
CUT_OFF = "(Your last answer was discarded: {} Nothing in it ran. Work in smaller pieces.)"


def react_to(home: Home, run: Run, step: int, fault: Fault) -> ApplicationError:
    cause = home.settings.redact(fault.cause)
    if fault.kind in ("shrink", "strip"):
        return waiting(cause, 0.1) if transcript.cut_down(home, run.id, step, fault.kind) else failure(cause)
    if fault.kind in ("fatal", "tool"):
        return failure(cause)
    failures = transcripts.count_failure(home, run.id, step)
    if fault.kind == "garbled":
        may_try = transcript.add_note(home, run.id, step, CUT_OFF.format(cause), GARBLED_TRIES)
        return waiting(cause, 0.2) if may_try else failure(cause)
    if (tries := run.rules.tries) is None:
        return _wait_in_conversation(home, run, fault, cause, failures)
    if fault.kind != "outage":
        return failure(cause, UNAVAILABLE)
    if failures >= tries:
        return failure(f"{cause} Gave up after {failures} tries.", UNAVAILABLE)
    return _wait(home, run, cause, max(fault.retry_after, pause_after(failures, 0.5, 120)))


def _wait_in_conversation(home: Home, run: Run, fault: Fault, cause: str, failures: int) -> ApplicationError:
    if fault.kind != "outage":
        rescue.begin_outage(home, fault.kind, f"{cause} {LATER.format('once that is fixed')}")
    elif failures >= TELL_AFTER or fault.slow or fault.retry_after > 10:
        rescue.begin_outage(home, "outage", f"{cause} {LATER.format('when the model is back')}")
    seconds = 2 if fault.kind == "no key" else max(fault.retry_after, pause_after(failures, 0.5, 20))
    return _wait(home, run, cause, seconds)


def over_budget(home: Home, run: Run) -> ApplicationError:
    cap = spend.cap(home)
    more = f"To raise it for today, send `budget {cap * 2 or 5:g}`."
    spent = f"Today's model budget of ${cap:.2f} is spent."
    with home.ledger.transaction():
        if run.chatting:
            told = f"{spent} {LATER.format('when there is budget again')} {more}"
            rescue.begin_outage(home, "budget", told, key=f"{spend.day(home)}/{cap}")
        elif run.asked and not outage.was_told(home, f"{spend.day(home)}/{cap}"):
            kept = f"What is left of today's ${cap:.2f} model budget is kept for talking."
            text = f"{kept if spend.allows(home, background=False) else spent} “{run.title}” waits. {more}"
            outbox.notice(home, f"budget/{spend.day(home)}/{cap}", text)
    return _wait(home, run, f"Waiting for budget. {spend.summary(home)}", 2 if run.chatting else 10, "budget")


def _wait(
    home: Home, run: Run, why: str, seconds: float, waits_for: runs.Waiting = "model"
) -> ApplicationError:
    with home.ledger.transaction():
        runs.note_wait(home, run.id, why, waits_for)
        if run.lane == runs.BACKGROUND:
            runs.leave_lane(home, run.id)
    return waiting(why, seconds)
