"""Fits a picture within what a model or a channel will take."""

import io
import re

from core.errors import BadInput

IMAGE_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".webp",
    ".avif",
    ".bmp",
    ".tif",
    ".tiff",
    ".heic",
    ".heif",
)
MOST_PIXELS = 60_000_000  # after a JPEG's cheap reduction; more would not fit in a small machine's memory
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")


def is_heic(data: bytes) -> bool:
    """What phones save photos as, often under another name."""
    return bool(re.match(rb"(?s).{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)", data)) and b"avif" not in data[:32]


def _heif_formats() -> tuple[str, ...]:
    try:
        from pi_heif import register_heif_opener
    except ImportError:
        raise BadInput("HEIC needs pi-heif, which has no build for this Python. Send a JPEG.") from None
    register_heif_opener()
    return ("HEIF",)


def fit(data: bytes, *, edge: int, size: int) -> tuple[str, bytes]:
    """A media type and an upright PNG or JPEG without metadata, within `edge` pixels and `size` bytes."""
    from PIL import Image, ImageOps

    formats = _heif_formats() if is_heic(data) else _FORMATS
    try:
        source = Image.open(io.BytesIO(data), formats=formats)
        photo = source.format in ("JPEG", "MPO", "HEIF")
        source.draft("RGB", (edge, edge))
        if source.width * source.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        source = ImageOps.exif_transpose(source).convert("RGBA")
    except Image.DecompressionBombError:
        raise BadInput(f"It has more than {MOST_PIXELS // 10**6} megapixels. Scale it down.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise BadInput(
            "It is damaged, or not a PNG, JPEG, GIF, WebP, HEIC, AVIF, BMP or TIFF picture."
        ) from None
    source.thumbnail((edge, edge))
    image = Image.new("RGB", source.size, "white")  # dark text on a clear ground would vanish on black
    image.paste(source, mask=source)
    kind = "jpeg" if photo else "png"
    while True:
        image.save(encoded := io.BytesIO(), kind, quality=85)
        if encoded.tell() <= size:
            return f"image/{kind}", encoded.getvalue()
        image, kind = image.reduce(2) if kind == "jpeg" else image, "jpeg"
