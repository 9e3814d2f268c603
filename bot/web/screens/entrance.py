"""What needs no sign-in: the sign-in itself, and what a phone needs to install the app."""

import json

from aiohttp import web

from bot.web import assets, guard, links, store
from bot.web.rendering import page
from bot.web.views import Answer, Visit, view

# The first that a browser's User-Agent holds: each also claims to be those after it.
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "FxiOS": "Firefox", "CriOS": "Chrome", "Chrome": "Chrome"}
_SYSTEMS = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")


@view("GET", "/enter", public=True)
def offer(visit: Visit) -> web.Response:
    """Changes nothing, since messengers and browsers fetch a link before the person does."""
    code = visit.get("code").rpartition("code=")[2]  # an installed app has no address bar, so it is pasted
    if not store.is_unused(visit.home, code):
        return _spent(visit)
    if guard.must_move(visit.home, visit.request):
        return _go(links.link_for(visit.home, code))
    return page(visit, "enter.html", code=code)


@view("POST", "/enter", public=True)
def enter(visit: Visit) -> web.Response:
    home, request, code = visit.home, visit.request, visit.get("code")
    if guard.is_shared(home, request.headers["Origin"]) and store.is_unused(home, code):
        return _go(links.link_for(home, code))
    name = _device_name(request.headers.get("User-Agent", ""))
    if not (cookie := store.redeem(home, code, name, replacing=visit.device)):
        return _spent(visit)
    onward = web.Response(status=303, headers={"Location": "/"})
    guard.keep_signed_in(home, request, onward, cookie)
    return onward


@view("POST", "/enter/move")
def move(visit: Visit) -> web.Response:
    """Trades a cookie that other servers on this machine may have seen for a link to Strix's own name."""
    store.sign_out(visit.home, visit.device)
    response = Answer(go=links.new_link(visit.home)).response()
    guard.clear_browser(visit.home, response)
    return response


def _go(address: str) -> web.Response:
    """This is no redirect, since the content security policy keeps a form's redirects on its own origin."""
    return web.Response(text=f"Sign in at {address}", headers={"Refresh": f"0; url={address}"})


def _spent(visit: Visit) -> web.Response:
    if visit.device:
        return web.Response(status=303, headers={"Location": "/"})
    return page(visit, "signed_out.html", 401, used=True, minutes=store.LINK_MINUTES)


def _device_name(agent: str) -> str:
    browsers = _BROWSERS | {"Safari": "Safari"}
    browser = next((name for mark, name in browsers.items() if mark in agent), "A browser")
    system = next((name for name in _SYSTEMS if name in agent), "")
    return f"{browser} on {system}" if system else browser


@view("GET", "/manifest.json", public=True)
def manifest(visit: Visit) -> web.Response:
    icons = [
        {"src": assets.url(f"icon-{size}.png"), "sizes": f"{size}x{size}", "purpose": "any maskable"}
        for size in (192, 512)
    ]
    about = {
        "id": "/",
        "name": "Strix",
        "short_name": "Strix",
        "start_url": "/",
        "display": "standalone",
        "background_color": "#f6f2ea",
        "theme_color": "#f6f2ea",
        "icons": icons,
        "shortcuts": [{"name": "Chat", "url": "/chat"}, {"name": "Lists", "url": "/lists"}],
    }
    return web.json_response(about, content_type="application/manifest+json")


@view("GET", "/worker.js", public=True)
def service_worker(visit: Visit) -> web.Response:
    """It must be served from the root to cover every page."""
    kept = json.dumps(["/offline", *assets.urls(".css", ".js", ".svg")])
    script = (
        f'const VERSION = "{assets.VERSION}", KEPT = {kept}, ICON = "{assets.url("icon-192.png")}";\n'
        f'importScripts("{assets.url("pushes.js")}", "{assets.url("worker.js")}");\n'
    )
    return web.Response(text=script, content_type="text/javascript")


@view("GET", "/offline", public=True)
def offline(visit: Visit) -> web.Response:
    """Kept by the browser, and shown in place of any page while Strix cannot be reached."""
    return page(visit, "offline.html")
