"""Damage to the workspace and its history, and what keeps both small."""

import shutil
import subprocess

import pytest

from activities import upkeep
from core import clock
from core.errors import StrixError
from state.memory import journal, store
from state.memory.blocks import open_blocks
from state.memory.git import history, tidying
from state.memory.git.repo import Repo
from tests.support.memory import Turn, git, notices, put, text

pytestmark = pytest.mark.offline


@pytest.fixture
def lived(home):
    turn = Turn(home, "chat-1").write("state/people/ana.md", "Likes figs.\n")
    journal.append(home, "k", [], "before the loss", "")
    turn.end()
    return home


@pytest.mark.parametrize("folder", ["", "state"])
def test_a_deleted_workspace_is_restored_with_one_notice(lived, cli, folder):
    commits = git(lived, "rev-list", "main")
    shutil.rmtree(lived.workspace / folder)
    upkeep.every_minute(lived)
    upkeep.before_turn(lived)
    assert text(lived, "state/people/ana.md") == "Likes figs.\n"
    assert [entry["user_stated"] for entry in journal.last(lived, 5)] == ["before the loss"]
    assert git(lived, "rev-list", "main") == commits
    assert ["restored" in notice for notice in notices(lived)] == [True]
    shutil.rmtree(lived.workspace)
    assert "chat-1" in cli("memory", "undo")


def test_what_was_logged_after_the_loss_is_kept(lived):
    shutil.rmtree(lived.workspace / "state")
    journal.append(lived, "later", [], "after the loss", "")
    upkeep.before_turn(lived)
    assert [entry["user_stated"] for entry in journal.last(lived, 5)] == ["before the loss", "after the loss"]


def test_with_no_history_it_starts_anew_with_the_last_good_blocks(home):
    open_blocks(home).set("patterns", "Slow mornings.")
    shutil.rmtree(home.workspace)
    assert open_blocks(home).get("patterns").value == "Slow mornings."
    assert home.zone().key == "Europe/Berlin" and text(home, "state/inbox.md")
    assert ["no history" in notice for notice in notices(home)] == [True]


def test_deleting_some_notes_is_the_persons_own_edit(lived):
    shutil.rmtree(lived.workspace / "state/people")
    (lived.workspace / "state/inbox.md").unlink()
    assert history.log(lived)[0].files == ["state/inbox.md", "state/people/ana.md"]
    assert notices(lived) == []


@pytest.mark.parametrize("name", ["HEAD.lock", "refs/heads/main.lock"])
def test_a_lock_is_cleared_once_no_process_holds_it(lived, name):
    lock = lived.root / "memory.git" / name
    put(lived, "state/a.md", "a")
    with lock.open("w") as file, subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file):
        file.close()
        with pytest.raises(StrixError, match="lock"):
            history.log(lived)
    assert history.log(lived)[0].files == ["state/a.md"]
    assert not lock.exists()


def test_a_burst_of_turns_is_packed_within_the_minute(home, wait_until):
    for number in range(tidying.MOST_LOOSE + 1):
        put(home, f"state/drafts/{number}.md", str(number))
        if number % 25 == 0:  # git packs a larger commit by itself
            upkeep.before_turn(home)
    assert tidying.needs_packing(Repo.of(home))
    upkeep.every_minute(home)
    wait_until(lambda: git(home, "count-objects").startswith("0 objects"))
    assert git(home, "show", "main:state/drafts/7.md") == "7"


def test_old_marks_are_pruned(home):
    with clock.using(lambda: 1_000):
        store.mark_logged(home, "old")
    store.mark_logged(home, "new")
    store.prune(home, 2_000)
    assert (store.was_logged(home, "old"), store.was_logged(home, "new")) == (False, True)
