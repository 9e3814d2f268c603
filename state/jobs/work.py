"""Work that the person asked for, such as research: a job that fires at once, and reports when it ends."""

from dataclasses import dataclass

from core import clock
from core.errors import BadInput
from core.messages import Button
from core.text import one_line
from core.when import When
from state.changes import history, undo
from state.home import Home
from state.jobs import jobs
from state.jobs.jobs import Job
from state.messaging import cards
from state.runs import runs, spend
from state.runs.runs import Run

MOST_AT_ONCE = 3
_WAITS = {"queued": "next in line", "budget": "waiting for budget", "model": "waiting for the model"}


@dataclass(frozen=True)
class Work:
    job: Job
    run: Run
    usd: float  # spent so far

    @property
    def name(self) -> str:
        return f"j{self.job.id}"

    @property
    def goal(self) -> str:
        return one_line(self.job.prompt, 80)

    @property
    def is_under_way(self) -> bool:
        return self.run.status == "running" and not self.run.stopped

    @property
    def progress(self) -> str:
        return f"{_WAITS.get(self.run.waiting, 'under way')}, ${self.usd:.2f} spent"


def start(home: Home, goal: str, channel: str, asked_in: str | None) -> Work:
    """Call it in a transaction. `asked_in` is the turn that starts it, whose outside words it is taken to have read."""
    goal = home.settings.clean(goal).strip()
    if not 0 < len(goal) <= jobs.MAX_PROMPT:
        raise BadInput(f"Work needs a goal of up to {jobs.MAX_PROMPT:,} characters.")
    if len(under_way(home)) >= MOST_AT_ONCE:
        raise BadInput(f"{MOST_AT_ONCE} pieces of work are under way, which is the limit. Stop one, or wait.")
    name, now = _free_name(home), clock.now()
    fired = {"rule": When.at(now).dump(), "asked": True, "status": "finished", "run": asked_in}
    home.ledger.insert("jobs", name=name, prompt=goal, created=now, **fired)
    job = jobs.get(home, name)
    undo.keep(home, "job", job.id, None)
    untrusted = bool(asked_in and runs.get(home, asked_in).untrusted)
    run = runs.start(
        home, "work", str(job.id), goal, prompt=goal, channel=channel, untrusted=untrusted, source=job.subject
    )
    history.note(home, job.subject, f"Asked for; started {runs.short(home, run)}.", run)
    work = of_run(home, runs.get(home, run))
    open_card(home, work)
    return work


def _free_name(home: Home) -> str:
    """A name goes into file names and histories, so it holds none of the goal's words."""
    number = (home.ledger.value("SELECT max(id) FROM jobs") or 0) + 1
    while jobs.lookup(home, f"work-{number}"):
        number += 1
    return f"work-{number}"


def of_run(home: Home, run: Run) -> Work:
    job = jobs.get(home, (run.source or "").removeprefix("job:"))
    return Work(job, run, spend.of_run(home, run.id))


def of_job(home: Home, job: Job) -> Work | None:
    """None for a job that waits for its times."""
    run = job.status != "open" and runs.lookup(home, home.workflow_id("work", str(job.id)))
    return of_run(home, run) if run else None


def under_way(home: Home) -> list[Work]:
    """Oldest first."""
    found = [of_run(home, run) for run in runs.running(home) if run.kind == "work" and not run.stopped]
    return sorted(found, key=lambda work: work.job.id)


def stop(home: Home, work: Work) -> str:
    if not work.is_under_way:
        return f"The work on “{work.goal}” has ended already."
    runs.stop(home, work.run)
    history.note(home, work.job.subject, "Stopped.")
    close_card(home, work, "Stopped")
    return f"Stopped the work on “{work.goal}”, after ${work.usd:.2f}. Any notes that it wrote are kept."


def open_card(home: Home, work: Work) -> None:
    cards.show(home, work.name, work.goal, [Button("Stop", f"stop {work.name}")])


def close_card(home: Home, work: Work, how: str) -> None:
    cards.show(home, work.name, work.goal, note=f"{how}, after ${work.usd:.2f}.")
