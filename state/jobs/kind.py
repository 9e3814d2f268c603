"""The job as a kind."""

from zoneinfo import ZoneInfo

from core import clock
from core.text import one_line, titled
from state import kinds
from state.home import Home
from state.jobs import jobs, work
from state.jobs.jobs import Job

LISTED = 8


def _restore(home: Home, number: int, old: kinds.Fields | None) -> None:
    jobs.restore(home, number, old)
    if old is None and (started := work.of_job(home, jobs.by_id(home, number))):
        work.stop(home, started)


def _describe(home: Home, number: int) -> str:
    job = jobs.by_id(home, number)
    if found := work.of_job(home, job):
        return f"{found.goal} ({found.name}), {'under way' if found.is_under_way else 'stopped'}"
    return f"{job.label}, {job.when.phrase}: {one_line(job.prompt, 60)}" if job.status == "open" else ""


def _today(home: Home, start: float, end: float) -> list[kinds.Entry]:
    return [_entry(each) for each in work.under_way(home)]


def _entry(each: work.Work) -> kinds.Entry:
    return kinds.Entry(
        "work", each.name, each.job.prompt, None, each.progress, facts=lambda: each.progress, card=each.name
    )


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
    working = [f"{each.job.name}: {each.goal} ({each.progress})" for each in work.under_way(home)]
    parts = [
        titled("Next jobs", lines, len(scheduled) - LISTED, "why"),
        titled("Work that you started (it reports by itself; remove_job stops it)", working),
    ]
    return "\n\n".join(filter(None, parts))


kinds.register(
    kinds.Kind(
        "job",
        letter="j",
        get=jobs.by_id,
        describe=_describe,
        table="jobs",
        text=("prompt", "typed_name"),
        status="status",
        restore=_restore,
        today=_today,
        refit=_refit,
        follow_zone=_follow_zone,
        prompt=_prompt,
        place=40,
    )
)
