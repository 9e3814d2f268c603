"""The ways in which a model call fails, sorted by what helps."""

from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from core import clock
from core.text import one_line

# outage: waiting helps. no key, key, credit, model: only the person can help. shrink, strip: a smaller transcript
# helps. garbled: asking again may help, at a price. fatal: nothing does.
Kind = Literal["outage", "no key", "key", "credit", "model", "shrink", "strip", "garbled", "fatal"]

_NO_CREDIT = ("credit balance is too low", "reached your specified", "spend_limit_reached")
_STATUS_OF_TYPE = {  # an error in mid-stream arrives with status 200
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "request_too_large": 413,
    "rate_limit_error": 429,
}


@dataclass(frozen=True)
class Fault:
    kind: Kind
    cause: str
    retry_after: float = 0
    slow: bool = False  # it took a time-out to find out


NO_KEY = Fault(
    "no key", "There is no model key. Run `strix setup`, or set ANTHROPIC_API_KEY in the home's .env."
)
_STOPS = {
    None: Fault("outage", "The model's answer broke off."),
    "server_timeout": Fault("outage", "The model ran out of time."),
    "max_tokens": Fault("garbled", "The model's answer was cut off at its length limit."),
    "schema_enforcement_failed": Fault("garbled", "The model's tool call did not fit the tool."),
    "model_context_window_exceeded": Fault("shrink", "The turn grew too long for the model."),
}


def of_stop(reason: str | None, details: dict[str, Any]) -> Fault | None:
    """None if the reply can be used."""
    if reason == "refusal":
        return Fault(
            "fatal", f"The model declined to answer (category: {details.get('category') or 'none'})."
        )
    return _STOPS.get(reason)


def classify(error: Exception, model: str) -> Fault:
    import anthropic

    if isinstance(error, anthropic.APIStatusError):
        status = error.status_code
        if status == 200:
            status = _STATUS_OF_TYPE.get(str(error.type), 500)
        return _of_status(
            status, f"{error.error_code or ''} {_message(error)}".strip(), error.response.headers, model
        )
    if isinstance(error, anthropic.APITimeoutError) or "Timeout" in type(error).__name__:
        return Fault("outage", "The model did not answer in time.", slow=True)
    if isinstance(error, anthropic.APIConnectionError):
        return Fault("outage", "The model cannot be reached.")
    return Fault(
        "garbled", f"The model's answer could not be read ({type(error).__name__}: {one_line(str(error))})."
    )


def _message(error: Any) -> str:
    with suppress(KeyError, TypeError):
        return one_line(str(error.body["error"]["message"]), 300)
    return one_line(str(error.message), 300)


def _of_status(status: int, said: str, headers: Any, model: str) -> Fault:
    if status == 402 or any(sign in said for sign in _NO_CREDIT):
        return Fault("credit", f"The model account has no credit left or is at its spending limit ({said}).")
    if status in (401, 403):
        return Fault("key", f"The model key was refused ({said}). Mend ANTHROPIC_API_KEY in the home's .env.")
    if status == 404:
        return Fault("model", f"The endpoint knows no model {model}. Mend STRIX_MODEL or ANTHROPIC_BASE_URL.")
    if status == 413 or "prompt is too long" in said:
        return Fault("shrink", "The turn grew too long for the model.")
    if "different conversation" in said or "signature" in said:
        return Fault("strip", f"The model refused its own earlier thinking ({said}).")
    usual = status in (408, 409, 429) or status >= 500
    if {"true": True, "false": False}.get(headers.get("x-should-retry"), usual):
        state = "rate limited" if status == 429 else "unavailable"
        return Fault(
            "outage", f"The model is {state} (HTTP {status}).", _retry_after(headers.get("retry-after"))
        )
    about_media = any(word in said.lower() for word in ("image", "pdf", "document"))
    return Fault(
        "shrink" if about_media else "fatal", f"The model refused the request (HTTP {status}: {said})."
    )


def _retry_after(header: str | None) -> float:
    for read in (float, lambda date: parsedate_to_datetime(date).timestamp() - clock.now()):
        with suppress(TypeError, ValueError):
            return min(max(0.0, read(header or "")), 86_400)
    return 0
