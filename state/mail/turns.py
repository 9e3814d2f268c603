"""Gives each waiting mail a shut-in turn, one at a time, within the day's cap on calls."""

from core import clock
from core.text import counted
from state.home import Home
from state.mail import mails
from state.mail.mails import Mail
from state.runs import runs, spend
from state.runs.runs import Run

KIND = "mail"
TRIES = 3
REST_SECONDS = 3600


def advance(home: Home) -> None:
    """Run it in a transaction."""
    for mail in mails.having(home, "reading"):
        run = runs.lookup(home, mail.run or "")
        if run and run.status == "running":
            return
        _settle(home, mail, run)
    now, waiting = clock.now(), mails.having(home, "waiting")
    for mail in waiting:
        is_stale = mail.created < now - mails.KEPT_SECONDS
        if is_stale and not home.settings.has_model:
            mails.remove(home, mail)  # they were told that with no model, letters are not read
        elif is_stale:
            _give_up(home, mail, "It waited two weeks for the model.")
        elif mail.retry_at <= now and not obstacle(home):
            _start(home, mail)
            return


def obstacle(home: Home) -> str:
    """Why no mail can go to the model just now."""
    if not home.settings.has_model:
        return "no model is set up"
    if not spend.allows(home, background=True):
        return "today's budget for background work is spent"
    if spend.calls_today(home, KIND) >= home.settings.mail_calls_per_day:
        return f"mail has had its {counted(home.settings.mail_calls_per_day, 'model call')} for today"
    return ""


def is_busy(home: Home) -> bool:
    """Whether the model is at work on a mail, and not waiting for something."""
    return any(run.kind == KIND and run.waiting in ("", "queued") for run in runs.running(home))


def _start(home: Home, mail: Mail) -> None:
    """The run's title and prompt are seen by other turns and by Temporal, so they have nothing of the mail."""
    run = runs.start(home, KIND, f"{mail.id}-{mail.tries}", "Read a mail", asked=False, untrusted=True)
    mails.update(home, mail, status="reading", run=run, tries=mail.tries + 1)


def _settle(home: Home, mail: Mail, run: Run | None) -> None:
    if run and run.status == "cancelled":
        _give_up(home, mail, "Reading it was stopped.")
    elif run and run.outcome == "silent" and mail.note:
        _give_up(home, mail, mail.note)
    elif run and run.outcome == "silent":
        mails.remove(home, mail)
    elif mail.tries < TRIES and (obstacle(home) or not run or run.status == "failed"):
        mails.update(home, mail, status="waiting", retry_at=clock.now() + REST_SECONDS * mail.tries)
    else:
        _give_up(home, mail, "The model could not make all of it into proposals.")


def _give_up(home: Home, mail: Mail, why: str) -> None:
    mails.update(home, mail, status="unread", text="", note=why, told=False, created=clock.now())
