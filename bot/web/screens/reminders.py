"""Lists: reminders, and the record of one that repeats."""

from aiohttp import web

from bot.web import entries, web_commands
from bot.web.paging import PAGE, paged
from bot.web.rendering import page
from bot.web.views import Answer, Visit, view
from core.clock import span
from state.changes import history
from state.reminders import anchors, occurrences, open_reminders, reminders, wording
from state.trackers import trackers

RECORD = 30


@view("GET", "/lists")
def listing(visit: Visit) -> web.Response:
    found = open_reminders.find(visit.home, limit=PAGE + 1, offset=visit.number("from"), words=visit.get("q"))
    return page(visit, "reminders.html", tab="Reminders", **paged(visit, found))


@view("POST", "/lists")
def add(visit: Visit) -> Answer:
    return web_commands.call(visit, "remind", **web_commands.changed(visit, "remind"))


@view("GET", "/lists/reminder")
def one(visit: Visit) -> web.Response:
    home = visit.home
    reminder = reminders.get(home, visit.get("id"))
    return page(
        visit,
        "reminder.html",
        reminder=reminder,
        facts=[anchors.describe(home, reminder.id), *wording.manner_of(reminder)],
        nag=reminder.nag_seconds and span(reminder.nag_seconds),
        live=next(reversed(occurrences.live(home, reminder.id)), None),
        record=entries.of(visit, reminder.name),
        trackers=trackers.of_reminder(home, reminder.id),
        story=history.last(home, reminder.name, RECORD)[::-1],
    )


@view("POST", "/lists/reminder")
def edit(visit: Visit) -> Answer:
    changes = web_commands.changed(visit, "edit")
    if not changes:
        return Answer(go="/lists")
    if "nag" in changes:
        changes["nag"] = changes["nag"] or "off"
    return web_commands.call(visit, "edit", go="/lists", id=visit.get("id"), **changes)


@view("POST", "/lists/reminder/pause")
def pause(visit: Visit) -> Answer:
    return web_commands.call(visit, "pause", id=visit.get("id"), until=visit.get("until"))


@view("POST", "/lists/reminder/done")
def done_at(visit: Visit) -> Answer:
    return web_commands.call(visit, "done", id=visit.get("id"), at=visit.get("at"))
