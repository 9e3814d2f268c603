"""Lists: trackers, and a tracker's weeks."""

from dataclasses import dataclass

from aiohttp import web

from bot.web import entries, grid, web_commands
from bot.web.rendering import link, page
from bot.web.views import Answer, Visit, view
from core import clock
from state.home import Home
from state.reminders import reminders
from state.trackers import refills, stock, trackers, wording
from state.trackers.amounts import plain
from state.trackers.trackers import Tracker

MOST_SHEETS = 1000


@dataclass(frozen=True)
class Shown:
    tracker: Tracker
    last: str
    next: str
    refill: str  # how the stock stands, while a refill is open


def shown(home: Home, tracker: Tracker) -> Shown:
    held = stock.of(home, tracker)
    refill = wording.of_stock(home, held) if held and refills.is_open(tracker, held) else ""
    return Shown(tracker, wording.of_last(home, tracker), wording.of_next(home, tracker), refill)


def for_now(home: Home) -> list[Shown]:
    return [shown(home, tracker) for tracker in trackers.in_use(home)]


@view("GET", "/lists/trackers")
def listing(visit: Visit) -> web.Response:
    return page(visit, "trackers.html", tab="Trackers", tracked=for_now(visit.home))


@view("GET", "/lists/tracker")
def one(visit: Visit) -> web.Response:
    home, back = visit.home, min(visit.number("back"), MOST_SHEETS)
    tracker = trackers.get(home, visit.get("id"))
    held = stock.of(home, tracker)
    return page(
        visit,
        "tracker.html",
        tracker=tracker,
        facts=[wording.of_last(home, tracker), *wording.standing(home, tracker, held)],
        limits=wording.of_limits(tracker),
        needs_refill=refills.is_open(tracker, held),
        grid=grid.of(home, tracker.name, back),
        back=back,
        line=lambda entry: entries.line(home, entry),
        record=entries.of(visit, tracker.name),
        linked=[reminders.get(home, number) for number in tracker.linked],
        choices=[
            r for r in reminders.open_repeats(home)[:200] if not r.deadline and r.id not in tracker.linked
        ],
        values={
            "gap": tracker.gap_seconds and _exactly(tracker.gap_seconds),
            "most": plain(tracker.most),
            "dose": plain(tracker.dose),
            "refill": tracker.refill_seconds and _exactly(tracker.refill_seconds),
        },
    )


def _exactly(seconds: float) -> str:
    return clock.span(seconds) if seconds < 48 * 3600 or not seconds % 86_400 else f"{seconds / 3600:g} h"


@view("POST", "/lists/tracker")
def edit(visit: Visit) -> Answer:
    """A field that was emptied turns its setting off."""
    changes = {name: value or "off" for name, value in web_commands.changed(visit, "track").items()}
    if not changes:
        return Answer("Nothing was changed.")
    name = trackers.get(visit.home, visit.get("id")).name
    return web_commands.call(visit, "track", go=link("/lists/tracker", id=name), name=name, **changes)


@view("POST", "/lists/tracker/log")
def log(visit: Visit) -> Answer:
    name = trackers.get(visit.home, visit.get("id")).name
    return web_commands.submit(visit, "log", name=name)


@view("POST", "/lists/tracker/stock")
def restock(visit: Visit) -> Answer:
    name = trackers.get(visit.home, visit.get("id")).name
    how = "stock" if visit.get("how") == "count" else "add"
    return web_commands.call(visit, "track", name=name, **{how: visit.get("amount") or "none"})
