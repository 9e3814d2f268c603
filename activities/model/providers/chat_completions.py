"""OpenAI's Chat Completions, which Gemini, OpenRouter, Ollama, vLLM and llama.cpp speak too."""

from collections.abc import AsyncGenerator
from typing import Any

from activities.model.providers import chat_request
from activities.model.providers.base import Draft, Json, Provider
from activities.model.providers.chat_reply import Chunks
from core.settings import Settings
from core.settings.model import OPENAI

# Parameters that a turn can do without, and the words by which a server that refuses one names it.
OPTIONAL = {
    "max_completion_tokens": ("max_completion_tokens", "max_tokens", "in the completion", "output tokens"),
    "reasoning_effort": ("reasoning_effort", "does not support thinking"),
    "stream_options": ("stream_options",),
}
_WITH_KEY = {"security": {"bearer_auth": True}}


class ChatCompletions(Provider):
    name, prefix = "openai", OPENAI
    key_variable, url_variable = "OPENAI_API_KEY", "OPENAI_BASE_URL"

    def url(self, settings: Settings) -> str:
        return settings.openai_base_url or "https://api.openai.com/v1"

    def options(self, settings: Settings) -> Json:
        key = settings.openai_api_key or "none"  # a local server needs none, but the SDK does
        return {"api_key": key, "base_url": self.url(settings)}

    def connect(self, options: Json) -> Any:
        return self.sdk.AsyncOpenAI(**options)

    async def stream(self, client: Any, request: Json) -> AsyncGenerator[Draft, None]:
        draft = Chunks(chat_request.call_ids(request))
        async with await self._open(client, chat_request.body(request)) as chunks:
            yield draft
            async for chunk in chunks:
                draft.add(chunk)
                yield draft

    async def _open(self, client: Any, body: Json) -> Any:
        plain = {"cast_to": object, "stream_cls": self.sdk.AsyncStream[object]}
        try:
            return await client.post("/chat/completions", body=body, options=_WITH_KEY, stream=True, **plain)
        except (self.sdk.BadRequestError, self.sdk.UnprocessableEntityError) as error:
            refused = {name for name, signs in OPTIONAL.items() if any(sign in str(error) for sign in signs)}
            if not refused & body.keys():
                raise
        return await self._open(client, {name: value for name, value in body.items() if name not in refused})

    async def describe(self, client: Any, model: str) -> Json | None:
        try:
            listed = (await client.get("/models", cast_to=object, options=_WITH_KEY))["data"] or []
        except self.sdk.NotFoundError:
            return None
        names = (
            model,
            f"models/{model}",
            f"{model}:latest",
        )  # as Gemini and Ollama list them; llama.cpp takes any
        only = [entry for entry in listed if entry.get("owned_by") == "llamacpp" and len(listed) == 1]
        return next((entry for entry in listed if entry.get("id") in names), only[0] if only else None)


PROVIDER = ChatCompletions()
