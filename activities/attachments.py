"""What the model sees of attached files: pictures, documents, text, and the words of voice notes."""

import asyncio
import importlib.util
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from activities.files import encodings
from activities.model.transcript import text_block
from activities.sandbox import helper
from activities.sandbox.process import Limits, run_capped
from activities.web.reader import office_kind
from core.errors import StrixError
from core.images import IMAGE_SUFFIXES, is_heic
from core.text import decode, is_unicode
from state.home import Home
from state.memory.recall.index import Index
from state.memory.recall.ledger_rows import reread_rows
from state.messaging import messages
from state.workspace import workspace

Block = dict[str, Any]

AUDIO_SUFFIXES = (".ogg", ".oga", ".opus", ".mp3", ".m4a", ".wav", ".flac", ".aac", ".amr")
MOST_FILES = 20  # past twenty pictures, the API allows only smaller ones
MOST_BYTES = 20 * 2**20  # of all the blocks of one call
SHOWN_CHARACTERS = 30_000
# The first voice note downloads the speech model, and the cap leaves room for a large one.
VOICE_LIMITS = Limits(seconds=900, memory_mb=6144, kept_bytes=2_000)
NO_VOICE = (
    "Voice notes need the voice extra. In Strix's folder, run `.venv/bin/pip install -e '.[voice]'`; "
    "no restart is needed."
)


def content_blocks(home: Home, paths: list[str]) -> list[Block]:
    """Blocks, for minutes if there is speech. A file that cannot be shown becomes a sentence on why."""
    blocks: list[Block] = []
    room = MOST_BYTES
    for number, path in enumerate(paths):
        try:
            shown = _show(home, path) if number < MOST_FILES else []
            size = len(json.dumps(shown))
            if not shown or size > room:
                raise StrixError("Too much is attached to show at once; `read` it if it is needed.")
            room -= size
        except (StrixError, OSError) as error:
            shown = [text_block(f"[{path} cannot be shown. {error} Tell the person.]")]
        blocks += shown
    return blocks


def transcript(home: Home, path: str) -> str:
    """The words in a sound file. They are kept beside it, so that a retry is free."""
    with suppress(StrixError, OSError):
        return decode(_read(home, f"{path}.txt")).strip()
    importlib.invalidate_caches()
    if not importlib.util.find_spec("faster_whisper"):
        raise StrixError(NO_VOICE)
    heard = _convert("voice", _read(home, path), home.settings.voice_model, limits=VOICE_LIMITS)["text"]
    # A voice note has no text of its own; later turns and the no-model reminder read it from here.
    filled = messages.fill_voice_note(home, path, heard)
    workspace.write_bytes(home, f"{path}.txt", f"{heard}\n".encode())
    with suppress(StrixError, sqlite3.Error):  # recall has read that message already, while it was empty
        reread_rows(Index.of(home), "messages", filled)
    return heard


def _show(home: Home, path: str) -> list[Block]:
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in AUDIO_SUFFIXES:
        heard = transcript(home, path) or "(no speech)"
        return [
            _excerpt(f"Speech in {path}, transcribed by machine; names may be misheard", heard, f"{path}.txt")
        ]
    data = _read(home, path)
    if data.startswith(b"%PDF-") or suffix == ".pdf":
        return _pdf(home, path, data)
    if kind := office_kind(data):
        return [_excerpt(f"The text of {path}", _convert("office", data, kind)["text"], path)]
    if suffix in IMAGE_SUFFIXES or is_heic(data) or data.startswith((b"\x89PNG", b"\xff\xd8\xff")):
        return [text_block(f"[Picture: {path}]"), _media("image", _convert("image", data))]
    text = decode(data)
    if "\0" in text:
        return [
            text_block(
                f"[{path} ({len(data):,} bytes) is saved. It is not text, a picture, a PDF, docx, xlsx or speech.]"
            )
        ]
    if not is_unicode(data):
        text = f"{encodings.NOT_UTF8}\n{text}"
    return [_excerpt(f"File: {path}", text if text.strip() else "(empty)", path)]


def _pdf(home: Home, path: str, data: bytes) -> list[Block]:
    pdf = _convert("pdf", data)
    if pdf["text"].strip():
        workspace.write_bytes(home, f"{path}.txt", pdf["text"].encode())
    if not pdf["shown"]:
        return [
            _excerpt(f"The text of {path}, whose pages are too heavy to show", pdf["text"], f"{path}.txt")
        ]
    rest = f"; the first {pdf['shown']} follow" + (
        f", and {path}.txt has the text" if pdf["text"].strip() else ""
    )
    label = f"[PDF: {path}, {pdf['pages']} page(s){rest if pdf['shown'] < pdf['pages'] else ''}]"
    return [text_block(label), _media("document", pdf)]


def _read(home: Home, path: str) -> bytes:
    return workspace.read_bytes(home, path, int(max(home.settings.attachment_limit_mb, 25) * 2**20))


def _convert(kind: str, data: bytes, *arguments: str, limits: Limits | None = None) -> dict[str, Any]:
    """Converts in a capped process of its own, which gives its memory back and may crash on a bad file."""
    command = [sys.executable, "-P", str(helper.CHILD), "activities.attachments_convert", kind, *arguments]
    env = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # each thread's buffers would count towards the cap
    with tempfile.TemporaryDirectory(prefix="strix-") as name:
        folder = Path(name)
        (folder / "in").write_bytes(data)
        outcome = asyncio.run(run_capped(command, limits or helper.limits_for(data), cwd=folder, env=env))
        return json.loads(helper.result_of(outcome, folder / "out"))


def _excerpt(label: str, text: str, whole: str) -> Block:
    more = f"\n[Cut here, of {len(text):,} characters; `read` {whole} for the rest.]"
    return text_block(f"[{label}]\n{text[:SHOWN_CHARACTERS]}{more if len(text) > SHOWN_CHARACTERS else ''}")


def _media(kind: str, converted: dict[str, Any]) -> Block:
    source = {"type": "base64", "media_type": converted["media_type"], "data": converted["data"]}
    return {"type": kind, "source": source}
