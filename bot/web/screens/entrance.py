"""What needs no sign-in: the sign-in itself, and what a phone needs to install the app."""

import json

from aiohttp import web

from bot.web import assets, guard, store
from bot.web.rendering import page
from bot.web.views import Visit, view

# The first that a browser's User-Agent holds: each also claims to be those after it.
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "FxiOS": "Firefox", "CriOS": "Chrome", "Chrome": "Chrome"}
_SYSTEMS = {name: name for name in ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")}


@view("GET", "/enter", public=True)
def enter(visit: Visit) -> web.Response:
    home, request = visit.home, visit.request
    if request.method == "HEAD" or "Sec-Purpose" in request.headers:
        return web.Response(status=503)  # a look ahead must not use the link up
    onward = web.Response(status=303, headers={"Location": "/"})
    code = visit.get("code").rpartition("code=")[2]  # an installed app has no address bar, so it is pasted
    if cookie := store.redeem(home, code, _device_name(request.headers.get("User-Agent", ""))):
        store.sign_out(home, visit.device)  # the new cookie replaces that one
        guard.keep_signed_in(home, request, onward, cookie)
    elif not visit.device:
        return page(visit, "signed_out.html", 401, used=True, minutes=store.LINK_MINUTES)
    return onward


def _device_name(agent: str) -> str:
    browsers = _BROWSERS | {"Safari": "Safari"}
    browser = next((name for mark, name in browsers.items() if mark in agent), "A browser")
    system = next((name for mark, name in _SYSTEMS.items() if mark in agent), "")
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
        f'const VERSION = "{assets.VERSION}", KEPT = {kept};\nimportScripts("{assets.url("worker.js")}");\n'
    )
    return web.Response(text=script, content_type="text/javascript")


@view("GET", "/offline", public=True)
def offline(visit: Visit) -> web.Response:
    """Kept by the browser, and shown in place of any page while Strix cannot be reached."""
    return page(visit, "offline.html")
