"""What every request to the web app must show, and what every answer forbids the browser."""

import asyncio

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from bot.web import links, store
from core.settings import Settings
from state.home import Home

DEVICE = web.RequestKey("device", int)  # absent while nobody is signed in
COOKIE_SECONDS = 400 * 86_400  # the most that browsers allow; each visit renews it

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "manifest-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # Another port of this machine counts as the same site, and is sent the cookie; it must not embed anything.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def guard_for(home: Home) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if refusal := _refusal(request, home.settings):
            return web.Response(status=403, text=refusal, headers=HEADERS)
        if device := await asyncio.to_thread(_device, home, request):
            request[DEVICE] = device
        response = await handler(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return guard


def cookie_name(home: Home) -> str:
    """Cookies ignore ports, so two homes on one machine need two names."""
    return f"strix-{home.id}"


def keep_signed_in(home: Home, request: web.Request, response: web.StreamResponse, cookie: str) -> None:
    public = home.settings.public_url.lower()
    secure = public.startswith("https:") and _host(request) == links.host_of(public)
    response.set_cookie(
        cookie_name(home), cookie, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax", secure=secure
    )


def _device(home: Home, request: web.Request) -> int | None:
    cookie = request.cookies.get(cookie_name(home))
    return store.device_with(home, cookie) if cookie else None


def _host(request: web.Request) -> str:
    return links.host_of(f"//{request.headers.get('Host', '')}")


def _refusal(request: web.Request, settings: Settings) -> str:
    """The Host stops a stranger's name that resolves to this machine; the Origin stops another page's form."""
    host = _host(request)
    if not host or host not in (*_LOOPBACK, settings.host, links.host_of(settings.public_url)):
        return "Strix does not answer under this name. To use it, set STRIX_PUBLIC_URL to this address."
    origin = request.headers.get("Origin")
    if origin is None and request.method in ("GET", "HEAD"):
        return ""
    ours = (links.origin_of(f"http://{request.host}"), links.address(settings))
    return "" if origin in ours else "This request did not come from Strix's own page, so it was refused."
