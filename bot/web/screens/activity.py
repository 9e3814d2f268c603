"""Activity: how Strix is, what it asks to do, what it has cost and what it has done."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from aiohttp import web

from bot.web import run_labels
from bot.web.rendering import link, page
from bot.web.screen_words import for_screen
from bot.web.views import Visit, view
from core import clock
from state.health import health
from state.home import Home
from state.intake import outage
from state.messaging import cards, channels
from state.reports import explain
from state.runs import approvals, runs, spend

PAGE = 20
CHART_DAYS = 14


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
        running=running(home),
        later=start and link("/activity", **{"from": max(0, start - PAGE)}),
        bars=_bars(home),
        cap=spend.cap(home),
        runs=found[:PAGE],
        more=len(found) > PAGE and link("/activity", **{"from": start + PAGE}),
        describe=partial(run_labels.describe, home),
        temporal=_from_here(home, home.ui_url),
    )


@view("GET", "/activity/run")
def one_run(visit: Visit) -> web.Response:
    home = visit.home
    run = runs.find(home, visit.get("id"))
    url = home.workflow_url(run.id)
    steps = explain.steps(home, run.id)
    told = explain.tell(home, run.id).splitlines()[1:]
    story = [
        for_screen(line) for line in told if line not in (url, *steps) and not line.startswith("Woken for: ")
    ]
    about, url = run_labels.describe(home, run), _from_here(home, url)
    return page(visit, "run.html", run=run, about=about, story=filter(None, story), steps=steps, url=url)


def _from_here(home: Home, url: str) -> str:
    """A link into the app stays on the address at which this browser is signed in, as through a tunnel."""
    return url.removeprefix(home.web_url) if url.startswith(f"{home.web_url}/") else url


def _troubles(home: Home) -> list[str]:
    """What is wrong, besides the first cause that the judgement of health names."""
    model = outage.current(home)
    found = [problem.text for problem in health.judge(home).problems[1:]]
    found += [
        model.text if model else last_failure(home),
        *(channel.problem() for channel in channels.configured(home)),
    ]
    return [*dict.fromkeys(filter(None, found)), *home.settings.problems]


def last_failure(home: Home) -> str:
    """Why the last run that needed the model failed, if it did. Strix is not well while that goes on."""
    ended = (run for run in runs.latest(home, 100) if run.lane and run.status in ("completed", "failed"))
    last = next((run for run in ended if run.outcome != "idle"), None)
    return f"The last run could not finish. {last.detail}" if last and last.status == "failed" else ""


def running(home: Home) -> list[tuple[str, str, bool]]:
    """The title and the id of all that is at work outside the conversation, and whether it has to wait."""
    asked = [run for run in runs.running(home) if run.asked and not run.chatting]
    found = [(run.title, run.id, bool(run.waiting)) for run in asked]
    return found + [(approval.action, approval.name, False) for approval in approvals.under_way(home)]


def _bars(home: Home) -> list[Bar]:
    today = clock.local(clock.now(), home.zone()).date()
    days = [today - timedelta(days=back) for back in reversed(range(CHART_DAYS))]
    amounts = {day: sum(usage.usd for usage in spend.of_day(home, day)) for day in days}
    tallest = max(amounts.values()) or 1
    return [Bar(day, usd, usd / tallest) for day, usd in amounts.items()]
