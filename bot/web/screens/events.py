"""Lists: appointments. Those that Strix made can be changed here."""

from aiohttp import web

from bot.web import web_commands
from bot.web.paging import PAGE, paged
from bot.web.rendering import page
from bot.web.views import Answer, Visit, view
from core import clock
from state.calendars import agenda, calendars, copies, events, links
from state.reminders import reminders, ties
from state.sources import store

DAYS = 60  # of the calendars' events; Strix's own are all listed


@view("GET", "/lists/events")
def listing(visit: Visit) -> web.Response:
    home, now, skipped = visit.home, clock.now(), visit.number("from")
    end = now + DAYS * 86_400
    found = events.between(home, now, end) + [e for e in events.own_after(home, end) if e.start >= end]
    caveats = agenda.caveats(home) if calendars.listing(home) else []
    shown = paged(visit, found[skipped : skipped + PAGE + 1])
    return page(visit, "events.html", tab="Events", zone=home.zone(), caveats=caveats, **shown)


@view("GET", "/lists/event")
def one(visit: Visit) -> web.Response:
    home = visit.home
    event = events.get(home, visit.get("id"))
    copy = copies.of(home, event.id)
    calendar = (copy or event).calendar
    tied = [(tie, reminders.get(home, tie.reminder)) for tie in ties.of_event(home, event.id)]
    coming = [(tie, reminder) for tie, reminder in tied if reminder.status == "open"]
    return page(
        visit,
        "event.html",
        event=event,
        zone=home.zone(),
        calendar=calendar and store.get(home, calendar).name,
        waits=copy and copy.waits,
        links={} if calendar else links.to_add(event, home.zone()),
        reminders=[reminder for _, reminder in coming],
        leave_before=next((clock.span(tie.seconds) for tie, reminder in coming if reminder.leave), ""),
    )


@view("POST", "/lists/event")
def edit(visit: Visit) -> Answer:
    changes = web_commands.changed(visit, "edit", off_if_emptied="leave_before")
    return web_commands.save(visit, "edit", changes, go="/lists/events", id=visit.get("id"))
