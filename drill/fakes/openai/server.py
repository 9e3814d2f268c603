"""The HTTP side of the fake Chat Completions server."""

import json
import time
from collections.abc import Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from drill.fakes.anthropic.replies import Json, Reply, error
from drill.fakes.anthropic.rules import Refused
from drill.fakes.anthropic.server import FakeModel, hang_up, write_events
from drill.fakes.openai import rules, wire
from drill.fakes.openai.request import ChatRequest

MODELS: dict[wire.Dialect, str] = {
    "openai": "openai:gpt-5",
    "gemini": "openai:gemini-2.5-flash",
    "mistral": "mistral:magistral-medium-latest",
    "openrouter": "openrouter:anthropic/claude-sonnet-5.5",
    "deepseek": "deepseek:deepseek-reasoner",
    "local": "openai:small-local",
}


class FakeChatModel(FakeModel):
    request_type = ChatRequest

    def __init__(self, dialect: wire.Dialect = "openai", clock: Callable[[], float] = time.time) -> None:
        super().__init__(clock)
        self.dialect: wire.Dialect = dialect
        self.key = self.key.replace("-ant", "")
        self.name = MODELS[dialect]
        self.models = {self.name.partition(":")[2]}
        self.context = 400_000
        self.truncates = False
        """Whether a longer prompt is cut in silence, as by Ollama, or refused, as by llama.cpp."""
        self.lists_context = False
        self.sees_pictures = True
        self._served: dict[str, Json] = {}

    @property
    def env(self) -> dict[str, str]:
        stem = self.name.partition(":")[0].removesuffix("-responses").upper()
        return {f"{stem}_API_KEY": self.key, f"{stem}_BASE_URL": f"{self.url}/v1", "STRIX_MODEL": self.name}

    def _routes(self) -> list[web.RouteDef]:
        return [web.post("/v1/chat/completions", self._complete), web.get("/v1/models", self._list_models)]

    @web.middleware
    async def _authenticate(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if self.dialect == "local" or request.headers.get("authorization") == f"Bearer {self.key}":
            return await handler(request)
        if self.dialect == "gemini":
            return self._failure(error(400, message="Please pass a valid API key"))
        return self._failure(error(401, message="Incorrect API key provided", error_code="invalid_api_key"))

    async def _list_models(self, _: web.Request) -> web.Response:
        context = {"max_model_len": self.context} if self.lists_context else {}
        return web.json_response(
            {"object": "list", "data": [{"id": name, **context} for name in self.models]}
        )

    async def _complete(self, http: web.Request) -> web.StreamResponse:
        raw = await http.read()
        try:
            request = self.request_type(json.loads(raw), len(raw), self.clock())
            self._check(request.body)
        except (Refused, AttributeError, KeyError, TypeError, ValueError) as fault:
            self.refused.append(str(fault) if isinstance(fault, Refused) else f"Malformed: {fault!r}")
            return self._failure(error(400, message=self.refused[-1]))
        if limit := self._beyond_the_model(request):
            return self._failure(limit)

        self.requests.append(request)
        reply = request.reply = await self._choose(request)
        if reply.gate:
            await reply.gate.wait()
        return self._failure(reply) if reply.fault == "status" else await self._stream(http, request, reply)

    def _check(self, body: Json) -> None:
        rules.check(body, self.dialect)
        rules.check_replies(body["messages"], self._served, self.dialect)

    def _beyond_the_model(self, request: ChatRequest) -> Reply | None:
        if objection := rules.objection(request.body, self.dialect):
            return error(400, message=objection)
        if request.body["model"] not in self.models:
            return error(404, message="The model does not exist", error_code="model_not_found")
        if request.media and not self.sees_pictures:
            return error(
                500, message="image input is not supported - hint: you may need to provide the mmproj"
            )
        if request.tokens > self.context and not self.truncates:
            said = f"request ({request.tokens} tokens) exceeds the available context size ({self.context} tokens)"
            return error(400, "exceed_context_size_error", said)
        return None

    async def _stream(self, http: web.Request, request: ChatRequest, reply: Reply) -> web.StreamResponse:
        request.answer = wire.message(reply, min(request.tokens, self.context), self.dialect)
        self._served |= {call["id"]: call for call in request.answer["calls"]}
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(http)
        await write_events(response, self._events(request, reply), b": keep-alive\n\n", reply)
        if reply.fault == "drop":
            hang_up(http)
        request.finished = reply.fault in (None, "cut_off")
        return response

    def _events(self, request: ChatRequest, reply: Reply) -> list[bytes]:
        return list(map(wire.encode, wire.chunks(request.body, request.answer, reply, self.dialect)))

    def _failure(self, reply: Reply) -> web.Response:
        code = reply.error.get("details", {}).get("error_code")
        if self.dialect == "openrouter":
            code = code or reply.status
        body = {"error": {"message": reply.error["message"], "type": reply.error["type"], "code": code}}
        listed = [body] if self.dialect == "gemini" else body
        return web.json_response(listed, status=reply.status, headers=reply.headers)
