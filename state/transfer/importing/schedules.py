"""open-strix's scheduler.yaml. Its times are in UTC, and stay so."""

import json
import re
import unicodedata
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from core import clock
from core.clock import dated
from core.errors import BadInput
from core.text import one_line
from core.when import When, parse
from state.files.atomic import version_of
from state.jobs import jobs
from state.transfer.importing.source import Source
from state.transfer.importing.target import Target

FILE = "scheduler.yaml"
_INTO_NEXT_YEAR = 45 * 86_400  # "2 January", read in December, is still to come


def import_jobs(source: Source, target: Target) -> None:
    left_out = target.report.left_out
    try:
        loaded = source.yaml(FILE)
    except ValueError as fault:
        left_out.append(f"{FILE}, with all its jobs: {fault}. Fix it and import again")
        return
    listed = (lowered(loaded).get("jobs") if isinstance(loaded, dict) else loaded) or []
    if not isinstance(listed, list) or (isinstance(loaded, dict) and "jobs" not in lowered(loaded)):
        left_out.append(f"{FILE}: it has no list of jobs")
        return
    names: set[str] = set()
    for number, entry in enumerate(listed, 1):
        job = {name: value.strip() for name, value in lowered(entry).items() if isinstance(value, str)}
        try:
            _import_job(target, job, names)
        except BadInput as reason:
            left_out.append(
                f"job {one_line(job.get('name') or f'number {number}')}: {str(reason).rstrip('.')}"
            )


def lowered(table: Any) -> dict[str, Any]:
    return {str(name).strip().lower(): v for name, v in table.items()} if isinstance(table, dict) else {}


def _import_job(target: Target, job: dict[str, str], names: set[str]) -> None:
    home, report = target.home, target.report
    name = _job_name(job.get("name", ""))
    if not name or not job.get("prompt"):
        raise BadInput("it needs a name and a prompt")
    if name in names:
        raise BadInput("an earlier job has the same name")
    names.add(name)
    if "perch" in re.split("[-_]", name) or name == "prediction-review-twice-daily":
        raise BadInput(
            "Strix has its own perch ticks" if "perch" in name else "it runs a skill that only open-strix has"
        )
    cron = _cron_of(job)
    definition = json.dumps([cron, job["prompt"]]).encode()
    if target.knows(f"job:{name}", definition):
        return
    if target.is_new(f"job:{name}") and jobs.lookup(home, name):
        raise BadInput("a job of that name is here already")
    if len(job["prompt"]) > jobs.MAX_PROMPT:
        raise BadInput(f"its prompt is longer than {jobs.MAX_PROMPT:,} characters")
    when = _when(cron, clock.now())
    with home.ledger.transaction():
        if not target.dry_run:
            jobs.schedule(home, name, job["prompt"], when)
        target.record(f"job:{name}", definition, "job")
    rule = f"`{cron}` in UTC, next" if when.repeats else "once, on"
    report.jobs.append(f"{name}: {rule} {dated(when.first, home.zone())} ({home.zone().key})")
    if re.search(r"\d", cron.split()[-1]) and not cron.startswith("@"):
        report.notes.append(
            f"Job {name} has numeric weekdays. They are read as crontab reads them (1 is Monday); "
            "open-strix ran them a day later."
        )


def _job_name(given: str) -> str:
    """A job's name is ASCII here; one in another script gets a made-up name that is the same in each run."""
    latin = unicodedata.normalize("NFKD", given).encode("ascii", "ignore").decode().lower()
    name = re.sub(r"[^a-z0-9_]+", "-", latin).strip("-_")[:64]
    return name or (given and f"job-{version_of(given)[:6]}")


def _cron_of(job: dict[str, str]) -> str:
    cron, daily = (job.get(name, "") for name in ("cron", "time_of_day"))
    if cron not in ("", "null", "~"):
        return " ".join(cron.split())
    if clock := re.fullmatch(r"(\d\d?):(\d\d)(?::\d\d)?", daily):
        return f"{int(clock[2])} {int(clock[1])} * * *"
    if daily.isdecimal() and 60 <= int(daily) < 1440:  # a YAML library read 14:00 as 840, and saved it so
        return f"{int(daily) % 60} {int(daily) // 60} * * *"
    raise BadInput(
        f"time_of_day {one_line(daily)!r} is not HH:MM" if daily else "it has no cron or time_of_day"
    )


def _when(cron: str, now: float) -> When:
    when = parse(f"CRON_TZ=UTC {cron}", now, ZoneInfo("UTC"))
    if not re.fullmatch(r"\S+ \S+ \d+ (\d+|[A-Za-z]{3}) \S+", cron):
        return when
    if not cron.endswith(" *"):  # with a weekday, cron would fire on that weekday too
        when = parse(f"CRON_TZ=UTC {cron.rpartition(' ')[0]} *", now, ZoneInfo("UTC"))
    this_year = datetime.fromtimestamp(when.first, UTC).year == datetime.fromtimestamp(now, UTC).year
    if not this_year and when.first - now > _INTO_NEXT_YEAR:
        raise BadInput(f"`{cron}` is a one-off whose date has passed")
    return When.at(when.first)
