import base64
import io
import random
import subprocess
import sys
import time
import wave
from pathlib import Path

import pypdf
import pytest
from PIL import Image
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from activities import attachments
from activities.attachments import content_blocks
from bot import intake
from bot.discord.downloads import safe_name
from core.messages import Incoming
from state.home import Home
from state.memory import recall
from state.workspace import workspace
from tests.support.whisper import tiny_model

CLIP = Path(__file__).with_name("voice-message.ogg")  # espeak-ng's voice, encoded by opusenc
offline = pytest.mark.offline


@pytest.fixture
def home(tmp_path):
    return Home.open(tmp_path, {})


@pytest.fixture
def show(home):
    def show(name, data):
        workspace.write_bytes(home, name, data)
        return content_blocks(home, [name])

    return show


def encoded(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def payload(block):
    return io.BytesIO(base64.b64decode(block["source"]["data"]))


def pdf(pages, password=None):
    def entries(**named):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})

    writer = pypdf.PdfWriter()
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for number in range(1, pages + 1):
        page, words = writer.add_blank_page(200, 200), DecodedStreamObject()
        words.set_data(f"BT /F 12 Tf 20 100 Td (Sheet {number}) Tj ET".encode())
        page.update(entries(Resources=entries(Font=entries(F=font))))
        page.replace_contents(words)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := io.BytesIO())
    return file.getvalue()


@offline
def test_a_phone_photo_is_scaled_turned_upright_and_loses_its_metadata(show):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "A phone"
    _, block = show("photo.jpg", encoded(Image.new("RGB", (4000, 3000)), "jpeg", exif=exif))
    seen = Image.open(payload(block))
    assert (block["source"]["media_type"], seen.size, dict(seen.getexif())) == (
        "image/jpeg",
        (1176, 1568),
        {},
    )


@offline
def test_a_picture_is_known_by_its_content_and_kept_small(show):
    noise = Image.frombytes("RGB", (1000, 1000), random.Random(0).randbytes(3_000_000))
    _, block = show("misnamed.dat", encoded(noise, "png", compress_level=0))
    assert Image.open(payload(block)).get_format_mimetype() == block["source"]["media_type"]
    assert len(payload(block).getvalue()) <= 2**20


@offline
def test_a_clear_background_becomes_white(show):
    _, block = show("sketch.webp", encoded(Image.new("RGBA", (9, 9)), "webp"))
    assert Image.open(payload(block)).getpixel((0, 0)) == (255, 255, 255)


@offline
def test_a_long_pdf_shows_its_start_and_keeps_all_its_text(home, show):
    label, block = show("book.pdf", pdf(30))
    assert "30 page(s); the first 20 follow, and book.pdf.txt has the text" in label["text"]
    assert len(pypdf.PdfReader(payload(block)).pages) == 20
    assert "Sheet 30" in (home.workspace / "book.pdf.txt").read_text()


@offline
def test_a_pdf_encrypted_without_a_password_is_opened(show):
    seen = pypdf.PdfReader(payload(show("statement.pdf", pdf(1, password=""))[1]))
    assert (seen.is_encrypted, seen.pages[0].extract_text()) == (False, "Sheet 1")


@offline
@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("notes.txt", lambda: "Käse\r\nBrot".encode("utf-16"), "Käse\nBrot"),
        ("long.log", lambda: b"x" * 100_000, "of 100,000 characters; `read` long.log for the rest"),
        ("empty.md", bytes, "(empty)"),
        ("archive.zip", lambda: b"PK\3\4\0\0", "is saved. It is not text"),
        ("cut.png", lambda: encoded(Image.new("RGB", (99, 99)), "png")[:60], "It is damaged"),
        ("vast.png", lambda: encoded(Image.new("1", (9000, 9000)), "png"), "more than 60 megapixels"),
        ("locked.pdf", lambda: pdf(1, password="secret"), "locked with a password"),
        ("broken.pdf", lambda: b"%PDF-1.7 and no more", "It is damaged"),
    ],
)
def test_other_files_become_text_or_a_sentence_on_why_not(show, name, make, words):
    (block,) = show(name, make())
    assert words in block["text"]
    assert len(block["text"]) < 31_000


@offline
def test_a_missing_file_and_a_surplus_are_named(home, show):
    show("a.txt", b"hello")
    blocks = content_blocks(home, ["gone.txt", *["a.txt"] * 20])
    assert "gone.txt cannot be shown" in blocks[0]["text"]
    assert ["hello" in block["text"] for block in blocks[1:]] == [True] * 19 + [False]


@offline
@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("../../.env", "env"),
        ("C:\\scans\\Tax return (2).PDF", "Tax-return-2.pdf"),
        ("-rf $(x)\n*.sh", "rf-x.sh"),
        ("請求書.png", "請求書.png"),
        ("", "file"),
        ("a" * 300 + ".txt", "a" * 40 + ".txt"),
    ],
)
def test_names_are_made_safe(name, safe):
    assert safe_name(name) == safe


@offline
def test_without_the_extra_a_voice_note_says_how_to_get_it(show, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    assert "pip install -e '.[voice]'" in show("note.ogg", CLIP.read_bytes())[0]["text"]


@pytest.mark.slow
def test_a_real_opus_clip_is_transcribed_once_in_a_process_of_its_own(home):
    (home.root / "config.toml").write_text(f"voice_model = '{tiny_model()}'")
    workspace.write_bytes(home, "note.ogg", CLIP.read_bytes())
    script = (
        "import sys, pathlib; from activities.attachments import *;"
        "print(content_blocks(Home(pathlib.Path(sys.argv[1])), ['note.ogg']), 'ctranslate2' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, home.root], text=True)
    assert "call the doctor tomorrow" in printed
    assert printed.endswith("False\n")
    (home.root / "config.toml").write_text(f"voice_model = '{home.root}'")  # no model is there
    assert "call the doctor tomorrow" in content_blocks(home, ["note.ogg"])[0]["text"]


@pytest.mark.slow
def test_silence_noise_and_a_missing_model_invent_no_words(home, show):
    (home.root / "config.toml").write_text(f"voice_model = '{tiny_model()}'")
    with wave.open(silence := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(64_000))
    assert "(no speech)" in show("pocket.wav", silence.getvalue())[0]["text"]
    assert "not a sound file" in show("broken.ogg", b"OggS and no more")[0]["text"]
    (home.root / "config.toml").write_text(f"voice_model = '{home.root}'")
    assert "Check voice_model" in show("note.ogg", CLIP.read_bytes())[0]["text"]


@offline
def test_a_voice_note_can_be_recalled_although_it_was_indexed_empty(home, show, monkeypatch):
    monkeypatch.setattr(attachments, "_convert", lambda *_, **__: {"text": "The spare key is with Ines"})
    path = "state/attachments/note.ogg"
    intake.receive(home, Incoming("discord:1", "local", "", time.time(), attachments=[path]))
    assert recall.search(home, "spare key") == []
    show(path, b"")
    assert [hit.source for hit in recall.search(home, "spare key")] == ["chat"]


def test_sound_that_goes_on_too_long_is_refused_before_a_model_is_loaded(show):
    av = pytest.importorskip("av")
    with av.open(sound := io.BytesIO(), "w", format="flac") as container:
        stream = container.add_stream("flac", rate=8000, layout="mono")
        for minute in range(21):
            frame = av.AudioFrame(format="s16", layout="mono", samples=8000 * 60)
            frame.planes[0].update(bytes(frame.planes[0].buffer_size))
            frame.sample_rate, frame.pts = 8000, minute * frame.samples
            container.mux(stream.encode(frame))
    unstated = sound.getvalue()[:22] + bytes(4) + sound.getvalue()[26:]  # the header's count of samples
    assert "up to 20 minutes" in show("long.flac", unstated)[0]["text"]
