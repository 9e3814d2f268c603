"""The part of Set-up that lets another device in, or puts one out."""

from aiohttp import web

from bot.web import links, store
from bot.web.rendering import page, qr_code
from bot.web.views import Answer, Visit, view


@view("POST", "/setup/link")
def new_link(visit: Visit) -> web.Response:
    link = links.new_link(visit.home)
    code = qr_code(link, "The link as a QR code")
    return page(visit, "link.html", address=link, code=code, minutes=store.LINK_MINUTES)


@view("POST", "/setup/sign-out")
def sign_out(visit: Visit) -> Answer:
    store.sign_out(visit.home, visit.number("device"))
    return Answer("Signed out.")
