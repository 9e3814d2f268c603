"""Making pictures, and sending them and other files."""

import asyncio
import importlib.util
import re

from activities.sandbox import helper
from activities.sandbox.process import Limits
from activities.tools import talk
from activities.tools.base import Call, tool
from core.errors import BadInput, StrixError
from core.text import storable
from state.files.atomic import version_of
from state.runs import spend
from state.workspace import workspace

LARGEST_UPLOAD = 10 * workspace.MB  # the smallest of the channels' limits
LONGEST_SOURCE = 20_000
_RENDERER = "activities.images.mermaid"
_DRAWING = Limits(seconds=60, file_mb=64, kept_bytes=2_000)  # even a small diagram is slow to lay out
_CAN_DRAW = importlib.util.find_spec("mermaidx") is not None  # it has no wheel for some machines
_SIGNATURES = {"png": rb"\x89PNG", "jpg": rb"\xff\xd8\xff", "gif": rb"GIF8", "webp": rb"(?s)RIFF....WEBP"}


@tool("keyed", replies=True)
async def send_image(call: Call, path: str, text: str = "", done: bool = False) -> str:
    """Send them an image file, with text as its message."""
    path = workspace.resolve(call.home, path)
    if not _format_of(await asyncio.to_thread(workspace.read_bytes, call.home, path, LARGEST_UPLOAD)):
        raise BadInput(
            f"{path} is not a PNG, JPEG, GIF or WebP image. Use send_file, or make one with diagram."
        )
    return await talk.reply_or_keep(call, text, files=[path])


@tool("keyed", replies=True)
async def send_file(call: Call, path: str, text: str = "", done: bool = False) -> str:
    """Send them a file, with text as its message."""
    path = workspace.resolve(call.home, path)
    if not await asyncio.to_thread(workspace.read_bytes, call.home, path, LARGEST_UPLOAD):
        raise BadInput(f"{path} is empty. Write it first.")
    return await talk.reply_or_keep(call, text, files=[path])


@tool("keyed", enabled=lambda settings: _CAN_DRAW)
async def diagram(call: Call, mermaid: str, name: str = "diagram") -> str:
    """Render Mermaid to a PNG file, for send_image."""
    if not 0 < len(mermaid.strip()) <= LONGEST_SOURCE:
        raise BadInput(f"A diagram has 1 to {LONGEST_SOURCE:,} characters.")
    image, warnings = await helper.convert(call.home, _RENDERER, storable(mermaid).encode(), limits=_DRAWING)
    return f"{await _save(call, name, image)} {warnings}".strip()


@tool("once", seconds=180, enabled=lambda settings: bool(settings.gemini_api_key))  # once: it is paid for
async def generate_image(call: Call, prompt: str) -> str:
    """Make a picture file; costs money."""
    from activities.images import gemini

    home, settings = call.home, call.home.settings
    if not 0 < len(prompt.strip()) <= LONGEST_SOURCE:
        raise BadInput(f"A prompt has 1 to {LONGEST_SOURCE:,} characters.")
    if settings.gemini_image_usd > await asyncio.to_thread(lambda: spend.cap(home) - spend.today(home)):
        raise StrixError("An image would pass today's budget. A diagram is free.")
    image = await gemini.generate(settings, storable(prompt))
    model, usd = settings.gemini_model, settings.gemini_image_usd
    await asyncio.to_thread(lambda: spend.record(home, call.turn, model, {}, usd, "image"))
    return await _save(call, prompt[:40], image)


async def _save(call: Call, name: str, image: bytes) -> str:
    """Named by its content, so that it never replaces a picture that still waits to be sent."""
    if not (extension := _format_of(image)):
        raise StrixError("What came back is not an image. Try again.")
    stem = "-".join(re.findall(r"[^\W_]+", name.lower().removesuffix(".png")))[:50] or "image"
    path = f"state/images/{stem}-{version_of(image.hex())[:6]}.{extension}"
    await asyncio.to_thread(workspace.write_bytes, call.home, path, image)
    return f"Saved {path}."


def _format_of(data: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, data)), None)
