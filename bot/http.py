"""The HTTP interface, for scripts on this machine.

A feature adds routes with a `bot/<feature>/routes.py` that has `mount(app, home)`. They need the bearer token,
unless `mount` returns a middleware, which then guards them in its place.
"""

import asyncio
import hmac
import importlib
import json
import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from bot import command_routes, local
from core.clock import iso
from core.errors import BadInput, StrixError
from core.messages import LOCAL
from core.text import storable
from state.home import Home
from state.ledger import storage
from state.reminders import cues
from state.runs import conversation

MAX_BODY = 1_000_000
MAX_ID = 200


class Api:
    def __init__(self, home: Home, readiness: Callable[[], Mapping[str, bool | str]]) -> None:
        self.home, self.readiness = home, readiness
        self.app = web.Application(client_max_size=MAX_BODY + 1, middlewares=[self._explain, self._guard])
        self.app.router.add_get("/health", self._health)
        self.app.router.add_get("/messages", self._list_messages)
        self.app.router.add_post("/messages", self._post_message)
        self.app.router.add_post("/exec", self._post_exec)
        self.app.router.add_post("/cues", self._post_cue)
        self.app.router.add_post("/commands/{name}", self._post_command)
        self.app.router.add_get("/openapi.json", self._openapi)
        self._own_guards: dict[web.AbstractResource | None, Middleware] = {}
        for path in sorted(Path(__file__).parent.glob("*/routes.py")):
            self._mount(f"bot.{path.parent.name}.routes")

    def _mount(self, module: str) -> None:
        before = set(self.app.router.resources())
        if guard := importlib.import_module(module).mount(self.app, self.home):
            self._own_guards |= dict.fromkeys(set(self.app.router.resources()) - before, guard)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if guard := self._own_guards.get(request.match_info.route.resource):
            return await guard(request, handler)
        if request.path != "/health" and not self._is_owner(request):
            return _error(
                401,
                "Send the content of run/token as `Authorization: Bearer …`.",
                **{"WWW-Authenticate": "Bearer"},
            )
        return await handler(request)

    @web.middleware
    async def _explain(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPRequestEntityTooLarge:
            return _error(413, f"The body can have {MAX_BODY:,} bytes.")
        except web.RequestPayloadError:
            request.content.feed_eof()  # or aiohttp would read on, and log the same error as its own
            refusal = _error(400, "The body cannot be read as its Content-Encoding and length say.")
            refusal.force_close()
            return refusal
        except StrixError as error:
            return _error(400 if isinstance(error, BadInput) else 503, error.plain)
        except (sqlite3.Error, OSError) as error:
            if cause := storage.diagnose(self.home.run, error):
                return _error(503, cause.text)
            raise

    def _is_owner(self, request: web.Request) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        token = self.home.token
        same = hmac.compare_digest(given.strip().encode(errors="replace"), token.encode())
        return scheme.lower() == "bearer" and bool(token) and same

    async def _health(self, request: web.Request) -> web.Response:
        parts = await asyncio.to_thread(self.readiness)
        return web.json_response(parts, status=200 if all(parts.values()) else 503)

    async def _list_messages(self, request: web.Request) -> web.Response:
        after = request.query.get("after") or "0"
        if not (after.isascii() and after.isdigit() and len(after) < 18):
            raise BadInput("`after` must be the id of a message, which is a number.")
        return web.json_response(await asyncio.to_thread(self._messages, int(after)))

    def _messages(self, after: int) -> list[dict[str, object]]:
        found, zone = conversation.after(self.home, LOCAL, after), self.home.zone()
        return [{"id": m.id, "author": m.author, "text": m.text, "at": iso(m.at, zone)} for m in found]

    async def _post_message(self, request: web.Request) -> web.Response:
        text, id = await _read(request, "text")
        number = await asyncio.to_thread(local.say, self.home, text, id, scripted=True)
        return web.json_response({"id": number}, status=202)

    async def _post_exec(self, request: web.Request) -> web.Response:
        run = await asyncio.to_thread(local.execute, self.home, *await _read(request, "prompt"))
        return web.json_response({"id": run, "url": self.home.workflow_url(run)}, status=202)

    async def _post_cue(self, request: web.Request) -> web.Response:
        text = await asyncio.to_thread(cues.give, self.home, *await _read(request, "name"))
        return web.json_response({"text": text}, status=202)

    async def _post_command(self, request: web.Request) -> web.Response:
        name, body = request.match_info["name"], await _object(request)
        key = _once("key", body.pop("key", None))
        try:
            return web.json_response(
                await asyncio.to_thread(command_routes.answer, self.home, name, body, key)
            )
        except (web.HTTPNotFound, web.HTTPForbidden) as refusal:
            return _error(refusal.status, refusal.text or "")

    async def _openapi(self, request: web.Request) -> web.Response:
        return web.json_response(await asyncio.to_thread(command_routes.description))


async def _object(request: web.Request) -> dict[str, Any]:
    if (request.content_length or 0) > MAX_BODY:
        raise web.HTTPRequestEntityTooLarge(MAX_BODY, request.content_length or 0)
    try:
        body = json.loads(await request.read() or "{}")
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The body is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise BadInput("The body must be a JSON object.")
    return body


async def _read(request: web.Request, field: str) -> tuple[str, str | None]:
    body = await _object(request)
    if not isinstance(body.get(field), str):
        raise BadInput(f'The body must be an object with a string "{field}".')
    return body[field], _once("id", body.get("id"))


def _once(field: str, given: object) -> str | None:
    """The value that makes a repeated request the same request."""
    if given is None:
        return None
    if type(given) not in (str, int) or not 0 < len(str(given)) <= MAX_ID:
        raise BadInput(f'"{field}" must be a string of 1 to {MAX_ID} characters.')
    return storable(str(given))


def _error(status: int, text: str, **headers: str) -> web.Response:
    return web.json_response({"error": text}, status=status, headers=headers)
