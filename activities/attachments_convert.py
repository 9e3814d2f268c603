"""The converter behind `attachments`. It runs in a capped process, but outside the sandbox."""

import base64
import io
import json
import sys
from contextlib import suppress
from typing import Any

from activities.web import reader
from core.errors import StrixError
from core.images import fit
from core.text import one_line, storable

IMAGE_EDGE = 1568
IMAGE_BYTES = 2**20
PDF_PAGES = 20  # each costs as much as a picture and its text, on every step of the turn
PDF_TEXT_PAGES = 500
PDF_BYTES = 8 * 2**20
SAMPLE_RATE = 16_000
LONGEST_MINUTES = 20  # as long as Discord lets a voice note be


def image(data: bytes) -> dict[str, Any]:
    media_type, fitted = fit(data, edge=IMAGE_EDGE, size=IMAGE_BYTES)
    return {"media_type": media_type, "data": base64.b64encode(fitted).decode()}


def pdf(data: bytes) -> dict[str, Any]:
    """Written anew, which also lifts the passwordless encryption that the API refuses."""
    import pypdf
    from pypdf.errors import FileNotDecryptedError

    try:
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        texts = list(reader.page_texts(pages[:PDF_TEXT_PAGES]))
        shown, first = min(len(pages), PDF_PAGES), io.BytesIO()
        while shown:
            writer = pypdf.PdfWriter()
            for page in pages[:shown]:
                writer.add_page(page)
            writer.write(first := io.BytesIO())
            if first.tell() <= PDF_BYTES:
                break
            shown //= 2
    except FileNotDecryptedError:
        raise StrixError("It is locked with a password. Send a copy without one.") from None
    except MemoryError:
        raise
    except Exception:  # pypdf fails in many ways on a broken file
        raise StrixError("It is damaged, too complex, or not a PDF.") from None
    if any(texts) and len(texts) < len(pages):
        texts.append(f"[Pages {len(texts) + 1} to {len(pages)} were not read.]")
    encoded = base64.b64encode(first.getvalue()).decode() if shown else ""
    found = {"pages": len(pages), "shown": shown, "text": storable("\n\n".join(texts))}
    return found | {"media_type": "application/pdf", "data": encoded}


def office(data: bytes, kind: str) -> dict[str, Any]:
    return {"text": storable(reader.read(kind, data)[0])}


def voice(data: bytes, model: str) -> dict[str, Any]:
    from faster_whisper import WhisperModel

    sound = _sound(data)
    options: dict[str, Any] = {"device": "cpu", "compute_type": "int8"}
    try:
        try:
            whisper = WhisperModel(model, local_files_only=True, **options)
        except Exception:  # not downloaded yet
            whisper = WhisperModel(model, **options)
    except Exception as error:
        raise StrixError(
            f"The speech model {model!r} could not be loaded ({one_line(str(error), 100)}). "
            "Check voice_model and the connection."
        ) from None
    # Whisper invents words for silence, so that is cut out first.
    segments, _ = whisper.transcribe(sound, vad_filter=True, condition_on_previous_text=False)
    return {"text": " ".join(segment.text.strip() for segment in segments)}


def _sound(data: bytes) -> Any:
    import av
    from av.error import FFmpegError
    from faster_whisper import decode_audio

    try:
        # Named formats only: a playlist would have FFmpeg open whatever it points to.
        formats = {"format_whitelist": "ogg,mp3,mov,wav,flac,aac,amr,matroska"}
        with av.open(io.BytesIO(data), "r", options=formats) as container:
            _refuse_if_long(container)
        return decode_audio(io.BytesIO(data), SAMPLE_RATE)
    except (FFmpegError, IndexError):
        raise StrixError("It is damaged, or not a sound file.") from None


def _refuse_if_long(container: Any) -> None:
    """Counts the sound itself, since the length that a file states can be missing or wrong."""
    from av.error import InvalidDataError

    seconds = 0.0
    with suppress(InvalidDataError):  # what comes before the damage is still transcribed
        for frame in container.decode(audio=0):
            seconds += frame.samples / frame.sample_rate
            if seconds > LONGEST_MINUTES * 60 + 1:
                raise StrixError(f"It is too long; up to {LONGEST_MINUTES} minutes are transcribed.")


def convert(data: bytes, kind: str, *arguments: str) -> str:
    read: Any = {"image": image, "pdf": pdf, "office": office, "voice": voice}[kind]
    try:
        return json.dumps(read(data, *arguments))
    except StrixError as error:
        sys.exit(str(error))
