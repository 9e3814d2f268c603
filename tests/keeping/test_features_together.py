"""Damage, a restore and forgetting, in a home that has trackers, lists and secrets."""

import shutil

import pytest

from bot.web.screen_words import for_screen
from core.errors import BadInput
from state import commands
from state.changes import undo
from state.commands import Request
from state.home import Home
from state.memory import forget
from state.memory.git.commits import commit_all
from state.memory.sentences import Phrase
from state.reminders import firing
from state.transfer import automatic, restore
from tests.keeping.conftest import notices, start
from tests.keeping.test_damage import overwrite, root_of
from tests.support.memory import say, traces

NOTE = "Train to Liverpool at nine.\n"


def do(home, command, /, **arguments):
    return commands.call(Request(home), command, **arguments).text


def without_table(home, table):
    home.ledger.close()
    overwrite(home.ledger.path, root_of(home, table))
    return start(home)


def restored(home):
    home.ledger.close()
    restore.latest(Home(home.root, {}))
    return start(home)


def test_a_lost_reminder_is_named_and_its_tracker_still_works(wall, home):
    do(home, "remind", when="every day at 9am", text="vitamins")
    wall.now += 60
    automatic.make(home)
    do(home, "remind", when="every day at 8am", text="insulin")
    do(home, "track", name="pens", stock="30", reminder="r2")
    home = without_table(home, "reminders")
    assert "insulin" in notices(home)[0] and "vitamins" not in notices(home)[0]
    assert "30 left" in do(home, "trackers") and do(home, "today")


def test_items_outlive_their_list(home):
    do(home, "list", name="Doctor", add=["ask about the dose"])
    home = without_table(home, "lists")
    assert "Doctor" in notices(home)[0] and "ask about the dose" in do(home, "list", name="Recovered 1")


def test_a_restore_says_what_was_logged_since_and_closes_old_buttons(wall, home):
    do(home, "log", name="coffee")
    automatic.make(home)
    do(home, "log", name="painkiller")
    do(home, "log", name="slip")
    do(home, "undo")
    do(home, "task", text="laundry")
    home = restored(home)
    (told,) = notices(home)
    assert ":00: painkiller" in told and "coffee" not in told and "slip" not in told
    with pytest.raises(BadInput, match="no longer on offer"):
        commands.run(Request(home, by="button"), "done t1")


@pytest.mark.parametrize("way", ["history", "backup", "backup, and the note was deleted"])
def test_a_note_comes_back_with_a_word_that_is_also_a_password(home, way):
    (home.root / ".env").write_text("CALENDAR_PASSWORD=Liverpool\n")
    home, note = Home.open(home.root, {}), home.workspace / "state/trip.md"
    assert "Liverpool" in home.settings.secrets
    note.write_text(NOTE)
    if way != "backup":
        commit_all(home, "Add a note")
    automatic.make(home)
    if way == "history":
        shutil.rmtree(home.workspace)
        commit_all(home, "Look at the workspace")
    else:
        if way != "backup":
            note.unlink()
        restored(home)
    assert note.read_text() == NOTE


def test_forgetting_reaches_backups_in_a_folder_that_is_no_longer_set(home, tmp_path):
    do(home, "task", text="Call Thornfield")
    old = automatic.make(Home.open(home.root, {"STRIX_BACKUP_DIR": str(tmp_path / "synced")}))
    forget.forget(restored(home), Phrase("Thornfield"))
    assert not old.exists()


def test_forgetting_reaches_the_history_of_a_home_that_a_restore_set_aside(home):
    automatic.make(home)
    (note := home.workspace / "state/secret.md").write_text("I went to Thornfield.\n")
    commit_all(home, "Add a note")
    note.unlink()
    commit_all(home, "Remove a note")
    forget.forget(restored(home), Phrase("Thornfield"))
    assert not list(home.root.glob("replaced-*"))


@pytest.mark.parametrize(
    "words", ["Thornfield Clinic", "thornfield", "Dr. Zoë O’Thornfield", "Клиника Thornfield"]
)
def test_forgetting_reaches_the_links_that_add_an_appointment_to_a_calendar(home, words):
    receipt = do(home, "event", title=f"Intake at {words.title()}", when="tomorrow 3pm", place=f"({words})")
    assert "%20" in receipt
    say(home, receipt)
    forget.forget(home, Phrase(words))
    assert traces(home, "thornfield") == []


def test_a_list_comes_up_once_for_one_time_and_can_be_called_off(home):
    for when in ("tomorrow 9am", "tomorrow 9am", "cue:shop"):
        do(home, "list", name="Shop", add=["milk"], when=when)
    assert do(home, "reminders").count("List: Shop") == 2
    do(home, "list", name="Shop", when="off")
    assert "List: Shop" not in do(home, "reminders")


def test_an_appointment_that_moves_onto_a_slot_says_so(wall, home):
    do(home, "task", text="pay the bill", at="tomorrow 16:10")
    do(home, "event", title="Dentist", when="tomorrow 14:00")
    assert "pay the bill" not in do(home, "edit", id="e1", when="tomorrow 15:00")
    assert "pay the bill” (t1) needs another slot" in do(home, "edit", id="e1", when="tomorrow 16:00")


def test_a_new_appointment_on_a_slot_says_so(wall, home):
    do(home, "task", text="pay the bill", at="tomorrow 16:10")
    assert "pay the bill” (t1) needs another slot" in do(home, "event", title="Vet", when="tomorrow 16:00")


def test_the_way_to_an_appointment_covers_a_slot_and_leaves_no_room_for_a_task(wall, home):
    do(home, "task", text="pay the bill", at="in 30 minutes", minutes=5)
    do(home, "task", text="stamps", minutes=5)
    said = do(home, "event", title="Barber", when="in 1 hour", leave_before="40m")
    assert "on your way, so “pay the bill” (t1) needs another slot" in said
    assert "Google" in said and "Google" not in undo.latest(home)[0].text
    assert "nothing else" not in do(home, "now")
    wall.now += 21 * 60
    firing.ring_due(home)
    assert "Next is “Barber”" in do(home, "now")


@pytest.mark.parametrize(
    ("when", "hours"),
    [
        ("tomorrow 2-3pm", "14:00-15:00"),
        ("tomorrow 14:00-15:30", "14:00-15:30"),
        ("friday 11 to 1pm", "11:00-13:00"),
    ],
)
def test_an_appointment_takes_a_range_of_hours(wall, home, when, hours):
    assert hours in do(home, "event", title="Vet", when=when)
    with pytest.raises(BadInput, match="2h or 2m"):
        do(home, "edit", id="e1", length="2")


def test_a_captured_dose_is_logged_or_asked_about_and_never_rings(wall, home):
    do(home, "track", name="paracetamol")
    assert do(home, "capture", text="Took a paracetamol.").startswith("Logged paracetamol")
    for line in ("I took my tablets at 8", "took 2 paracetamol at 9:30", "had coffee at 7"):
        assert "nothing is logged" in do(home, "capture", text=line)
    assert home.ledger.value("SELECT count(*) FROM reminders") == 0


def test_words_that_only_look_like_an_id_stay_on_the_screen():
    assert for_screen("Done: vitamin K (k2) (r3).") == "Done: vitamin K (k2)."
    assert for_screen("Gate (e12) first (t4)", typed="Gate (e12) first") == "Gate (e12) first"
