"""Editing memory over HTTP: nothing is overwritten unseen, and only memory can be reached."""

import pytest

from bot.web import diffs, documents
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
