import os
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activities import upkeep
from core.errors import BadInput, StrixError
from state.files.merge import merge
from state.files.redaction import Redactor
from state.memory import journal
from state.memory.git import history, remote
from tests.support.memory import Turn, git, notices, put, text

pytestmark = pytest.mark.offline


def story(home):
    return [(change.by, change.run.partition("-")[2], change.files) for change in history.log(home)[:-1]]


def test_a_turn_is_one_commit_that_names_its_run(home):
    turn = Turn(home, "chat-1").write("state/inbox.md", "milk\n").write('state/people/Zoë "Z".md', "hi\n")
    journal.append(home, "k", [], "milk", "")
    turn.end("Buy milk").end("Buy milk")
    assert git(home, "log", "--format=%s").splitlines() == [f"{turn.run}: Buy milk", "Start the history"]
    assert len(history.find(home, "chat-1").files) == 3
    Turn(home, "chat-2").end()
    assert git(home, "rev-list", "--count", "main").strip() == "2"
    git(home, "fsck", "--strict")


def test_two_turns_and_the_person_each_get_their_own_commit(home):
    upkeep.before_turn(home)
    put(home, "state/family.md", "before any turn\n")
    perch = Turn(home, "perch-1", lane="background").write("state/research/owls.md", "draft\n")
    chat = Turn(home, "chat-1").write("./state/inbox.md", "milk\n")
    put(home, "state/today.md", "by hand, meanwhile\n")
    chat.end()
    perch.call("bash", command="touch state/made.md")
    put(home, "state/made.md", "by the shell\n")
    upkeep.every_minute(home)
    perch.end()
    assert story(home) == [
        ("Strix", "perch-1", ["state/made.md", "state/research/owls.md"]),
        ("Strix", "chat-1", ["state/inbox.md"]),
        ("You", "", ["state/today.md"]),
        ("You", "", ["state/family.md"]),
    ]


def test_an_approved_change_is_the_agents(home):
    turn = Turn(home, "chat-1").end()
    asked = {"tool": "set_memory", "arguments": '{"label": "persona"}', "action": "Set my persona"}
    home.ledger.insert(
        "approvals", key="k", run=turn.run, status="approved", created=0, answered=time.time(), **asked
    )
    for words in ("approved\n", "by hand\n"):
        put(home, "blocks/persona.md", words)
        upkeep.before_turn(home)
    assert story(home) == [("You", "", ["blocks/persona.md"]), ("Strix", "chat-1", ["blocks/persona.md"])]


def test_undo_steps_back_and_keeps_the_persons_edits_and_the_journal(home, cli):
    put(home, "state/inbox.md", "- milk\n")
    Turn(home, "chat-1").write("state/inbox.md", "- milk\n- wrong\n").end()
    second = Turn(home, "chat-2").write("state/drafts/a.md", "draft\n")
    journal.append(home, "k", [], "kept", "")
    second.end()
    put(home, "state/inbox.md", "- milk\n- wrong\n- mine\n")
    assert "+- wrong" in cli("memory", "show", "chat-1")
    assert "chat-2" in cli("memory", "undo")
    assert not (home.workspace / "state/drafts/a.md").exists()
    assert "chat-1" in cli("memory", "undo")
    assert text(home, "state/inbox.md") == "- milk\n- mine\n"
    assert journal.last(home, 1)[0]["user_stated"] == "kept"
    assert "nothing that is left" in cli("memory", "undo", status=2)
    history.undo(home, cli("memory", "log", "--json")[0]["id"])
    assert "- wrong" in text(home, "state/inbox.md")


def test_an_undo_that_clashes_changes_nothing(home):
    Turn(home, "chat-1").write("state/a.md", "new\n").write("state/today.md", "theirs\n").end()
    put(home, "state/today.md", "mine\n")
    with pytest.raises(StrixError, match=r"state/today\.md was changed again"):
        history.undo(home)
    assert (text(home, "state/a.md"), text(home, "state/today.md")) == ("new\n", "mine\n")
    for name in ("--all", "deadbeef", "chat-"):
        with pytest.raises(BadInput, match="no change"):
            history.undo(home, name)


def test_links_fifos_nested_repositories_and_secrets_stay_out(home):
    turn = Turn(home, "chat-1")
    turn.call("bash")
    key, token = home.settings.anthropic_api_key, "ghp_" + "a1" * 18
    state = home.workspace / "state"
    (state / "link.md").symlink_to(home.root / "run" / "token")
    (state / "up").symlink_to(home.root)
    os.mkfifo(state / "pipe.md")
    subprocess.run(["git", "init", "-q", state / "research" / "clone"], check=True)
    for path in ("state/research/clone/inner.md", "state/.git/config", "state/.env", "dev/code.py"):
        put(home, path, "x")
    put(home, ".gitignore", "*\n")
    put(home, "state/keys.md", f"{key} and {token}\n")
    turn.end(f"Use {key}")
    assert history.find(home, "chat-1").files == [".gitignore", "state/keys.md"]
    everything = git(home, "cat-file", "--batch", "--batch-all-objects")
    assert "[secret] and [secret]" in everything
    assert not any(secret in everything for secret in (key, token, home.token))
    assert key in text(home, "state/keys.md")


def test_history_survives_a_lost_cache_a_dead_lock_packing_and_a_file_turned_folder(home):
    Turn(home, "chat-1").write("state/x", "file").end()
    git(home, "gc", "--quiet")
    (home.root / "memory.git/strix-stamps.json").write_text("{torn")
    (lock := home.root / "memory.git/refs/heads/main.lock").touch()
    os.utime(lock, (0, 0))
    (home.workspace / "state/x").unlink()
    put(home, "state/x/y", "folder")
    assert story(home)[0] == ("You", "", ["state/x", "state/x/y"])


def test_a_failed_push_fails_nothing_and_follows_later(make_home, tmp_path, wait_until):
    bare = tmp_path / "remote.git"
    home = make_home(STRIX_GIT_REMOTE=str(bare))
    Turn(home, "chat-1").write("state/a.md", "a").end()
    wait_until(lambda: home.ledger.get(remote.TROUBLE))
    assert notices(home) == []
    home.ledger.put(remote.TROUBLE, {"since": time.time() - 90_000, "tried": 0, "error": ""})
    wait_until(lambda: remote.push(home) or notices(home))
    remote.push(home)
    assert len(notices(home)) == 1
    subprocess.run(["git", "init", "-q", "--bare", bare], check=True)
    home.ledger.put(remote.TROUBLE, {"since": 0, "tried": 0, "error": ""})
    wait_until(lambda: upkeep.every_minute(home) or not home.ledger.get(remote.TROUBLE))
    assert (bare / "refs/heads/main").read_text() == git(home, "rev-parse", "main")


def test_without_git_turns_go_on_with_one_notice(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    Turn(home, "chat-1").write("state/a.md", "a").end()
    (notice,) = notices(home)
    assert "git is not installed" in notice


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(["keep", "ours drop", "theirs drop", "ours add", "theirs add"])))
def test_a_merge_keeps_what_either_side_added_and_drops_what_either_dropped(fates):
    def side(*absent):
        return "".join(f"{number}\n" for number, fate in enumerate(fates) if fate not in absent)

    merged = merge(
        side("ours add", "theirs add"), side("ours drop", "theirs add"), side("theirs drop", "ours add")
    )
    assert sorted(merged.text.split()) == sorted(side("ours drop", "theirs drop").split())
    assert not merged.clashed


def test_an_old_log_is_kept_by_turns_and_its_edit_is_found_within_the_minute(home):
    put(home, "state/logs/journal-2020-01.jsonl", "first\n")
    Turn(home, "chat-1").write("state/a.md", "a").end()
    put(home, "state/logs/journal-2020-01.jsonl", "second\n")
    Turn(home, "chat-2").write("state/a.md", "b").end()
    assert git(home, "show", "main:state/logs/journal-2020-01.jsonl") == "first\n"
    upkeep.every_minute(home)
    assert git(home, "show", "main:state/logs/journal-2020-01.jsonl") == "second\n"


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("https://example.org/risk-or-reward-how-to-pick-a-pension-fund", True),
        ("state/research/task-proj-kitchen-renovation-second-quote.md", True),
        ("sk-let-the-cat-out-before-the-plumber-comes", True),
        ("KEY=sk-ant-api03-" + "aB3dE6gH" * 6, False),
    ],
)
def test_only_what_looks_like_a_key_is_blotted_out(words, kept):
    assert (Redactor([]).text(words) == words) is kept


def test_undo_passes_over_a_change_that_was_reverted_by_hand(home):
    Turn(home, "chat-1").write("state/a.md", "first\n").end()
    Turn(home, "chat-2").write("state/b.md", "second\n").end()
    (home.workspace / "state/b.md").unlink()
    assert history.undo(home).run.endswith("chat-1")
