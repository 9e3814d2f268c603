"""Whether a model can do the job: its key works, it calls a tool, and it has room for a turn."""

import asyncio
import json
import secrets
import sys

from activities.model import client, faults, prices
from activities.model.faults import Fault
from activities.model.providers import provider_for
from activities.model.providers.base import Json
from activities.model.transcript import text_block
from core.errors import BadInput, StrixError
from core.settings import Settings
from core.settings.servers import LEAST_CONTEXT, MORE_CONTEXT

PROBE_WORDS = 12_000  # of a token each: too many for a context of 8K, and few enough for one of 16K
_TOOL = {
    "name": "send_message",
    "description": "Send the person a message.",
    "input_schema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}


class NeedsWorkspace(StrixError):
    """The key is good, but not without ANTHROPIC_WORKSPACE_ID."""


async def examine(settings: Settings, model: str) -> str:
    """Says what is well, or raises: BadInput if another key would help. A listed Claude costs nothing."""
    provider = provider_for(model)
    if missing := provider.missing(settings, model):
        raise StrixError(missing)
    sdk_client = await client.client_for(settings, model)
    try:
        listed = await provider.describe(sdk_client, model.removeprefix(provider.prefix))
    except Exception as error:
        if (fault := provider.classify(error, model)).kind in ("key", "outage"):
            raise _error(settings, model, fault) from None
        listed = None  # not every server lists its models
    if provider.runs_tools(model):
        return await _of_claude(settings, model, listed)
    context = _stated_context(listed or {}) or prices.of_model(settings, model).context
    if context and context < LEAST_CONTEXT:
        raise StrixError(f"{model} has a context of {context:,} tokens. {MORE_CONTEXT}")
    await _calls_a_tool(settings, model)
    if not context:
        await _takes_a_long_prompt(settings, model)
    return (
        f"{model} calls tools and has {f'a context of {context:,} tokens' if context else 'room for a turn'}."
    )


async def _of_claude(settings: Settings, model: str, listed: Json | None) -> str:
    if listed:
        return f"The key works with {model}."
    if not settings.anthropic_base_url:
        raise StrixError(f"That key has no model {model}. Check its name.")
    answer = await _ask(settings, model, "Say ok.", 16)  # a gateway may serve a model that it does not list
    if answer.fault and answer.fault.kind != "garbled":
        raise _error(settings, model, answer.fault)
    return f"The key works with {model}."


def _stated_context(listed: Json) -> int | None:
    """As vLLM, OpenRouter, Groq, Anthropic's protocol and llama.cpp name it. Ollama does not say."""
    names = ("max_model_len", "context_length", "context_window", "max_input_tokens", "n_ctx")
    facts = listed | (listed.get("meta") or {})
    return next((facts[name] for name in names if isinstance(facts.get(name), int)), None)


async def _calls_a_tool(settings: Settings, model: str) -> None:
    answer = await _ask(settings, model, "Use the send_message tool to send the text: hello", 2000)
    if answer.fault and answer.fault.kind != "garbled":
        raise _error(settings, model, answer.fault)
    if answer.fault or not any(block["type"] == "tool_use" for block in answer.content):
        raise StrixError(
            f"{model} was asked to call a tool and did not, so it could set no reminder and keep no note. "
            "Choose a model that is trained for tools, and turn them on in its server."
        )


async def _takes_a_long_prompt(settings: Settings, model: str) -> None:
    """Ollama cuts a long prompt in silence, which shows only in its count. The first word defeats its cache."""
    answer = await _ask(settings, model, f"{secrets.token_hex(4)}{' word' * PROBE_WORDS}\nSay ok.", 16)
    counts = prices.tokens(answer.usage)
    taken = sum(counts.values()) - counts["output"]
    if answer.fault == faults.TOO_LONG:
        raise StrixError(f"{model} refused a prompt of {PROBE_WORDS:,} tokens. {MORE_CONTEXT}")
    if answer.fault and answer.fault.kind not in ("garbled", "shrink"):
        raise _error(settings, model, answer.fault)
    if 1000 < taken < PROBE_WORDS:  # a count below any context size is no count
        raise StrixError(
            f"{model} read only {taken:,} tokens of {PROBE_WORDS:,}, and gave no error. {MORE_CONTEXT}"
        )


async def _ask(settings: Settings, model: str, prompt: str, limit: int) -> client.Answer:
    messages = [{"role": "user", "content": [text_block(prompt)]}]
    request = {"model": model, "max_tokens": limit, "tools": [_TOOL], "messages": messages}
    return await client.ask(settings, request, on_cancel=lambda _: None)


def _error(settings: Settings, model: str, fault: Fault) -> StrixError:
    provider, cause = provider_for(model), settings.redact(fault.cause)
    if fault.kind == "key" and "ANTHROPIC_WORKSPACE_ID" in cause:
        return NeedsWorkspace(cause)
    if fault.kind == "key":
        return BadInput(f"The model's service rejected that key. Copy {provider.key_variable} again.")
    if fault.slow:
        return StrixError(f"{cause} If it is only slow, raise STRIX_MODEL_IDLE_SECONDS.")
    if fault.kind == "outage":
        return StrixError(
            f"{model} could not be checked. {cause} Check the connection and {provider.url_variable}."
        )
    return StrixError(cause)


def run(settings: Settings, model: str = "") -> str:
    return asyncio.run(examine(settings, model or settings.model))


if __name__ == "__main__":
    try:
        print(run(Settings(**json.load(sys.stdin))))
    except StrixError as failure:
        print(failure)
        sys.exit(2 if isinstance(failure, BadInput) else 1)
