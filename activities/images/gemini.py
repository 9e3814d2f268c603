"""Gemini's generateContent, asked for one image. It runs in the worker: no key enters the sandbox."""

import base64
import json
import re
from typing import Any
from urllib.parse import quote

import aiohttp

from activities.web.download import body_of
from core.errors import StrixError
from core.settings import Settings
from core.text import one_line

SECONDS = 150
_UNPAID = "This key has no quota for images, and waiting will not help. Enable billing for its project."
_ADVICE = {
    400: "Check the prompt and GEMINI_API_KEY.",
    401: "Check GEMINI_API_KEY.",
    403: "Check GEMINI_API_KEY.",
    404: "Set gemini_model to a current image model.",
    429: "The key's quota is used up; try later.",
}


async def generate(settings: Settings, prompt: str) -> bytes:
    url = f"{settings.gemini_url.rstrip('/')}/v1beta/models/{quote(settings.gemini_model)}:generateContent"
    request = {
        "contents": [{"parts": [{"text": prompt}]}],
        "generationConfig": {"responseModalities": ["IMAGE"]},
    }
    headers = {"x-goog-api-key": settings.gemini_api_key}
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=SECONDS)) as session,
            session.post(url, json=request, headers=headers, allow_redirects=False) as response,
        ):
            status, body = response.status, await body_of(response, 40 * 2**20)
    except (aiohttp.ClientError, TimeoutError):
        raise StrixError("Gemini cannot be reached. Try again later.") from None
    try:
        answer = json.loads(body)
        if status == 200:
            return _image(answer)
        said = one_line(answer["error"]["message"], 300)
    except (ValueError, KeyError, TypeError, AttributeError):
        said = "its answer cannot be read."
    # A quota of 0 is never refilled: the free tier has no image models.
    unpaid = status == 429 and re.search(rb'limit: 0\b(?!\.\d)|"quotaValue":\s*"0"', body)
    advice = _UNPAID if unpaid else _ADVICE.get(status, "Try again later.")
    raise StrixError(f"Gemini answered with status {status}: {advice if unpaid else f'{said} {advice}'}")


def _image(answer: dict[str, Any]) -> bytes:
    candidate = (answer.get("candidates") or [{}])[0]
    parts = [part for part in candidate.get("content", {}).get("parts", []) if not part.get("thought")]
    for part in parts:
        if "inlineData" in part:
            return base64.b64decode(part["inlineData"]["data"])
    reason = answer.get("promptFeedback", {}).get("blockReason") or candidate.get("finishReason", "no reason")
    raise StrixError(f"Gemini made no image ({one_line(reason)}). Reword the prompt.")
