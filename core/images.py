"""Fits a picture within what a model or Discord will take."""

import io

from core.errors import BadInput

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".tif", ".tiff")
MOST_PIXELS = 60_000_000  # after a JPEG's cheap reduction; more would not fit in a small machine's memory
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")


def fit(data: bytes, *, edge: int, size: int) -> tuple[str, bytes]:
    """A media type and an upright PNG or JPEG without metadata, within `edge` pixels and `size` bytes."""
    from PIL import Image, ImageOps

    try:
        source = Image.open(io.BytesIO(data), formats=_FORMATS)
        photo = source.format in ("JPEG", "MPO")
        source.draft("RGB", (edge, edge))
        if source.width * source.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        source = ImageOps.exif_transpose(source).convert("RGBA")
    except Image.DecompressionBombError:
        raise BadInput(f"It has more than {MOST_PIXELS // 10**6} megapixels. Scale it down.") from None
    except (OSError, ValueError, SyntaxError):
        raise BadInput("It is damaged, or not a PNG, JPEG, GIF, WebP, AVIF, BMP or TIFF picture.") from None
    source.thumbnail((edge, edge))
    image = Image.new("RGB", source.size, "white")  # dark text on a clear ground would vanish on black
    image.paste(source, mask=source)
    kind = "jpeg" if photo else "png"
    while True:
        image.save(encoded := io.BytesIO(), kind, quality=85)
        if encoded.tell() <= size:
            return f"image/{kind}", encoded.getvalue()
        image, kind = image.reduce(2) if kind == "jpeg" else image, "jpeg"
