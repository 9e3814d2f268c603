"""Temporal's own UI under /temporal, for signed-in browsers: its files, and a way through to the server's API."""

import asyncio
import base64
import hashlib
import re
from http.client import HTTPException
from pathlib import Path

from aiohttp import ClientError, ClientSession, ClientTimeout, web
from yarl import URL

from bot.web import temporal_files
from bot.web.rendering import page
from bot.web.temporal_files import BASE, PAGE, SETTINGS
from bot.web.views import Visit
from core.errors import StrixError
from core.settings.host import TEMPORAL_HTTP_OFFSET
from state.home import Home

WAIT_SECONDS = 90  # the page of a running workflow holds a request open until its next event
_POLICY = (
    "default-src 'self'; script-src 'self' {scripts}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_FRAME_POLICY = "default-src 'none'; style-src 'self'; base-uri 'none'; frame-ancestors 'self'"
# Temporal's own UI server has this route, and its API does not.
_RAW_HISTORY = re.compile(r"/run/([\w-]+)/history\.json$")


async def answer(visit: Visit) -> web.StreamResponse:
    settings, name = visit.home.settings, visit.request.path[len(BASE) :]
    if not (settings.embeds_temporal or settings.temporal_http_url):
        return await _problem(visit, 404, f"This Temporal has a UI of its own, at {visit.home.ui_url}.")
    if name.startswith("api/v1/") and name != SETTINGS:
        return await _ask_temporal(visit.home, visit.request)
    if name == "render":
        return await asyncio.to_thread(_markdown_frame, visit)
    try:
        return await asyncio.to_thread(_file, name)
    except (StrixError, OSError, HTTPException) as error:
        return await _problem(visit, 503, f"Temporal's UI could not be set up: {error}")


async def _problem(visit: Visit, status: int, why: str) -> web.Response:
    return await asyncio.to_thread(page, visit, "problem.html", status, why=why)


async def _ask_temporal(home: Home, request: web.Request) -> web.Response:
    """Passes on no header of the browser's, so the cookie stays here."""
    settings, headers = home.settings, {"Content-Type": "application/json"}
    server = settings.temporal_http_url.rstrip("/")
    if settings.embeds_temporal:
        server = f"http://127.0.0.1:{settings.temporal_port + TEMPORAL_HTTP_OFFSET}"
        headers["Host"] = home.temporal_http_host
    path = "/" + request.rel_url.raw_path[len(BASE) :]
    query = dict(request.query)
    query["noPayloadShorthand"] = ""  # the UI decodes payloads itself
    if raw := _RAW_HISTORY.search(path):
        path, query["execution.runId"] = f"{path[: raw.start()]}/history", raw[1]
    url, body = URL(server + path, encoded=True).with_query(query), await request.read()
    try:
        async with (
            ClientSession(timeout=ClientTimeout(WAIT_SECONDS)) as session,
            session.request(request.method, url, data=body, headers=headers, allow_redirects=False) as reply,
        ):
            return web.Response(status=reply.status, body=await reply.read(), content_type="application/json")
    except (ClientError, TimeoutError):
        message = "Temporal does not answer. Activity, in Strix, says why."
        return web.json_response({"message": message}, status=503)


def _markdown_frame(visit: Visit) -> web.Response:
    """The UI shows a run's summary and details in a frame, which its server is to fill."""
    response = page(visit, "temporal_frame.html", text=visit.get("content"), theme=visit.get("theme"))
    response.headers["Content-Security-Policy"] = _FRAME_POLICY
    return response


def _file(name: str) -> web.StreamResponse:
    folder = temporal_files.folder()
    if name == SETTINGS:
        return web.Response(body=(folder / SETTINGS).read_bytes(), content_type="application/json")
    if not name.startswith("_app/"):
        return _first_page(folder / PAGE)  # its script draws whichever page the address names
    if ".." in Path(name).parts or "\0" in name:
        return web.Response(status=404, text="There is no such file.")
    return web.FileResponse(folder / name, headers={"Cache-Control": "max-age=31536000, immutable"})


def _first_page(path: Path) -> web.Response:
    html = path.read_bytes()
    hashes = (hashlib.sha256(code).digest() for code in re.findall(rb"(?s)<script>(.*?)</script>", html))
    scripts = " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in hashes)
    headers = {"Content-Security-Policy": _POLICY.format(scripts=scripts)}
    return web.Response(body=html, content_type="text/html", headers=headers)
