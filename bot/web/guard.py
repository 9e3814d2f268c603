"""What every request to the web app must show, and what every answer forbids the browser."""

import asyncio

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from bot.web import store
from core.origins import host_of, origin_of
from core.settings.host import SHARED_HOSTS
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
    # Another port of the same host counts as the same site, and must not embed anything.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard_for(home: Home) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if refusal := _refusal(home, request):
            return web.Response(status=403, text=refusal, headers=HEADERS)
        if device := await asyncio.to_thread(_device, home, request):
            request[DEVICE] = device
        response = await handler(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        if response.status == 401 and cookie_name(home) in request.cookies:
            clear_browser(home, response)
        return response

    return guard


def cookie_name(home: Home) -> str:
    """Cookies ignore ports, so two homes under one host name need two names."""
    return f"strix-{home.id}"


def keep_signed_in(home: Home, request: web.Request, response: web.StreamResponse, cookie: str) -> None:
    public = home.settings.public_url.lower()
    secure = public.startswith("https:") and _host(request) == host_of(public)
    response.set_cookie(
        cookie_name(home), cookie, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax", secure=secure
    )


def clear_browser(home: Home, response: web.StreamResponse) -> None:
    """Has the browser drop its cookie, drafts, unsent text, caches and service worker."""
    response.del_cookie(cookie_name(home))
    response.headers["Clear-Site-Data"] = '"cache", "storage"'


def is_shared(home: Home, origin: str) -> bool:
    """Whether a cookie set at `origin` would reach this machine's other servers, unasked."""
    return host_of(origin) in SHARED_HOSTS and origin != home.web_url


def must_move(home: Home, request: web.Request) -> bool:
    """Whether the browser came by a shared name. Behind a proxy, the Host does not tell."""
    return not home.settings.public_url and _host(request) in SHARED_HOSTS


def _device(home: Home, request: web.Request) -> int | None:
    cookie = request.cookies.get(cookie_name(home))
    return store.device_with(home, cookie) if cookie else None


def _host(request: web.Request) -> str:
    return host_of(f"//{request.headers.get('Host', '')}")


def _refusal(home: Home, request: web.Request) -> str:
    """The Host stops a stranger's name that resolves to this machine; the Origin stops another page's form."""
    names = ("127.0.0.1", "localhost", "::1", home.local_name, home.settings.host, host_of(home.web_url))
    if not _host(request) or _host(request) not in names:
        return (
            "Strix does not answer under this name. `strix open`, on its machine, gives its address. "
            "To use this one, set STRIX_PUBLIC_URL to it."
        )
    origin = request.headers.get("Origin")
    if origin is None and request.method in ("GET", "HEAD"):
        return ""
    ours = (origin_of(f"http://{request.host}"), home.web_url)
    return "" if origin in ours else "This request did not come from Strix's own page, so it was refused."
