"""Lists: reminders, and the record of one that repeats."""

from functools import partial

from aiohttp import web

from bot.web import entries, web_commands
from bot.web.paging import PAGE, paged
from bot.web.rendering import page
from bot.web.views import Answer, Visit, view
from core import clock
from core.clock import span
from state.changes import history
from state.home import Home
from state.reminders import anchors, earlier, open_reminders, reminders, upcoming, wording
from state.trackers import trackers

RECORD = 30


@view("GET", "/lists")
def listing(visit: Visit) -> web.Response:
    found = open_reminders.find(visit.home, limit=PAGE + 1, offset=visit.number("from"), words=visit.get("q"))
    return page(
        visit, "reminders.html", tab="Reminders", pause_of=partial(_pause, visit.home), **paged(visit, found)
    )


def _pause(home: Home, number: int) -> str:
    if not (pause := reminders.coming_pause(reminders.get(home, number))):
        return ""
    start, end = (clock.friendly(at, clock.now(), home.zone()).removesuffix(" at 00:00") for at in pause)
    return f"paused from {start} until {end}" if pause[0] > clock.now() else f"paused until {end}"


@view("GET", "/lists/reminder")
def one(visit: Visit) -> web.Response:
    home = visit.home
    reminder = reminders.get(home, visit.get("id"))
    live = next(reversed(upcoming.waiting(home, reminder, clock.now())), None)
    return page(
        visit,
        "reminder.html",
        reminder=reminder,
        facts=[anchors.describe(home, reminder.id), *wording.manner_of(reminder)],
        nag=reminder.nag_seconds and span(reminder.nag_seconds),
        pause=_pause(home, reminder.id),
        live=live,
        upcoming=upcoming.of(home, reminder, clock.now()),
        maybe_done_at=live and earlier.maybe_done_at(home, reminder, live.due),
        record=entries.of(visit, reminder.name),
        trackers=trackers.of_reminder(home, reminder.id),
        story=history.last(home, reminder.name, RECORD)[::-1],
    )


@view("POST", "/lists/reminder")
def edit(visit: Visit) -> Answer:
    changes = web_commands.changed(visit, "edit", off_if_emptied="nag")
    return web_commands.save(visit, "edit", changes, go="/lists", id=visit.get("id"))


@view("POST", "/lists/reminder/pause")
def pause(visit: Visit) -> Answer:
    return web_commands.call(visit, "pause", id=visit.get("id"), until=visit.get("until"))


@view("POST", "/lists/reminder/done")
def done_at(visit: Visit) -> Answer:
    return web_commands.call(visit, "done", id=visit.get("id"), at=visit.get("at"))
