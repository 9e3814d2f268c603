"""The app's own styles, scripts and icons. Their addresses change with their content, so browsers keep them."""

import hashlib
from pathlib import Path

from aiohttp import web

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".png": "image/png"}
_FILES = {p.name: p.read_bytes() for p in sorted(Path(__file__).with_name("static").iterdir())}

VERSION = hashlib.sha256(b"".join(_FILES.values())).hexdigest()[:10]


def url(name: str) -> str:
    return f"/static/{VERSION}/{name}"


def urls(*suffixes: str) -> list[str]:
    return [url(name) for name in _FILES if name.endswith(suffixes)]


def serve(name: str) -> web.Response:
    if name not in _FILES:
        return web.Response(status=404, text="There is no such file.")
    response = web.Response(body=_FILES[name], content_type=_TYPES[Path(name).suffix])
    response.headers["Cache-Control"] = "max-age=31536000, immutable"
    response.enable_compression()
    return response
