"""Mail: its step of Set-up, and Lists with what it proposes."""

from typing import Any

from aiohttp import web

from bot.web import subcommands, web_commands
from bot.web.paging import PAGE, paged
from bot.web.rendering import page
from bot.web.views import Answer, Visit, view
from core.errors import BadInput
from state import commands
from state.home import Home
from state.mail import mailboxes, mails, providers, telling
from state.proposals import proposal_cards, proposals

LIST = "/lists/proposals"


def for_setup(home: Home) -> dict[str, Any]:
    boxes = mailboxes.listing(home)
    return {
        "boxes": [(box, mailboxes.summary(home, box)) for box in boxes],
        "works": bool(boxes) and not any(box.trouble for box in boxes),
        "providers": providers.PROVIDERS,
        "outlook": providers.NEEDS_OAUTH,
    }


@view("POST", "/setup/mail")
def add(visit: Visit) -> Answer:
    home, days = visit.home, 7 if visit.get("look_back") else 0
    address = providers.address(visit.get("user"), visit.get("server"), visit.get("folder"))
    folder = mailboxes.Folder.read(address, visit.fields.get("password", ""))
    if not folder.password:
        raise BadInput("Paste the app password first.")
    # The same folder again is a new password for it. Another one must not take an old one's place.
    same = next((box.name for box in mailboxes.listing(home) if box.address == folder.address), "")
    name = mailboxes.check_name(home, visit.get("name") or same or mailboxes.free_name(home))
    words = "mail", "add", f"--look-back={days}", name, folder.address
    subcommands.run(home, *words, stdin=f"{folder.password}\n")
    return Answer(mailboxes.receipt(home, mailboxes.get(home, name), days))


@view("POST", "/setup/mail/remove")
def remove(visit: Visit) -> Answer:
    return Answer(mailboxes.remove(visit.home, visit.get("name")))


@view("GET", LIST)
def listing(visit: Visit) -> web.Response:
    home, skipped = visit.home, visit.number("from")
    found = proposals.waiting(home)[skipped : skipped + PAGE + 1]
    return page(
        visit,
        "proposals.html",
        tab="Mail",
        boxes=mailboxes.listing(home),
        backlog=telling.backlog(home),
        unread=mails.having(home, "unread")[::-1][:50],
        bulk=mails.bulk_senders(home),
        wanted=mails.wanted_senders(home),
        **paged(visit, [(proposal, proposal_cards.summary(home, proposal)) for proposal in found]),
    )


@view("POST", "/lists/proposals/sender")
def sender(visit: Visit) -> Answer:
    return Answer(mails.want(visit.home, visit.get("sender"), wanted=not visit.get("off")))


@view("GET", "/lists/proposal")
def one(visit: Visit) -> web.Response:
    proposal = proposals.get(visit.home, visit.get("id"))
    summary, fate = proposal_cards.summary(visit.home, proposal), proposal_cards.NOTES.get(proposal.status)
    return page(visit, "proposal.html", proposal=proposal, summary=summary, fate=fate)


@view("POST", "/lists/proposal")
def change_and_accept(visit: Visit) -> Answer:
    changes = web_commands.changed(visit, "edit", off_if_emptied="leave_before")
    name = proposals.get(visit.home, visit.get("id")).name
    with visit.home.ledger.transaction():
        if changes:
            request = commands.Request(visit.home, f"{visit.key}/edit", visit.at, "button")
            commands.call(request, "edit", id=name, **changes)
        return web_commands.call(visit, "accept", go=LIST, id=name)
