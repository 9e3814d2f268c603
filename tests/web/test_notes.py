"""Editing memory over HTTP: nothing is overwritten unseen, and only memory can be reached."""

import html
import re

import pytest

from bot.web import diffs, documents
from state.files.redaction import Redactor
from state.memory.git import history
from state.workspace import workspace


@pytest.mark.parametrize("path", ["state/inbox.md", "blocks/patterns.md"])
async def test_a_stale_save_is_refused_and_a_resent_one_is_not(owner, home, path):
    version = documents.read(home, path).version
    for _ in range(2):
        assert (await owner.post("/memory/edit", path=path, version=version, text="a\r\nb"))[
            "text"
        ] == "Saved."
    refused = await owner.post("/memory/edit", path=path, version=version, text="mine")
    assert refused["problem"] and refused["fields"]["theirs"] == "a\nb"
    assert (home.workspace / path).read_bytes() == b"a\nb"
    await owner.post("/memory/edit", path=path, version=refused["fields"]["version"], text="mine")
    assert (home.workspace / path).read_bytes() == b"mine"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_note_saved_by_another_editor_is_read_and_saved(owner, home, encoding):
    workspace.write_bytes(home, "state/café.md", "# Café\r\n- crème\r\n".encode(encoding))
    assert "<li>crème</li>" in await owner.read("/memory/note", path="state/café.md")
    version = documents.read(home, "state/café.md").version
    assert not (await owner.post("/memory/edit", path="state/café.md", version=version, text="x"))["problem"]


@pytest.mark.parametrize(
    "path", ["../.env", "state/../../.env", "state/link.md", "state/logs/x.md", "skills/x.md", ""]
)
async def test_only_blocks_and_notes_are_read_or_written(owner, home, path):
    (home.workspace / "state/link.md").symlink_to(home.root / ".env")
    before = (home.root / ".env").read_bytes()
    assert (await owner.client.get("/memory/note", params={"path": path})).status == 400
    assert (await owner.post("/memory/edit", path=path, version="absent", text="x"))["problem"]
    assert (home.root / ".env").read_bytes() == before


async def test_a_block_keeps_its_own_rules(owner, home):
    version = documents.read(home, "blocks/time_zone.md").version
    refused = await owner.post("/memory/edit", path="blocks/time_zone.md", version=version, text="Mars")
    assert "Unknown time zone" in refused["text"] and home.zone().key == "UTC"


def test_a_diff_keeps_lines_that_look_like_its_own_marks():
    diff = "diff --git a/state/a b.md b/state/a b.md\n+++ b/x\n@@ -1 +1 @@ title\n--- old\n+++ new\n\\ No newline\n"
    assert diffs.parse(diff) == [
        diffs.FileDiff("state/a b.md", [("removed", "-- old"), ("added", "++ new")], False)
    ]


async def edit(owner, path, change):
    """Saves what `change` makes of the text that the editor shows."""
    page = await owner.read("/memory/edit", path=path)
    text = html.unescape(re.search(r"(?s)<textarea[^>]*>\n(.*)</textarea>", page)[1])
    version = re.search(r'name="version" value="(\w+)"', page)[1]
    return await owner.post("/memory/edit", path=path, version=version, text=change(text))


async def test_each_save_is_a_version_that_is_undone_alone(owner, home):
    for path, text in (("state/a.md", "first"), ("state/b.md", "between"), ("state/a.md", "second")):
        await edit(owner, path, lambda _, text=text: text)
    saves = history.log(home)[:3]
    assert [save.files for save in saves] == [["state/a.md"], ["state/b.md"], ["state/a.md"]]
    await owner.post("/memory/undo", id=saves[0].id)
    assert [documents.read(home, f"state/{name}.md").text for name in "ab"] == ["first", "between"]


@pytest.mark.parametrize("path", ["state/trip.md", "blocks/patterns.md"])
async def test_words_that_are_also_a_secret_survive_saving_and_undoing(owner, home, path):
    (home.root / ".env").write_text("CALENDAR_WORK_PASSWORD=Liverpool\n")
    for change in (
        lambda _: "Train to Liverpool\n",
        lambda text: f"9:00 {text}",
        lambda text: f"{text}Pack\n",
    ):
        await edit(owner, path, change)
    assert documents.read(home, path).text == "9:00 Train to Liverpool\nPack\n"
    timed = history.log(home)[1]
    assert "Liverpool" not in history.diff(home, timed)
    await owner.post("/memory/undo", id=timed.id)
    assert documents.read(home, path).text == "Train to Liverpool\nPack\n"
    await edit(owner, path, lambda _: "Stay home\n")
    await owner.post("/memory/undo", id=history.log(home)[0].id)
    assert documents.read(home, path).text == "Train to Liverpool\nPack\n"


def test_several_secrets_each_go_back_to_their_own_place():
    redact = Redactor(["Liverpool", "Manchester"])
    original = b"Train to Liverpool\nBus to Manchester\nMy [secret] plan\n- Liverpool\n- Manchester\n"
    assert redact.restore(redact(original), original) == original
    edited = b"My [secret] plan\nLate Bus to [secret], then Train to [secret]\n"
    assert (
        redact.restore(edited, original)
        == b"My [secret] plan\nLate Bus to Manchester, then Train to Liverpool\n"
    )


async def test_a_note_in_another_alphabets_encoding_is_not_garbled(owner, home):
    workspace.write_bytes(home, "state/inbox.md", data := "- Купить хлеб\n".encode("cp1251"))
    assert "not UTF-8" in (await edit(owner, "state/inbox.md", lambda text: f"{text}- milk"))["text"]
    assert workspace.read_bytes(home, "state/inbox.md") == data
