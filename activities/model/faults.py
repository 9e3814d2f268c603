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
_TOO_LONG = "The turn grew too long for the model."
_REFUSED = "The model refused the request (HTTP {status}: {said})."
# Servers agree on few status codes (llama.cpp gives a 500 for a picture that it cannot take), so words come first.
_BY_WORDS: tuple[tuple[str, Kind, str], ...] = (
    (
        r"credit balance is too low|reached your specified|spend_limit_reached|insufficient_quota",
        "credit",
        _NO_CREDIT,
    ),
    (
        r"\blimit: 0\b",
        "credit",
        "The key's plan does not include {at.model}. Enable billing for its project.",
    ),
    (
        r"anthropic-workspace-id",
        "key",
        "The model key needs a workspace. Set ANTHROPIC_WORKSPACE_ID in the home's .env to an id from "
        "Settings, Workspaces in the Claude Console.",
    ),
    (r"api key not valid|api key expired|pass a valid api key", "key", _BAD_KEY),
    (
        r"prompt is too long|exceeds the available context|context_length_exceeded|maximum context length"
        r"|exceeds the maximum number of tokens|context size has been exceeded|request too large for",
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
    (r"not a valid model", "model", "The endpoint knows no model {at.model}. Fix STRIX_MODEL."),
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
_BY_STATUS: dict[int, tuple[Kind, str]] = {
    401: ("key", _BAD_KEY),
    402: ("credit", _NO_CREDIT),
    403: ("key", _BAD_KEY),
    404: ("model", "The endpoint knows no model {at.model}. Fix STRIX_MODEL or {at.url_variable}."),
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


_STOPS = {
    None: Fault("outage", "The model's answer broke off."),
    "server_timeout": Fault("outage", "The model ran out of time."),
    "max_tokens": Fault("garbled", "The model's answer was cut off at its length limit."),
    "schema_enforcement_failed": Fault("garbled", "The model's tool call did not fit the tool."),
    "model_context_window_exceeded": Fault("shrink", _TOO_LONG),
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
        return Fault("outage", "The model did not answer in time.", slow=True)
    if isinstance(error, sdk.APIConnectionError):
        return Fault("outage", "The model cannot be reached.")
    if not isinstance(error, sdk.APIError):
        cause = f"{type(error).__name__}: {one_line(str(error))}"
        return Fault("garbled", f"The model's answer could not be read ({cause}).")
    body, status = _unwrapped(error.body), getattr(error, "status_code", 200)
    code = body.get("code") or getattr(error, "error_code", None)
    if status == 200:
        status = code if isinstance(code, int) else _STATUS_OF_TYPE.get(str(body.get("type")), 500)
    said = f"{code if isinstance(code, str) else ''} {body.get('message') or error.message}"
    return _of_status(status, said, error.response.headers if hasattr(error, "response") else {}, at)


def _unwrapped(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:  # Gemini's
        return _unwrapped(body[0])
    if isinstance(body, dict):
        return _unwrapped(body["error"]) if "error" in body else body
    return {"message": body}


def _of_status(status: int, said: str, headers: Mapping[str, str], at: Endpoint) -> Fault:
    retry = {"true": True, "false": False}.get(
        headers.get("x-should-retry", ""), status in (408, 409, 429) or status >= 500
    )
    known = _by_words(said, _BY_WORDS) or _BY_STATUS.get(status)
    if retry and not known:
        state = "rate limited" if status == 429 else "unavailable"
        return Fault(
            "outage", f"The model is {state} (HTTP {status}).", asked_pause(headers.get("retry-after"))
        )
    kind, cause = known or _by_words(said, _BY_WORDS_IN_A_400) or ("fatal", _REFUSED)
    return Fault(kind, cause.format(said=one_line(said, 300), status=status, at=at))


def _by_words(said: str, table: tuple[tuple[str, Kind, str], ...]) -> tuple[Kind, str] | None:
    return next(((kind, cause) for words, kind, cause in table if re.search(words, said[:4000], re.I)), None)
