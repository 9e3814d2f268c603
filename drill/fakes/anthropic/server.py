"""The HTTP side of the fake model."""

import asyncio
import inspect
import json
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from drill.fakes.anthropic import rules, wire
from drill.fakes.anthropic.cache import PromptCache
from drill.fakes.anthropic.replies import Reply, error, say
from drill.fakes.anthropic.request import Request

MODELS = ("claude-opus-5-6", "claude-sonnet-5-6", "claude-fable-5-2", "claude-haiku-5-5")
MAX_REQUEST_BYTES = 128 * 10**6
NO_WORKSPACE = "anthropic-workspace-id is required when authenticating with an identity-linked API key"


class FakeModel:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self.url = ""
        self.key = f"sk-ant-fake-{secrets.token_hex(16)}"
        self.clock = clock
        self.models: set[str] = set(MODELS)
        """The ids that exist; any other gets a 404."""
        self.requests: list[Request] = []
        """Those that passed the rules, in order of arrival."""
        self.refused: list[str] = []
        """Why each of the others did not, and what `respond` raised. A wrong key or id is not listed."""
        self.respond: Callable[[Request], Reply | Awaitable[Reply]] = lambda _: say("ok")
        """Answers while nothing is scripted."""
        self.workspace = ""
        """If set, the key is not scoped to a workspace, and every request must name this one."""
        self.search_is_on = True
        """Whether the organisation allows web search."""
        self._scripted: deque[Reply] = deque()
        self._cache = PromptCache()
        app = web.Application(client_max_size=MAX_REQUEST_BYTES, middlewares=[self._authenticate])
        app.add_routes(self._routes())
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)

    def _routes(self) -> list[web.RouteDef]:
        return [
            web.post("/v1/messages", self._create_message),
            web.get("/v1/models/{id}", self._retrieve_model),
        ]

    async def start(self) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def stop(self) -> None:
        await self._runner.cleanup()

    async def __aenter__(self) -> "FakeModel":
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    @property
    def env(self) -> dict[str, str]:
        """The settings that point Strix here."""
        return {"ANTHROPIC_API_KEY": self.key, "ANTHROPIC_BASE_URL": self.url}

    def script(self, *replies: Reply) -> None:
        """Queue the answers to the next requests."""
        self._scripted.extend(replies)

    @web.middleware
    async def _authenticate(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        headers = request.headers
        key = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        if key != self.key:
            return _failure(error(401, message="invalid API key"))
        if "anthropic-version" not in request.headers:
            return self._refuse("anthropic-version: header is required")
        if self.workspace and headers.get("anthropic-workspace-id") != self.workspace:
            return _failure(error(400, message=NO_WORKSPACE))
        return await handler(request)

    async def _retrieve_model(self, http: web.Request) -> web.Response:
        model = http.match_info["id"]
        if model not in self.models:
            return _failure(error(404, message=f"model: {model}"))
        return web.json_response(
            {
                "type": "model",
                "id": model,
                "display_name": model,
                "created_at": "1970-01-01T00:00:00Z",
                "lifecycle": "active",
                "max_input_tokens": rules.MAX_INPUT_TOKENS,
                "max_tokens": rules.MAX_OUTPUT_TOKENS,
            }
        )

    async def _create_message(self, http: web.Request) -> web.StreamResponse:
        raw = await http.read()
        try:
            request = Request(json.loads(raw), len(raw), self.clock())
            rules.check(request)
        except rules.Refused as refusal:
            return self._refuse(str(refusal))
        except (AttributeError, KeyError, TypeError, ValueError) as fault:
            return self._refuse(f"The request is malformed: {fault!r}")
        if request.body["model"] not in self.models:
            return _failure(error(404, message=f"model: {request.body['model']}"))
        if not self.search_is_on and any(
            "input_schema" not in tool for tool in request.body.get("tools", ())
        ):
            return _failure(error(400, message="Web search is not enabled for this organization."))

        self.requests.append(request)
        reply = request.reply = await self._choose(request)
        if reply.gate:
            await reply.gate.wait()
        if reply.fault == "status":
            return _failure(reply)
        request.answer = wire.message(request, reply, self._cache.bill(request))
        response = await (_stream if request.body.get("stream") else _send_whole)(http, request, reply)
        request.finished = reply.fault in (None, "cut_off")
        return response

    async def _choose(self, request: Request) -> Reply:
        if self._scripted:
            return self._scripted.popleft()
        try:
            reply = self.respond(request)
            return await reply if inspect.isawaitable(reply) else reply
        except Exception as fault:
            # A 500 would be retried in silence, and the script's own bug would look like a hang.
            self.refused.append(f"respond raised {fault!r}")
            return error(400, message=self.refused[-1])

    def _refuse(self, complaint: str) -> web.Response:
        self.refused.append(complaint)
        return _failure(error(400, message=complaint))


def _failure(reply: Reply) -> web.Response:
    request_id = wire.new_id("req")
    body = {"type": "error", "error": reply.error, "request_id": request_id}
    return web.json_response(body, status=reply.status, headers={"request-id": request_id, **reply.headers})


async def _send_whole(http: web.Request, request: Request, reply: Reply) -> web.StreamResponse:
    if reply.fault == "stream_error":
        return _failure(reply)
    if reply.fault in ("drop", "cut_stream"):
        hang_up(http)
    return web.json_response(
        wire.unstreamed(request.answer, reply), headers={"request-id": wire.new_id("req")}
    )


async def _stream(http: web.Request, request: Request, reply: Reply) -> web.StreamResponse:
    headers = {"content-type": "text/event-stream; charset=utf-8", "request-id": wire.new_id("req")}
    response = web.StreamResponse(headers=headers)
    await response.prepare(http)
    events = list(map(wire.encode, wire.events(request.answer, reply)))
    await write_events(response, events, wire.encode({"type": "ping"}), reply)
    if reply.fault == "drop":
        hang_up(http)
    return response


async def write_events(response: web.StreamResponse, events: list[bytes], ping: bytes, reply: Reply) -> None:
    if reply.thinking_seconds:
        await response.write(events.pop(0))
        end = time.monotonic() + reply.thinking_seconds
        while time.monotonic() < end:
            await asyncio.sleep(0.05)
            await response.write(ping)
    await response.write(b"".join(events))


def hang_up(http: web.Request) -> None:
    if http.transport:
        http.transport.close()
