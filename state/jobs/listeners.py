"""Jobs, when the records or the clock have gone back, and work that is retried."""

from core import clock
from state.changes import setbacks
from state.home import Home
from state.jobs import jobs, work
from state.runs import runs


@runs.on_reopen.listen
def offer_stop_again(home: Home, run: runs.Run) -> None:
    if run.kind == "work":
        work.open_card(home, work.of_run(home, run))


@setbacks.on_rewind.listen
def pass_over(home: Home, until: float | None, noted: float) -> list[setbacks.InDoubt]:
    doubts = []
    for job in jobs.open_jobs(home):
        if until is not None and job.next_at is not None and job.next_at <= until:
            after = job.when.next_after(until, home.zone()) if job.when.repeats else None
            _set_next(home, job, after)
            doubts.append(setbacks.InDoubt(f"{job.label}, due {clock.dated(job.next_at, home.zone())}"))
    return doubts


@setbacks.on_clock_back.listen
def set_again(home: Home, left: float) -> None:
    now = clock.now()
    fired = """SELECT * FROM jobs WHERE status != 'removed'
               AND 'job:' || name IN (SELECT subject FROM happenings WHERE at > ? AND text LIKE 'Due %')"""
    for job in home.ledger.records(jobs.Job, fired, now):
        when = job.when
        if when.first > now:
            _set_next(home, job, when.first)
        elif when.repeats:
            _set_next(home, job, when.next_after(now, home.zone()))


def _set_next(home: Home, job: jobs.Job, at: float | None) -> None:
    jobs.restore(home, job.id, {"next_at": at, "status": "open" if at else "finished"})
