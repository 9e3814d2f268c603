"""Lists: the named ones, such as for shopping, and importing tasks from another app."""

import hashlib
from functools import partial

from aiohttp import web

from bot.web import web_commands
from bot.web.paging import PAGE
from bot.web.rendering import link, page
from bot.web.views import Answer, Visit, view
from core.errors import BadInput
from state.changes import undo
from state.commands import Request
from state.lists import bringing_up, list_cards, lists

PREVIEWED = 10


@view("GET", "/lists/more")
def more(visit: Visit) -> web.Response:
    return page(visit, "lists.html", tab="More")


@view("GET", "/lists/named")
def listing(visit: Visit) -> web.Response:
    guests = partial(lists.guests, visit.home)
    rows = lists.every(visit.home)
    return page(visit, "named_lists.html", tab="Named", rows=rows, left=list_cards.left, guests=guests)


@view("POST", "/lists/named")
def start(visit: Visit) -> Answer:
    answer = web_commands.call(visit, "list", name=visit.get("name"), add=visit.get("add").splitlines())
    named = lists.named(visit.home, visit.get("name"))
    return Answer(answer.text, answer.undo, go=link("/lists/list", id=named.name))


@view("GET", "/lists/list")
def one(visit: Visit) -> web.Response:
    home = visit.home
    named = lists.named(home, visit.get("id"))
    return page(
        visit,
        "named_list.html",
        named=named,
        left=list_cards.left(named),
        items=lists.items(home, named),
        guests=lists.guests(home, named),
        reminders=bringing_up.reminders_of(home, named),
    )


@view("POST", "/lists/list")
def change(visit: Visit) -> Answer:
    given = {name: visit.get(name) for name in ("when", "again", "clear") if visit.get(name)}
    return web_commands.call(visit, "list", name=visit.get("id"), add=visit.get("text").splitlines(), **given)


@view("POST", "/lists/rename")
def rename(visit: Visit) -> Answer:
    return web_commands.call(
        visit, "edit", id=lists.get(visit.home, visit.get("id")).name, text=visit.get("text")
    )


@view("POST", "/lists/share")
def share(visit: Visit) -> Answer:
    name = "unshare" if visit.get("stop") else "share"
    return web_commands.call(visit, name, name=visit.get("id"), user=visit.get("user"))


@view("GET", "/lists/import")
def choose_file(visit: Visit) -> web.Response:
    return page(visit, "import.html", plan=None, last=next(iter(undo.find(visit.home, undo.IMPORT)), None))


@view("POST", "/lists/import")
def import_file(visit: Visit) -> web.Response | Answer:
    """The browser sends the file again to import it. Only the very file whose dry run was shown is imported."""
    from state.transfer.importing import todos  # its parsers would stay in memory for every visitor

    if not visit.uploads:
        raise BadInput("Choose a file first.")
    upload = visit.uploads[0]
    plan, version = todos.plan(visit.home, upload.name, upload.data), hashlib.sha256(upload.data).hexdigest()
    if visit.get("shown") != version:
        return page(
            visit, "import.html", plan=plan, last=None, version=version, previewed=PREVIEWED, listed=PAGE
        )
    reply = todos.store(Request(visit.home, by="button"), plan)
    return Answer(reply.text, reply.undo and f"undo {reply.undo}", go="/lists/tasks")
