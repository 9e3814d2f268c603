"""Activity: how Strix is, what it asks to do, what it has cost and what it has done."""

from dataclasses import dataclass
from datetime import date, timedelta

from aiohttp import web

from bot.web.rendering import link, page
from bot.web.views import Visit, view
from core import clock
from state.health import health
from state.home import Home
from state.intake import outage
from state.messaging import cards, channels
from state.reports import explain
from state.runs import approvals, runs, spend
from state.runs.runs import Run

PAGE = 20
CHART_DAYS = 14

_KINDS = {
    "chat": "Chat",
    "perch": "Looked in by itself",
    "job": "Scheduled job",
    "exec": "From a script",
    "followup": "Follow-up",
}
_ENDS = {"running": "working", "failed": "could not finish", "cancelled": "stopped"}


@dataclass(frozen=True)
class Bar:
    day: date
    usd: float
    share: float  # of the tallest


@view("GET", "/activity")
def activity(visit: Visit) -> web.Response:
    home, start = visit.home, visit.number("from")
    found = runs.latest(home, PAGE + 1, start)
    return page(
        visit,
        "activity.html",
        health=health.judge(home),
        troubles=_troubles(home),
        asks=[(ask, cards.get(home, ask.name)) for ask in approvals.waiting(home)[:PAGE]],
        bars=_bars(home),
        cap=spend.cap(home),
        runs=found[:PAGE],
        more=len(found) > PAGE and link("/activity", **{"from": start + PAGE}),
        fate=_fate,
        kind=_kind,
        temporal=_from_here(home, home.ui_url),
    )


@view("GET", "/activity/run")
def one_run(visit: Visit) -> web.Response:
    home = visit.home
    run = runs.find(home, visit.get("id"))
    url = home.workflow_url(run.id)
    steps = explain.steps(home, run.id)
    story = [line for line in explain.tell(home, run.id).splitlines()[1:] if line not in (url, *steps)]
    url = _from_here(home, url)
    return page(visit, "run.html", run=run, story=story, steps=steps, url=url, fate=_fate, kind=_kind)


def _from_here(home: Home, url: str) -> str:
    """A link into the app stays on the address at which this browser is signed in, as through a tunnel."""
    return url.removeprefix(home.web_url) if url.startswith(f"{home.web_url}/") else url


def _troubles(home: Home) -> list[str]:
    """What is wrong, besides the first cause that the judgement of health names."""
    model = outage.current(home)
    found = [problem.text for problem in health.judge(home).problems[1:]]
    found += [model and model.text, *(channel.problem() for channel in channels.configured(home))]
    return [*dict.fromkeys(filter(None, found)), *home.settings.problems]


def _kind(run: Run) -> str:
    return _KINDS.get(run.kind, run.kind.capitalize())


def _fate(run: Run) -> str:
    if run.status == "completed":
        return "had nothing to say" if run.outcome == "silent" else "finished"
    return "waiting" if run.waiting else _ENDS[run.status]


def _bars(home: Home) -> list[Bar]:
    today = clock.local(clock.now(), home.zone()).date()
    days = [today - timedelta(days=back) for back in reversed(range(CHART_DAYS))]
    amounts = {day: sum(usage.usd for usage in spend.of_day(home, day)) for day in days}
    tallest = max(amounts.values()) or 1
    return [Bar(day, usd, usd / tallest) for day, usd in amounts.items()]
