"""All that an MCP result holds, as text for the model."""

import base64
import json
import mimetypes
from contextlib import suppress
from typing import Any

from activities import results
from core.text import storable
from state.files.atomic import version_of
from state.home import Home
from state.workspace import workspace


def text_of(home: Home, result: Any) -> str:
    parts = [_block(home, block) for block in result.content]
    if result.structured_content is not None and not _repeats(parts, result.structured_content):
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return storable("\n".join(parts)) or "Done."


def _repeats(texts: list[str], data: Any) -> bool:
    """Servers are asked to send the data as text too, and the Python SDK wraps a plain value as `result`."""
    for values in (texts, list(map(_parsed, texts))):
        if data in values or data == {"result": values} or any(data == {"result": v} for v in values):
            return True
    return False


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _block(home: Home, block: Any) -> str:
    """Pictures, sound and other bytes become files, which `read` and `send_file` take."""
    part = getattr(block, "resource", block)
    said = [getattr(part, name, None) for name in ("title", "name", "description", "uri", "text")]
    if encoded := getattr(part, "data", None) or getattr(part, "blob", None):
        extension = mimetypes.guess_extension(part.mime_type or "") or ".bin"
        path = f"{workspace.RESULTS}/{version_of(encoded)}.untrusted{extension}"
        results.save(home, path, base64.b64decode(encoded))
        said.append(f"[Saved as {path}.]")
    return "\n".join(str(words) for words in said if words)
