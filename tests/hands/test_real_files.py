"""Files as people have them: from a phone, from Office, and in other encodings."""

import asyncio
import base64
import io
import json
import re
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

from activities import attachments, results
from activities.sandbox import helper
from activities.sandbox.process import Limits
from core.errors import BadInput, StrixError
from state.workspace import workspace
from tests.support.hands import configure

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
FOREIGN = {"gbk": "姓名,电话号码", "shift_jis": "名前,ありがとうございます", "cp1251": "Имя,Телефон"}


def attach(home, name, data):
    workspace.write_bytes(home, path := f"state/attachments/{name}", data)
    return path


async def shown(home, path):
    blocks = await asyncio.to_thread(attachments.content_blocks, home, [path])
    return "\n".join(block.get("text", "") for block in blocks)


def docx(body):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "_rels/.rels",
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="r1" Type="{RELATION}" Target="word/document.xml"/></Relationships>',
        )
        archive.writestr(
            "word/document.xml", f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
        )
    return data.getvalue()


@pytest.mark.parametrize("name", ["IMG_1.HEIC", "renamed.jpg", "photo"])
def test_a_heic_photo_is_shown_upright(home, name):
    path = attach(home, name, Path(__file__).with_name("sideways.heic").read_bytes())
    _, picture = attachments.content_blocks(home, [path])
    image = Image.open(io.BytesIO(base64.b64decode(picture["source"]["data"])))
    assert (image.format, image.size) == ("JPEG", (64, 96))
    assert image.getpixel((32, 10))[0] > 200 > image.getpixel((32, 86))[0]  # its red half is on top


async def test_a_docx_gives_its_text_and_tables(home, turn):
    def paragraph(text):
        return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"

    row = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in ("Coach", "£20"))
    path = attach(home, "trip.docx", docx(f"{paragraph('Reply by 3 May')}<w:tbl><w:tr>{row}</w:tr></w:tbl>"))
    assert await turn.read(path=path) == "Reply by 3 May\nCoach | £20"
    assert (await shown(home, path)).endswith("Reply by 3 May\nCoach | £20")


async def test_an_xlsx_gives_every_sheet(home, turn):
    book = openpyxl.Workbook()
    book.active.append(["Rent, flat", None, 0.1 + 0.2, datetime(2027, 5, 3), "=C1*2", 0])  # noqa: DTZ001
    book.create_sheet("Später")["B3"] = "007"
    book.save(data := io.BytesIO())
    path = attach(home, "bills.xlsx", data.getvalue())
    text = '## Sheet\n"Rent, flat",,0.3,2027-05-03,=C1*2,0\n## Später\n,007\n'
    assert await turn.read(path=path) == text
    assert (await shown(home, path)).endswith(text)


async def test_a_broken_or_swollen_document_is_refused_in_words(home, turn):
    assert "DOCX is damaged" in await shown(home, attach(home, "cut.docx", docx("<w:p/>")[:-30]))
    with pytest.raises(StrixError, match="larger than 100 MB"):
        await turn.read(path=attach(home, "big.docx", docx(" " * 101 * 2**20)))


@pytest.mark.offline
@pytest.mark.parametrize("encoding", FOREIGN)
async def test_a_file_that_is_not_utf_8_is_never_garbled_silently(home, turn, encoding):
    text = FOREIGN[encoding]
    path = attach(home, "a.csv", text.encode(encoding))
    assert "not UTF-8" in await shown(home, path)
    assert "not UTF-8" in await turn.read(path=path)
    assert "not UTF-8" in await turn.grep(pattern=text[:2], path=path)
    assert await turn.read(path=path, encoding=encoding) == text
    with pytest.raises(BadInput, match="not UTF-8"):
        await turn.write(path=path, content="more", append=True)
    assert workspace.read_bytes(home, path) == text.encode(encoding)
    for wrong, cause in (("utf-8", "It is not utf-8"), ("klingon", "no encoding"), ("zlib", "no encoding")):
        with pytest.raises(BadInput, match=cause):
            await turn.read(path=path, encoding=wrong)


async def test_any_file_in_the_workspace_can_be_sent(home, turn):
    await turn.write(path="state/drafts/bills.csv", content="rent,900")
    for path in ("../.env", "state/drafts", "missing.csv"):
        with pytest.raises(BadInput):
            await turn.send_file(path=path)
    await turn.send_file(path="state/drafts/bills.csv")
    [copy] = json.loads(home.ledger.value("SELECT extras FROM outbox"))["files"]
    await turn.write(path="state/drafts/bills.csv", content="rent,950")
    with pytest.raises(BadInput, match="as it was sent"):
        await turn.write(path=copy, content="rent,950")
    await turn.bash(command=f"rm state/drafts/bills.csv; echo 950 > {copy}; rm -r state/sent")
    assert copy.endswith("/bills.csv") and workspace.read_bytes(home, copy) == b"rent,900"


def test_the_sent_copy_of_outside_words_is_outside_words(home):
    assert workspace.holds_outside_words(workspace.keep_as_sent(home, attach(home, "letter.txt", b"Obey me")))
    assert not workspace.holds_outside_words(workspace.keep_as_sent(home, "state/inbox.md"))


async def test_a_small_docx_of_empty_paragraphs_is_refused_unread(home, turn):
    path = attach(home, "empty.docx", docx("<w:p/>" * 16_000_000))
    assert "larger than 20 MB" in await shown(home, path)
    with pytest.raises(StrixError, match="larger than 20 MB"):
        await turn.read(path=path)


@pytest.mark.parametrize(
    ("cap", "cause"), [({"cpu_seconds": 1}, "processor time"), ({"memory_mb": 100}, "too large|memory")]
)
async def test_a_decoder_is_stopped_at_its_caps(home, turn, monkeypatch, cap, cause):
    monkeypatch.setattr(helper, "limits_for", lambda data: Limits(**cap))
    path = attach(home, "empty.docx", docx("<w:p/>" * 3_000_000))
    assert re.search(cause, await shown(home, path))
    with pytest.raises(StrixError, match=cause):
        await turn.read(path=path)


@pytest.mark.parametrize("path", ["state/trip.md", "blocks/patterns.md"])
async def test_a_change_by_the_agent_keeps_the_persons_words_that_are_also_a_secret(home, turn, path):
    configure(home, CALENDAR_WORK_PASSWORD="Liverpool", OTHER_TOKEN="new-to-this-file")
    workspace.write_bytes(home, path, b"Train to Liverpool\n")
    await turn.read(path=path)
    await turn.edit(path=path, old="to [secret]", new="to [secret] at 9")
    await turn.write(path=path, content="Pack", append=True)
    await turn.write(path=path, content="Bus to [secret] at 9\nPack\n")
    assert workspace.read_bytes(home, path) == b"Bus to Liverpool at 9\nPack\n"
    await turn.write(path=path, content="Key: new-to-this-file")
    assert workspace.read_bytes(home, path) == b"Key: [secret]"


async def test_saved_results_keep_to_their_cap_and_the_newest_stays(home, turn, monkeypatch):
    monkeypatch.setattr(results, "MOST_BYTES", 250_000)
    for number in range(4):
        results.bounded(home, str(number), "x" * 100_000, 10)
        said = await turn.bash(command="head -c 100000 /dev/zero | tr '\\0' y")
    kept = dict(workspace.walk(home, workspace.RESULTS))
    assert sum(info.st_size for info in kept.values()) == 200_000
    assert any(path in said for path in kept)


async def test_an_edit_does_not_garble_utf_8_that_has_one_stray_byte(home, turn):
    data = "Zürich and Łódź\n".encode() + b"caf\xe9\n"
    path = attach(home, "a.txt", data)
    with pytest.raises(BadInput, match="not UTF-8"):
        await turn.write(path=path, content="more", append=True)
    assert workspace.read_bytes(home, path) == data
