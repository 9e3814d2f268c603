"""Jobs: prompts that wake the agent at set times, each mirrored in state/jobs/ for reading."""

import logging
import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from core import clock
from core.clock import dated, iso, local, with_weekday
from core.errors import BadInput, StrixError
from core.text import alike, did_you_mean, nearest, one_line
from core.when import When
from state.changes import history, undo
from state.files.atomic import read_text, version_of, write_atomic
from state.home import Home
from state.kinds import Fields, ids
from state.ledger.records import Record
from state.runs import runs, transcripts
from state.runs.runs import Run

MAX_OPEN = 100
LONGEST_NAME = 64
MAX_PROMPT = 10_000
MIRROR_MARK = "<!-- A copy, for reading. To change this job, ask Strix or use `strix jobs --remove`. -->"


@dataclass(frozen=True)
class Job(Record):
    id: int
    name: str
    prompt: str
    rule: str
    asked: bool  # the person asked for it
    status: Literal["open", "finished", "removed"]
    removed_by_owner: bool
    next_at: float | None
    run: str | None
    created: float
    typed_name: str  # as the person wrote it, if `name` could not hold that

    @property
    def title(self) -> str:
        return self.typed_name or self.name

    @property
    def label(self) -> str:
        return f"the job {self.name} (j{self.id})"

    @property
    def when(self) -> When:
        return When.load(self.rule)

    def carried_on(self) -> When:
        """Its rule, from its next time on."""
        if self.next_at is None:
            raise BadInput(f"The job {self.name} is {self.status}. Give it a time to start it again.")
        return replace(self.when, first=self.next_at)

    @property
    def subject(self) -> str:
        """Its name in the history, and the source of the runs that it starts."""
        return f"job:{self.name}"


def clean_name(name: str) -> str:
    """Names go into file names and workflow ids. A digest keeps apart those that lose characters on the way."""
    name = re.sub(r"\s+", "-", unicodedata.normalize("NFC", name).strip().lower())
    if not (re.fullmatch(r"\w[^/]*", name) and name.isprintable() and len(name) <= LONGEST_NAME):
        raise BadInput(
            f"A job's name starts with a letter or a digit, and has up to {LONGEST_NAME} characters, with no slash; "
            f"{one_line(name)!r} will not do."
        )
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        return name
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().replace("'", "")
    return "-".join([*re.findall(r"[a-z0-9]+", letters.lower()[:50]), version_of(name)[:6]])


def schedule(
    home: Home, name: str, prompt: str, when: When, *, asked: bool = True, run: str | None = None
) -> str:
    """Creates or replaces the job of that name, and returns its receipt."""
    typed = home.settings.redact(" ".join(name.split()))
    name, prompt = clean_name(name), home.settings.clean(prompt).strip()
    if not 0 < len(prompt) <= MAX_PROMPT:
        raise BadInput(f"A job needs a prompt of up to {MAX_PROMPT} characters.")
    with home.ledger.transaction():
        if (
            home.ledger.value("SELECT count(*) FROM jobs WHERE status = 'open' AND name != ?", name)
            >= MAX_OPEN
        ):
            raise BadInput(f"There are {MAX_OPEN} jobs already, which is the limit. Remove one first.")
        values = {"prompt": prompt, "rule": when.dump(), "asked": asked, "next_at": when.first, "run": run}
        typed_name = "" if typed.lower().replace(" ", "-") == name else typed
        if number := home.ledger.insert(
            "jobs", name=name, typed_name=typed_name, created=clock.now(), **values
        ):
            undo.keep(home, "job", number, None)
        else:
            _update(home, get(home, name), status="open", removed_by_owner=False, **values)
        _note(home, name, f"Scheduled: {when.phrase}.")
        home.ledger.wake("Job", name)
    mirror(home, name)
    return _receipt(home, name, when)


def _receipt(home: Home, name: str, when: When) -> str:
    zone = home.zone()
    dates = ", then ".join(with_weekday(at, clock.now(), zone) for at in islice(when.times(zone), 3))
    return f"Job {get(home, name).title} set for {dates}{'…' if when.repeats else '.'}"


def _update(home: Home, job: Job, **values: Any) -> None:
    undo.keep(home, "job", job.id, {name: getattr(job, name) for name in values})
    home.ledger.update("jobs", job.id, **values)


def move(home: Home, job: Job, at: float) -> None:
    _update(home, job, next_at=at)
    home.ledger.wake("Job", job.name)


def restore(home: Home, number: int, old: Fields | None) -> None:
    home.ledger.update("jobs", number, **old or {"status": "removed", "next_at": None})
    name = by_id(home, number).name
    home.ledger.wake("Job", name)
    mirror(home, name)


def lookup(home: Home, name: str) -> Job | None:
    return home.ledger.record(Job, "SELECT * FROM jobs WHERE name = ?", clean_name(name))


def by_id(home: Home, id: str | int) -> Job:
    found = home.ledger.record(Job, "SELECT * FROM jobs WHERE id = ?", ids.number(id, "j"))
    return ids.existing(found, "job", id)


def open_jobs(home: Home) -> list[Job]:
    """Soonest first."""
    return home.ledger.records(Job, "SELECT * FROM jobs WHERE status = 'open' ORDER BY next_at")


def set_in(home: Home, run: str) -> int:
    return home.ledger.value("SELECT count(*) FROM jobs WHERE run = ?", run)


def get(home: Home, name: str) -> Job:
    """By its name, or else by the id that a receipt shows, such as j4."""
    job = lookup(home, name)
    if job is None and ids.letter(name) == "j":
        return by_id(home, name)
    if job is None:
        close = nearest(name, (job.name for job in open_jobs(home)))
        raise BadInput(f"There is no job {name!r}." + did_you_mean(close))
    return job


def remove(home: Home, name: str, *, by_owner: bool) -> str:
    with home.ledger.transaction():
        job = get(home, name)
        by_owner = by_owner or job.removed_by_owner
        _update(home, job, status="removed", next_at=None, removed_by_owner=by_owner)
        _note(home, job.name, "Removed by the owner." if by_owner else "Removed by Strix.")
        for run in _not_begun(home, job):
            runs.stop(home, run)
        home.ledger.wake("Job", job.name)
    mirror(home, job.name)
    return f"Job {job.title} removed."


def removed_by_owner(home: Home, name: str, prompt: str) -> str | None:
    """The name of a job like this one that the person removed."""
    removed = home.ledger.records(Job, "SELECT * FROM jobs WHERE removed_by_owner")
    return next((j.name for j in removed if j.name == name or alike(j.prompt, prompt)), None)


def listing(home: Home) -> list[dict[str, Any]]:
    zone = home.zone()
    return [
        {
            "name": job.name,
            "next": iso(job.next_at or 0, zone),
            "when": job.when.phrase,
            "prompt": job.prompt,
        }
        for job in open_jobs(home)
    ]


def fire_if_due(home: Home, name: str) -> None:
    """Starts one turn, however many times have passed."""
    with home.ledger.transaction():
        job, now = get(home, name), clock.now()
        if job.next_at is None or job.next_at > now:
            return
        _start_turn(home, job, job.next_at, now)
        when = job.when
        after = when.next_after(now, home.zone()) if when.repeats else None
        home.ledger.update("jobs", job.id, next_at=after, status="open" if after else "finished")


def _start_turn(home: Home, job: Job, at: float, now: float) -> None:
    name, due = job.name, dated(at, home.zone())
    if waiting := _not_begun(home, job):
        _note(
            home,
            name,
            f"Due {due}; merged into {runs.short(home, waiting[0].id)}, which has yet to begin.",
        )
        return
    late = f"\n(This was due {due} and is running late.)" if now - at > 300 else ""
    # The offset tells the two readings of a repeated hour apart.
    key = f"{name}-{local(at, home.zone()):%Y%m%d-%H%M%S%z}".replace("+", "p")
    while runs.lookup(home, home.workflow_id("job", key)):  # it ran early, under a clock that was ahead
        key += "-again"
    run = runs.start(
        home, "job", key, f"Job {name}", prompt=job.prompt + late, asked=job.asked, source=job.subject
    )
    history.note(home, job.subject, f"Due {due}; started {runs.short(home, run)}.", run)


def _not_begun(home: Home, job: Job) -> list[Run]:
    ours = (run for run in runs.running(home) if run.source == job.subject and not run.stopped)
    return [run for run in ours if not transcripts.has_reply(home, run.id)]


def mirror(home: Home, name: str) -> None:
    """The ledger is the record, so a copy that cannot be written stops nothing."""
    job = get(home, name)
    path = _mirror_path(home, name)
    try:
        if job.status != "open":
            path.unlink(missing_ok=True)
            return
        text = (
            f"# {name}\n{MIRROR_MARK}\n\nWhen: {job.when.phrase}\n"
            f"Next: {iso(job.next_at or 0, home.zone())}\n\n{job.prompt}\n"
        )
        if read_text(path, "") != text:
            write_atomic(path, text)
    except (OSError, StrixError) as error:
        logging.getLogger(__name__).warning("Could not write %s: %s", path, error)


def _mirror_path(home: Home, name: str) -> Path:
    """Beside a note of the same name that someone else put there."""
    path = home.workspace / "state" / "jobs" / f"{name}.md"
    foreign = path.is_file() and MIRROR_MARK not in read_text(path)
    return path.with_suffix(".job.md") if foreign else path


def _note(home: Home, name: str, text: str) -> None:
    history.note(home, f"job:{name}", text)
