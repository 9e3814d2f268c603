"""The record: correcting an entry, the CSV, and the shelf of what has ended."""

from urllib.parse import quote

from aiohttp import web

from bot.web import entries, web_commands
from bot.web.paging import PAGE, paged
from bot.web.rendering import link, page, redactor
from bot.web.screen_words import without_ids
from bot.web.views import Answer, Visit, view
from core import clock
from state import kinds
from state.changes import record
from state.home import Home
from state.kinds import ids
from state.reminders import reminders
from state.tasks import tasks
from state.trackers import tables, trackers
from state.trackers.amounts import plain
from state.trackers.commands import thing_named
from state.trackers.corrections import STOCK

_PAGES = {"r": "/lists/reminder", "k": "/lists/tracker", "t": "/lists/task"}


def _page_of(thing: str) -> str:
    return link(_PAGES.get(ids.letter(thing), "/lists"), id=thing)


def _title(home: Home, thing: str) -> str:
    kind, number = kinds.of(thing) or (None, 0)
    return without_ids(kind.get(home, number).label) if kind and kind.get else thing


@view("GET", "/lists/entry")
def one(visit: Visit) -> web.Response:
    home = visit.home
    entry = record.get(home, visit.get("id"))
    at = clock.local(entry.at, entry.zone_or(home.zone()))
    is_elsewhere = at.utcoffset() != clock.local(entry.at, home.zone()).utcoffset()
    versions = [(entries.line(home, row), entries.told(home, row)) for row in record.versions(home, entry)]
    return page(
        visit,
        "entry.html",
        entry=entry,
        title=_title(home, entry.thing),
        parent=_page_of(entry.thing),
        is_stock=entry.status in STOCK,
        at=f"{at:%Y-%m-%d %H:%M}" + (f" {entry.zone}" if is_elsewhere else ""),
        amount=plain(entry.amount),
        versions=list(dict.fromkeys(versions[::-1])),
    )


@view("POST", "/lists/entry")
def correct(visit: Visit) -> Answer:
    """Saving what was not marked as done marks it, at the time in the form."""
    entry = record.get(visit.home, visit.get("id"))
    changes = web_commands.changed(visit, "correct")
    if not entry.happened and entry.status not in STOCK:
        changes |= {"status": "done", "at": visit.get("at")}
    return web_commands.save(visit, "correct", changes, go=_page_of(entry.thing), id=entry.name)


@view("GET", "/lists/csv")
def download(visit: Visit) -> web.Response:
    home = visit.home
    thing = thing_named(home, visit.get("id"))
    text = redactor(home).text(tables.as_csv(tables.rows(home, thing)))
    name = quote(f"{_title(home, thing)[:60]}.csv", safe="")
    return web.Response(
        body=text.encode("utf-8" if text.isascii() else "utf-8-sig"),  # Excel needs the mark to read UTF-8
        content_type="text/csv",
        charset="utf-8",
        headers={"Content-Disposition": f"attachment; filename=\"{thing}.csv\"; filename*=UTF-8''{name}"},
    )


@view("GET", "/lists/ended")
def shelf(visit: Visit) -> web.Response:
    home, offset, words = visit.home, visit.number("from"), visit.get("q")
    show = visit.get("show") if visit.get("show") in ("tasks", "trackers") else "reminders"
    if show == "tasks":
        found = tasks.page(home, offset, PAGE + 1, words, "dropped")
    elif show == "trackers":
        ended = (t for t in trackers.every(home) if t.status == "ended" and words.lower() in t.text.lower())
        found = list(ended)[offset : offset + PAGE + 1]
    else:
        found = reminders.ended(home, words, PAGE + 1, offset)
    return page(visit, "ended.html", show=show, page_of=_page_of, **paged(visit, found))
