"""The job as a kind."""

from zoneinfo import ZoneInfo

from core import clock
from core.text import titled
from state import kinds
from state.home import Home
from state.jobs import jobs
from state.jobs.jobs import Job

LISTED = 8


def _refit(home: Home, number: int, then: kinds.Then) -> str:
    if "next_at" in then.fields:
        _onto_new_clock(home, jobs.by_id(home, number), then.zone)
    return ""


def _follow_zone(home: Home, old: ZoneInfo) -> None:
    for job in jobs.open_jobs(home):
        _onto_new_clock(home, job, old)


def _onto_new_clock(home: Home, job: Job, old: ZoneInfo) -> None:
    if job.next_at and job.next_at > clock.now() and (at := job.when.moved(job.next_at, old, home.zone())):
        jobs.move(home, job, at)


def _prompt(home: Home, said: str) -> str:
    scheduled = jobs.open_jobs(home)
    lines = [f"{job.name}: {clock.dated(job.next_at or 0, home.zone())}" for job in scheduled[:LISTED]]
    return titled("Next jobs", lines, len(scheduled) - LISTED, "why")


kinds.register(
    kinds.Kind(
        "job",
        letter="j",
        get=jobs.by_id,
        table="jobs",
        text=("prompt",),
        status="status",
        restore=jobs.restore,
        refit=_refit,
        follow_zone=_follow_zone,
        prompt=_prompt,
        place=40,
    )
)
