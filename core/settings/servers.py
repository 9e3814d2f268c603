"""Where models are served: the prefixes that send a name to pydantic-ai, each with its key and its address.

They are listed here so that Strix can tell what is set up without loading that library.
"""

import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

LEAST_CONTEXT = 16_000
MORE_CONTEXT = (
    f"Strix needs a context of {LEAST_CONTEXT:,} tokens, and 32,000 is better. Raise it with "
    "OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama.cpp or --max-model-len for vLLM."
)
# Endings that are reserved for private use, or that routers and private networks hand out.
_PRIVATE_NAME = re.compile(
    r"\.(localhost|local|localdomain|lan|home|internal|intranet|private|corp|home\.arpa"
    r"|ts\.net|netbird\.cloud|fritz\.box|speedport\.ip)$"
)


@dataclass(frozen=True)
class Server:
    name: str  # pydantic-ai's, which is the prefix
    url: str  # its usual address; empty if the person must give one
    key_variable: str
    url_variable: str


def _server(name: str, url: str = "", key: str = "", stem: str = "") -> Server:
    stem = stem or name.upper()
    return Server(name, url, key or f"{stem}_API_KEY", f"{stem}_BASE_URL")


_OPENAI = "https://api.openai.com/v1"
SERVERS = {
    server.name: server
    for server in (
        _server("openai", _OPENAI),
        _server("openai-chat", _OPENAI, stem="OPENAI"),
        _server("openai-responses", _OPENAI, stem="OPENAI"),
        _server("alibaba", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
        _server("azure", stem="AZURE_OPENAI"),
        _server("azure-responses", stem="AZURE_OPENAI"),
        _server("cerebras", "https://api.cerebras.ai/v1"),
        _server("cohere", "https://api.cohere.ai/compatibility/v1", key="CO_API_KEY"),
        _server("crusoe", "https://api.inference.crusoecloud.com/v1"),
        _server("deepseek", "https://api.deepseek.com"),
        _server("fireworks", "https://api.fireworks.ai/inference/v1"),
        _server("google", "https://generativelanguage.googleapis.com/v1beta/openai"),
        _server("groq", "https://api.groq.com/openai/v1"),
        _server("heroku", "https://us.inference.heroku.com/v1", key="HEROKU_INFERENCE_KEY"),
        _server("huggingface", "https://router.huggingface.co/v1", key="HF_TOKEN"),
        _server("litellm"),
        _server("meta", "https://api.meta.ai/v1"),
        _server("mistral", "https://api.mistral.ai/v1"),
        _server("moonshotai", "https://api.moonshot.ai/v1"),
        _server("nebius", "https://api.studio.nebius.com/v1"),
        _server("ollama"),
        _server("openrouter", "https://openrouter.ai/api/v1"),
        _server("otari", "https://api.otari.ai/api/v1"),
        _server("ovhcloud", "https://oai.endpoints.kepler.ai.cloud.ovh.net/v1"),
        _server("sambanova", "https://api.sambanova.ai/v1"),
        _server("stav", "https://api.stav.ai/v1"),
        _server("together", "https://api.together.xyz/v1"),
        _server("vercel", "https://ai-gateway.vercel.sh/v1", key="VERCEL_AI_GATEWAY_API_KEY"),
        _server("vllm"),
        _server("xai", "https://api.x.ai/v1"),
        _server("zai", "https://api.z.ai/api/paas/v4"),
    )
}
VARIABLES = frozenset(name for one in SERVERS.values() for name in (one.key_variable, one.url_variable))


def server_of(model: str) -> Server | None:
    """None for a name that is asked through Anthropic's protocol, which may hold a colon too."""
    prefix, colon, _ = model.partition(":")
    return SERVERS.get(prefix) if colon else None


def is_hosted_only(model: str) -> bool:
    """Claude, GPT, Gemini and Grok. Nobody runs them at home, so a local address that serves one is a gateway."""
    return bool(re.search(r"(?i)(^|[/.:])(claude-|gemini-|grok-|gpt-\d|o\d($|-))", model))


def is_free(model: str, url: str) -> bool:
    """Whether it runs at home. A paid service's own prefix at a local address is a gateway to that service."""
    server = server_of(model)
    is_sold = server is not None and server.url not in ("", _OPENAI)
    return is_local(url) and not (is_sold or is_hosted_only(model))


def is_local(url: str) -> bool:
    """On this machine or a private network."""
    try:
        host = (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return False
    with suppress(ValueError):
        return not ipaddress.ip_address(host).is_global
    return bool(host) and ("." not in host or bool(_PRIVATE_NAME.search(host)))
