"""One request through pydantic-ai's model layer, which knows each provider."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import urlsplit

import openai
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.profiles.mistral import mistral_model_profile
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from activities.model import faults
from activities.model.providers.base import Draft, Json
from activities.model.providers.library import translation
from activities.model.providers.library.mending import Client
from core.settings.servers import SERVERS

# The library asks these through SDKs of their own, but their servers speak Chat Completions too.
_ANY_SERVER = {"openai", "openai-chat", "cohere", "google", "groq", "huggingface", "mistral", "xai"}
_BY_HOST = {urlsplit(one.url).hostname: one.name for one in SERVERS.values() if one.name not in _ANY_SERVER}
_ANY_PROFILE: Any = {
    "json_schema_transformer": None,
    "openai_chat_function_tools_require_reasoning_off": False,  # a server that minds will say so
    "openai_chat_streaming_repeats_usage_totals": True,
    "openai_chat_completion_tokens_omit_reasoning": True,
}


async def stream(prefix: str, shared: Client, request: Json) -> AsyncGenerator[Draft, None]:
    client, replies = shared.copy(), (turn for turn in request["messages"] if turn["role"] == "assistant")
    client.thoughts, client.reasoning = [reply["content"][0] for reply in replies], []
    model = await asyncio.to_thread(_model, prefix, client, request["model"])  # it imports that provider
    try:
        async with model_request_stream(
            model,
            model.prepare_messages(translation.history(request)),  # such as ids in the form that it takes
            model_settings=_settings(model, request),
            model_request_parameters=translation.tools(request),
        ) as events:
            yield (draft := translation.Reply(request, events, client))
            async for _ in events:
                yield draft
    except exceptions.ModelAPIError as error:
        if prefix != "openai" or model.system == "openai" or "/responses" not in str(error):
            raise
        async for draft in stream("openai-responses", shared, request):  # a gateway to OpenAI sent us there
            yield draft


def fault_of(error: Exception, at: faults.Endpoint) -> faults.Fault:
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return faults.TOO_LONG
    if isinstance(error, exceptions.ModelHTTPError):
        status = 402 if isinstance(error, exceptions.ModelQuotaExceededError) else error.status_code
        return faults.of_reply(status, error.body, error.headers or {}, at)
    if isinstance(error, exceptions.ModelConnectionError):
        return faults.SILENT if isinstance(error, exceptions.ModelTimeoutError) else faults.UNREACHABLE
    if isinstance(error, exceptions.ModelAPIError):
        return faults.of_reply(200, error.body or error.message, {}, at)
    return faults.of_error(error, openai, at)


def _model(prefix: str, client: Client, name: str) -> Model:
    if prefix == "openai":  # a service that the library knows is known by its address too
        prefix = _BY_HOST.get(client.base_url.host, prefix)
    if prefix in _ANY_SERVER:
        profile = _ANY_PROFILE | (mistral_model_profile(name) if prefix == "mistral" else {})
        provider = OpenAICompatibleProvider("server", openai_client=client, profile=profile)
        return infer_model(f"openai-chat:{name}", lambda _: provider)
    known_provider: Any = infer_provider_class(prefix)
    return infer_model(f"{prefix}:{name}", lambda _: known_provider(openai_client=client))


def _settings(model: Model, request: Json) -> Any:
    settings = {"max_tokens": request["max_tokens"]}
    if effort := request.get("output_config", {}).get("effort"):
        # The library leaves `thinking` out for a model that it does not know.
        settings["openai_reasoning_effort" if model.system == "server" else "thinking"] = effort
    return settings | {"openai_store": False} if isinstance(model, OpenAIResponsesModel) else settings
