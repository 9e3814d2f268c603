"""The ways in which a model call fails, sorted by what helps."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal

from activities.web.retry_after import asked_pause
from core.clock import span
from core.text import one_line

# outage: waiting helps. no key, key, credit, model: only the person can help. shrink, strip: a smaller transcript
# helps. tool: leaving a tool out helps. garbled: asking again may help, at a price. fatal: nothing does.
Kind = Literal["outage", "no key", "key", "credit", "model", "shrink", "strip", "tool", "garbled", "fatal"]
UNAVAILABLE: tuple[Kind, ...] = ("outage", "no key", "key", "credit", "model")  # another model can help

_STATUS_OF_TYPE = {  # an error in mid-stream arrives with status 200
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "request_too_large": 413,
    "rate_limit_error": 429,
}
_NO_CREDIT = "The model account has no credit left or is at its spending limit ({said})."
_BAD_KEY = "The model key was refused ({said}). Fix {at.key_variable} in the home's .env."
_TOO_LONG = (
    "The turn grew too long for the model. One on your own server needs a context of 16,000 tokens or more."
)
_NO_MODEL = "The endpoint knows no model {at.model}. Fix STRIX_MODEL or {at.url_variable}."
_REFUSED = "The model refused the request (HTTP {status}: {said})."
# Servers agree on few status codes (llama.cpp gives a 500 for a picture that it cannot take), so words come first.
_BY_WORDS: tuple[tuple[str, Kind, str], ...] = (
    (r"balance is too low|reached your specified|spend_limit_reach|insufficient_quota", "credit", _NO_CREDIT),
    (
        r"\blimit: 0\b",
        "credit",
        "The key's plan does not include {at.model}. Enable billing for its project.",
    ),
    (r"flagged|content.(policy|filter)|invalid_prompt|inappropriate", "fatal", _REFUSED),
    (
        r"anthropic-workspace-id",
        "key",
        "The model key needs a workspace. Set ANTHROPIC_WORKSPACE_ID in the home's .env to an id from "
        "Settings, Workspaces in the Claude Console.",
    ),
    (r"api key not valid|api key expired|pass a valid api key", "key", _BAD_KEY),
    (
        r"context.(length|window|size|limit|(the )?overflow)|n_ctx|(prompt|input).{0,20}too long"
        r"|exceeds the maximum number of tokens|request too large for",
        "shrink",
        _TOO_LONG,
    ),
    (
        r"does not support tools|support tool use|requires --jinja|--enable-auto-tool-choice",
        "model",
        "{at.model} cannot call tools as it is served ({said}). Choose another STRIX_MODEL, or turn them on.",
    ),
    (r"image input|support (images|vision)|not a multimodal|content\[\]\.type", "shrink", _REFUSED),
    (r"failed to parse (tool|input)|error parsing tool call|tool_use_failed", "garbled", _REFUSED),
    (r"not a valid model", "model", _NO_MODEL),
)
# These words are too common to go by, unless the request itself was refused.
_BY_WORDS_IN_A_400: tuple[tuple[str, Kind, str], ...] = (
    (
        r"\btools[.\[]\d|'tools': array too long|web.search.*\b(not|disabled)\b|schema for function",
        "tool",
        _REFUSED,
    ),
    (
        r"different conversation|signature|non-whitespace|reasoning_content|reasoning_details",
        "strip",
        "The model refused its own earlier thinking ({said}).",
    ),
    (r"image|pdf|document|\bfile\b", "shrink", _REFUSED),
)
# A 403 that says none of this is about the one request, and must not hold the conversation up.
_OF_THE_ACCOUNT = re.compile(r"(?i)\bkey\b|permission|authori[sz]|forbidden|access|account|region|country")
_OF_THE_WORDS = re.compile(r"(?i)moderation|guardrail|flagged_input")
_BY_STATUS: dict[int, tuple[Kind, str]] = {
    401: ("key", _BAD_KEY),
    402: ("credit", _NO_CREDIT),
    404: ("model", _NO_MODEL),
    413: ("shrink", _TOO_LONG),
}


@dataclass(frozen=True)
class Fault:
    kind: Kind
    cause: str
    retry_after: float = 0
    slow: bool = False  # it took a time-out to find out


@dataclass(frozen=True)
class Endpoint:
    """What was asked, and the settings to name when it refuses."""

    model: str
    key_variable: str
    url_variable: str


TOO_LONG = Fault("shrink", _TOO_LONG)
SILENT = Fault("outage", "The model did not answer in time.", slow=True)
UNREACHABLE = Fault("outage", "The model cannot be reached.")
_STOPS = {
    None: Fault("outage", "The model's answer broke off."),
    "server_timeout": Fault("outage", "The model ran out of time."),
    "max_tokens": Fault("garbled", "The model's answer was cut off at its length limit."),
    "schema_enforcement_failed": Fault("garbled", "The model's tool call did not fit the tool."),
    "model_context_window_exceeded": TOO_LONG,
}


def too_slow(seconds: float) -> Fault:
    limit = f"{seconds:g} s" if seconds < 120 else span(seconds)
    return Fault(
        "outage", f"The model did not answer in time ({limit}, STRIX_MODEL_CALL_SECONDS).", slow=True
    )


def of_stop(reason: str | None, details: dict[str, Any]) -> Fault | None:
    """None if the reply can be used."""
    if reason == "refusal":
        return Fault(
            "fatal", f"The model declined to answer (category: {details.get('category') or 'none'})."
        )
    return _STOPS.get(reason)


def of_error(error: Any, sdk: ModuleType, at: Endpoint) -> Fault:
    """For both SDKs, whose exceptions have the same names and fields."""
    if "Timeout" in type(error).__name__ and not isinstance(error, sdk.APIStatusError):
        return SILENT
    if isinstance(error, sdk.APIConnectionError):
        return UNREACHABLE
    if not isinstance(error, sdk.APIError):
        cause = f"{type(error).__name__}: {one_line(str(error))}"
        return Fault("garbled", f"The model's answer could not be read ({cause}).")
    headers = error.response.headers if hasattr(error, "response") else {}
    return of_reply(getattr(error, "status_code", 200), error.body or error.message, headers, at)


def _unwrapped(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:  # Gemini's
        return _unwrapped(body[0])
    if isinstance(body, dict):
        return _unwrapped(body["error"]) if "error" in body else body
    return {"message": body}


def of_reply(status: int, given: Any, headers: Mapping[str, str], at: Endpoint) -> Fault:
    body = _unwrapped(given)
    code = body.get("code") or _unwrapped(body.get("details")).get("error_code")
    if status == 200:
        status = code if isinstance(code, int) else _STATUS_OF_TYPE.get(str(body.get("type")), 500)
    upstream = _unwrapped(body.get("metadata")).get("raw", "")  # OpenRouter's own message says little
    said = f"{code if isinstance(code, str) else ''} {body.get('message') or body} {upstream}"
    retry = {"true": True, "false": False}.get(
        headers.get("x-should-retry", ""), status in (408, 409, 429) or status >= 500
    )
    is_key = status == 403 and _OF_THE_ACCOUNT.search(said) and not _OF_THE_WORDS.search(str(body))
    known = _by_words(said, _BY_WORDS) or _BY_STATUS.get(401 if is_key else status)
    if retry and not known:
        state = "rate limited" if status == 429 else "unavailable"
        return Fault(
            "outage", f"The model is {state} (HTTP {status}).", asked_pause(headers.get("retry-after"))
        )
    kind, cause = known or _by_words(said, _BY_WORDS_IN_A_400) or ("fatal", _REFUSED)
    return Fault(kind, cause.format(said=one_line(said, 300), status=status, at=at))


def _by_words(said: str, table: tuple[tuple[str, Kind, str], ...]) -> tuple[Kind, str] | None:
    return next(((kind, cause) for words, kind, cause in table if re.search(words, said[:4000], re.I)), None)
