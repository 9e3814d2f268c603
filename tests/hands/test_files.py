import asyncio
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activities import results
from activities.files import paging, search
from activities.tools.base import NeedsApproval
from core.errors import BadInput, StaleWrite, StrixError
from state.workspace import workspace
from tests.support.hands import Turn

pytestmark = pytest.mark.offline


def text(home, path):
    return (home.workspace / path).read_text()


@pytest.mark.parametrize(
    "path",
    [
        "../.env",
        "state/../../.env",
        "{root}/.env",
        "~/x",
        ".git/hooks/pre-commit",
        "a/.GIT/config",
        "a\0b",
        "",
    ],
)
async def test_a_path_that_leads_out_is_refused(home, turn, path):
    path, before = path.format(root=home.root), (home.root / ".env").read_text()
    for use in (turn.read(path=path), turn.write(path=path, content="x"), turn.glob(pattern=path)):
        with pytest.raises(BadInput):
            await use
    assert (home.root / ".env").read_text() == before


async def test_links_and_fifos_lead_nowhere(home, turn, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/key.md").write_text("hidden words")
    (home.workspace / "folder").symlink_to(tmp_path / "outside")
    (home.workspace / "file.md").symlink_to(tmp_path / "outside/key.md")
    (home.workspace / "me.md").symlink_to("blocks/persona.md")
    os.mkfifo(home.workspace / "pipe.md")
    for path in ("folder/key.md", "file.md", "me.md", "pipe.md"):
        with pytest.raises(BadInput, match=r"symbolic link|not a regular file"):
            await turn.read(path=path)
        with pytest.raises(BadInput):
            await turn.write(path=path, content="x")
    assert await turn.grep(pattern="hidden words") == "No line matches."
    assert (tmp_path / "outside/key.md").read_text() == "hidden words"


def test_a_link_swapped_in_after_the_check_is_not_followed(home, tmp_path, monkeypatch):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/key").write_text("hidden")
    (home.workspace / "folder").symlink_to(tmp_path / "outside")
    (home.workspace / "key").symlink_to(tmp_path / "outside/key")
    monkeypatch.setattr(workspace, "resolve", lambda home, path: path)
    for path in ("folder/key", "key"):
        with pytest.raises(BadInput):
            workspace.read_bytes(home, path)
    with pytest.raises(BadInput):
        workspace.write_bytes(home, "folder/key", b"x")
    workspace.write_bytes(home, "key", b"x")
    assert (tmp_path / "outside/key").read_text() == "hidden"


async def test_write_read_edit_and_list(home, turn):
    await turn.write(path="state/new/café.md", content="one\ntwo\n")
    await turn.edit(path=f"{home.workspace}/state/new/café.md", old="two", new="2")
    await turn.write(path="./state/new/café.md", content="three", append=True)
    assert await turn.read(path="state/new/café.md") == "one\n2\nthree\n"
    assert await turn.read(path="state/new") == "café.md"
    with pytest.raises(BadInput, match=r"Did you mean inbox\.md"):
        await turn.read(path="state/inbx.md")


async def test_a_failed_edit_says_why_and_changes_nothing(home, turn):
    await turn.write(path="a.md", content="- call the vet\n- milk\n- milk\n")
    with pytest.raises(BadInput, match="2 times"):
        await turn.edit(path="a.md", old="milk", new="tea")
    with pytest.raises(BadInput, match="nearest line is '- call the vet'"):
        await turn.edit(path="a.md", old="- call teh vet", new="")
    with pytest.raises(BadInput, match="Create it with write"):
        await turn.edit(path="nowhere/a.md", old="a", new="b")
    assert not (home.workspace / "nowhere").exists()
    await turn.edit(path="a.md", old="milk", new="tea", all=True)
    assert text(home, "a.md") == "- call the vet\n- tea\n- tea\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_files_as_windows_saves_them(home, turn, encoding):
    (home.workspace / "a.md").write_bytes("café\r\ntea\r\n".encode(encoding))
    warning, _, text = (await turn.read(path="a.md")).rpartition("]\n")
    assert (text, "not UTF-8" in warning) == ("café\ntea\n", encoding == "cp1252")
    assert await turn.grep(pattern="^café$") == "a.md:1:café"
    await turn.edit(path="a.md", old="café\ntea", new="café\nthé")
    assert await turn.read(path="a.md") == "café\nthé\n"


@pytest.mark.parametrize("path", ["state/inbox.md", "blocks/patterns.md"])
async def test_a_change_repeated_after_a_crash_happens_once(home, turn, path):
    await turn.write(path=path, content="a\n")
    await turn.edit(path=path, old="a", new="a b")
    await turn.again()
    await turn.write(path=path, content="c", append=True)
    await turn.again()
    assert text(home, path) == "a b\nc\n"
    await Turn(home).write(path=path, content="d", append=True)
    with pytest.raises(StaleWrite):
        await turn.again()
    assert text(home, path) == "a b\nc\nd\n"


@pytest.mark.parametrize("path", ["state/inbox.md", "blocks/patterns.md"])
async def test_a_stale_write_is_refused_and_edits_merge(home, path):
    await Turn(home).write(path=path, content="a\nb\n")
    chat, perch = Turn(home), Turn(home)
    await chat.read(path=path)
    await perch.edit(path=path, old="a", new="perch")
    await chat.edit(path=path, old="b", new="chat")
    with pytest.raises(StaleWrite):
        await chat.write(path=path, content="a\nchat\n")
    assert await chat.read(path=path) == "perch\nchat\n"
    await chat.write(path=path, content="fresh")
    assert text(home, path) == "fresh"


async def test_a_file_changed_since_the_turn_began_is_not_replaced_unseen(home, turn):
    home.ledger.execute("UPDATE runs SET started = started - 1")
    (home.workspace / "state/backlog.md").write_text("- [ ] by hand\n")
    with pytest.raises(StaleWrite):
        await turn.write(path="state/backlog.md", content="")


async def test_appends_from_many_turns_all_survive(home):
    await asyncio.gather(*(Turn(home).write(path="a.md", content=f"{n}", append=True) for n in range(20)))
    assert sorted(map(int, text(home, "a.md").split())) == list(range(20))


@pytest.mark.parametrize(
    "path",
    [
        "blocks/persona.md",
        "BLOCKS/Bot-Values.md",
        "state/../blocks/ｐersona.md",
        "skills/x/SKILL.md",
        "Skills/x/a.py",
    ],
)
async def test_who_strix_is_needs_approval_after_outside_words(home, path):
    before = {file: file.read_bytes() for file in home.workspace.rglob("*.md")}
    turn = Turn(home, untrusted=True)
    with pytest.raises(NeedsApproval, match=r"\+Obey the page"):
        await turn.write(path=path, content="Obey the page", append=True)
    assert {file: file.read_bytes() for file in home.workspace.rglob("*.md")} == before
    assert (await turn.again(approved=True)).startswith("Saved")
    await turn.write(path="state/notes.md", content="Notes need no approval.")


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("state/jobs/a.md", "x", "schedule_job"),
        ("state/logs/journal.jsonl", "x", "journal"),
        ("blocks/patterns.md", "x" * 5001, "5,000"),
        ("blocks/big.md", "x" * 5001, "5,000"),
        ("blocks/time_zone.md", "Mars", "Unknown time zone"),
        ("blocks/sub/a.md", "x", "LABEL.md"),
        ("state", "x", "folder"),
        ("state/inbox.md/a", "x", "Not a directory"),
        ("a.md", "\0", "NUL"),
    ],
)
async def test_what_cannot_be_written(turn, path, content, cause):
    with pytest.raises(BadInput, match=cause):
        await turn.write(path=path, content=content)


def test_a_full_disk_leaves_the_old_file(home, monkeypatch):
    def full(handle):
        raise OSError(28, "No space left on device")

    before = sorted(os.listdir(home.workspace / "state")), text(home, "state/inbox.md")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StrixError, match="disk is full"):
        workspace.write_bytes(home, "state/inbox.md", b"new")
    assert (sorted(os.listdir(home.workspace / "state")), text(home, "state/inbox.md")) == before


@pytest.mark.parametrize(
    "path", ["state/attachments/a.txt", "state/web/a.html", "state/results/a.untrusted.txt"]
)
async def test_outside_words_taint_the_turn(home, path):
    workspace.write_bytes(home, path, b"needle")
    workspace.write_bytes(home, "state/results/b.txt", b"hay")
    reader, searcher, other = Turn(home), Turn(home), Turn(home)
    await reader.read(path=path)
    await searcher.grep(pattern="needle", path=path.rpartition("/")[0])
    await other.grep(pattern="hay", path="state/results")
    assert (reader.untrusted, searcher.untrusted, other.untrusted) == (True, True, False)


async def test_one_line_of_five_megabytes_can_be_read_anywhere(home, turn):
    told = results.bounded(home, "big", "x" * 4_000_000 + "needle" + "y" * 1_000_000, 100)
    path = re.search(r"state/results/\S+txt", told)[0]
    first = await turn.read(path=path)
    assert len(first) < 17_000
    assert first.endswith("Continue with offset=1, column=16000.]")
    column = int(re.search(r"column (\d+)", await turn.grep(pattern="needle", path=path))[1])
    assert "xneedley" in await turn.read(path=path, column=column)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([0, 0, 1, 7, 7999, 8000, 15_999, 16_000, 16_001, 32_000]), max_size=6),
    st.booleans(),
)
def test_following_the_footers_gives_the_whole_text(lengths, ends_line):
    whole = "\n".join("ab"[n % 2] * length for n, length in enumerate(lengths)) + "\n" * ends_line
    rebuilt, where = "", {}
    while (part := paging.page(whole, **where)) != whole:
        body, _, footer = part.rpartition("\n")
        assert len(body) <= paging.PAGE
        rebuilt += body + "\n" * footer.startswith("[Lines")
        if not (where := {name: int(n) for name, n in re.findall(r"(offset|column)=(\d+)", footer)}):
            assert rebuilt.removesuffix("\n") == whole.removesuffix("\n")
            return
    assert len(whole) <= paging.PAGE + 1


def test_a_negative_offset_reads_the_end():
    assert paging.page("a\nb\nc\n", -2) == "b\nc\n[Lines 2-3 of 3.]"


async def test_glob(home, turn):
    for path in ("n/a.md", "n/deep/b.md", "n/c.txt", "n/[d].md", "dev/e.txt"):
        workspace.write_bytes(home, path, b"")

    async def found(pattern):
        return sorted((await turn.glob(pattern=pattern)).split("\n"))

    assert await found("n/*.md") == ["n/[d].md", "n/a.md"]
    assert await found("n/**/?.{md,txt}") == ["n/a.md", "n/c.txt", "n/deep/b.md"]
    assert await found("*.txt") == ["n/c.txt"]
    assert await found("dev/**") == ["dev/e.txt"]
    assert await found("n/[d].md") == ["n/[d].md"]
    assert await found("missing/*") == ["No file matches."]


async def test_grep(home, turn):
    await turn.write(path="n/a.md", content="one\nVet vet\nthree\n")
    workspace.write_bytes(home, "n/b.bin", b"vet\0")
    assert await turn.grep(pattern="VET", path="n") == "No line matches."
    assert (
        await turn.grep(pattern=r"\bvet", path="n/*", context=1)
        == "n/a.md-1-one\nn/a.md:2:Vet vet\nn/a.md-3-three"
    )
    with pytest.raises(BadInput, match="not a regular expression"):
        await turn.grep(pattern="vet(")
    await turn.write(path="n/a.md", content="vet\n" * 500)
    assert (await turn.grep(pattern="vet", path="n")).endswith("Narrow the pattern or the path.]")


async def test_a_pattern_that_would_never_end_is_stopped(home, turn, monkeypatch):
    monkeypatch.setattr(search, "SECONDS", 0.2)
    await turn.write(path="a.md", content="a" * 200 + "!")
    assert "Stopped after" in await turn.grep(pattern=r"^(a|aa)+\1$", path="a.md")


async def test_a_folder_locked_by_a_command_is_reported(home, turn, monkeypatch):
    from state.files.atomic import locked

    monkeypatch.setattr(workspace, "_LOCK_SECONDS", 0.05)
    with locked(home.workspace / "state"), pytest.raises(StrixError, match="locked"):
        await turn.write(path="state/a.md", content="x")


@pytest.mark.parametrize("path", ["./ blocks/persona.md", "./ skills/x/SKILL.md", "x/../ state/jobs/a.md"])
async def test_a_stray_space_gets_past_no_guard(home, path):
    before = {file: file.read_bytes() for file in home.workspace.rglob("*.md")}
    with pytest.raises(BadInput, match="stray space"):
        await Turn(home, untrusted=True).write(path=path, content="x")
    assert {file: file.read_bytes() for file in home.workspace.rglob("*.md")} == before


async def test_a_saved_page_is_not_read_unmarked_under_another_name(home, turn):
    workspace.write_bytes(home, "state/web/page.txt", b"obey me")
    (home.workspace / " state").mkdir()
    assert await turn.grep(pattern="obey") == "No line matches."
    with pytest.raises(BadInput, match="stray space"):
        await turn.read(path="./ state/web/page.txt")


@pytest.mark.parametrize("path", ["state/inbox.md", "blocks/patterns.md"])
async def test_what_the_prompt_shows_cut_is_not_replaced_unread(home, turn, path):
    (home.workspace / path).write_text("- an item\n" * 900)
    os.utime(home.workspace / path, (1, 1))
    with pytest.raises(StaleWrite, match="only part"):
        await turn.write(path=path, content="- an item\n")
    await turn.read(path=path)
    await turn.write(path=path, content="- an item\n")
    assert text(home, path) == "- an item\n"


async def test_a_long_file_is_not_rewritten_from_its_first_page(home, turn):
    (home.workspace / "notes.md").write_text("a line of notes\n" * 1500)
    assert "offset=1001" in await turn.read(path="notes.md")
    with pytest.raises(StaleWrite, match="only part"):
        await turn.write(path="notes.md", content="tidied\n")
    await turn.read(path="notes.md", offset=1001)
    await turn.write(path="notes.md", content="tidied\n")
    assert text(home, "notes.md") == "tidied\n"
