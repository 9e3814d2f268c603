"""The child process behind `attachments`: a file on stdin, JSON on stdout, or a sentence on stderr."""

import base64
import io
import json
import sys
from typing import Any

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
        text = "\n\n".join(page.extract_text() for page in pages[:PDF_TEXT_PAGES])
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
    except Exception:  # pypdf fails in many ways on a broken file
        raise StrixError("It is damaged, or not a PDF.") from None
    encoded = base64.b64encode(first.getvalue()).decode() if shown else ""
    found = {"pages": len(pages), "shown": shown, "text": storable(text)}
    return found | {"media_type": "application/pdf", "data": encoded}


def office(data: bytes, kind: str) -> dict[str, Any]:
    from activities.web import reader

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
            minutes = (container.duration or 0) / av.time_base / 60
        if minutes > LONGEST_MINUTES:
            raise StrixError(f"It is {minutes:.0f} minutes long; up to {LONGEST_MINUTES} are transcribed.")
        return decode_audio(io.BytesIO(data), SAMPLE_RATE)
    except (FFmpegError, IndexError):
        raise StrixError("It is damaged, or not a sound file.") from None


if __name__ == "__main__":
    convert: Any = {"image": image, "pdf": pdf, "office": office, "voice": voice}[sys.argv[1]]
    try:
        print(json.dumps(convert(sys.stdin.buffer.read(), *sys.argv[2:])))
    except StrixError as error:
        sys.exit(str(error))
