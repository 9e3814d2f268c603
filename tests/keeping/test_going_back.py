"""After a restore or a lost -wal file, no id is given twice and nothing runs twice."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from bot import intake
from cli import doctor_machine
from core.errors import Advice, BadInput, StrixError
from core.messages import DISCORD_DM, Incoming
from core.when import When, parse
from drill.fakes.anthropic import hang
from drill.stage import until
from state import commands
from state.commands import Request
from state.home import Home
from state.jobs import jobs
from state.ledger import marks
from state.messaging import messages, missed
from state.reminders import firing, occurrences, reminders
from state.runs import runs
from state.tasks import deadlines, tasks
from state.transfer import automatic, restore
from tests.keeping.conftest import DAY, notices, start


def restored(home):
    backup = automatic.make(home)

    def go_back():
        home.ledger.close()
        restore.restore(Home(home.root, {}), backup, force=True)
        return start(home)

    return go_back


def restored_elsewhere(home):
    backup = automatic.make(home)

    def go_back():
        restore.restore(new := Home(home.root.with_name("elsewhere"), {}), backup)
        return start(new)

    return go_back


def without_its_log(home):
    home.ledger.close()
    main_file = home.ledger.path.read_bytes()

    def go_back():
        home.ledger.close()
        home.ledger.path.write_bytes(main_file)
        return start(home)

    return go_back


@pytest.mark.parametrize("way", [restored, restored_elsewhere, without_its_log])
def test_an_old_button_finds_no_new_thing(wall, home, way):
    go_back = way(home)
    laundry = reminders.add(home, "LAUNDRY", When.at(wall.now))
    firing.ring_due(home)
    tasks.insert(home, text="a task")
    commands.call(Request(home), "task", text="another")
    (rung,), given = occurrences.live(home, laundry), marks.of(home.ledger.db).ids
    wall.now += 60
    home = go_back()
    assert "missing" in notices(home)[0]
    assert all(marks.of(home.ledger.db).ids[table] >= highest for table, highest in given.items())
    insulin = reminders.add(home, "INSULIN", When.at(wall.now))
    firing.ring_due(home)
    with pytest.raises(BadInput, match="no longer on offer"):
        commands.run(Request(home), f"done {rung.name}")
    assert insulin > laundry and occurrences.live(home, insulin)
    assert len(notices(start(home))) == 2  # it is told once


@pytest.mark.parametrize("way", [restored, without_its_log])
def test_what_ran_meanwhile_is_listed_and_not_done_again(wall, home, way):
    hour = wall.now + 3600
    pills = reminders.add(home, "pills", parse("every 24 hours", hour - DAY, home.zone()), important=True)
    reminders.add(home, "still ahead", When.at(hour + 600))
    jobs.schedule(home, "post", "Post the digest.", When.at(hour))
    turn = runs.start(home, "exec", "1", "Send the invoices")
    go_back = way(home)
    wall.now = hour
    firing.ring_due(home)
    commands.run(Request(home), f"done r{pills}")
    wall.now += 3600
    home = go_back()
    firing.ring_due(home)
    jobs.fire_if_due(home, "post")
    told, rang = notices(home)
    assert (
        all(words in told for words in ("pills", "the job post", "Send the invoices")) and "ahead" not in told
    )
    assert "still ahead" in rang and "pills" not in rang
    assert runs.running(home) == [] and runs.get(home, turn).status == "cancelled"
    assert reminders.get(home, pills).next_at == hour + DAY
    commands.run(Request(home), f"done r{pills}")


def test_on_another_machine_what_came_due_rings_late(wall, home):
    reminders.add(home, "pills", When.at(wall.now + 60))
    go_back = restored_elsewhere(home)
    wall.now += 3600
    firing.ring_due(home := go_back())
    assert "done already" in notices(home)[0] and "pills" in notices(home)[1]


def test_messages_from_the_gap_are_offered_and_read_only_when_asked(wall, home):
    go_back = restored_elsewhere(home)
    said = ["/remind in 1 minute tea", "please post my update"]
    old = [Incoming(f"discord:{n}", DISCORD_DM, text, wall.now + 10) for n, text in enumerate(said)]
    wall.now += 3600
    home = go_back()
    for event in old * 2:
        intake.receive(home, event)
        assert not (messages.waiting(home) or runs.running(home) or reminders.open_names(home))
    missed.offer(home)
    missed.offer(home)
    (_, offer) = notices(home)
    assert "2 messages" in offer and all(text in offer for text in said)
    commands.run(Request(home, by="button"), "catch-up")
    assert [all(text in run.prompt for text in said) for run in runs.running(home)] == [True]
    intake.receive(home, Incoming("discord:9", DISCORD_DM, said[0], wall.now + 1))
    assert reminders.open_names(home)


def test_a_copy_of_the_whole_home_is_no_loss(home, tmp_path):
    reminders.add(home, "pills", When.at(4e9))
    copy = Home(shutil.copytree(home.root, tmp_path / "copy"), {})
    assert notices(start(copy)) == []


def test_doctor_does_not_call_a_ledger_that_went_back_sound(home):
    home.ledger.close()
    main_file = home.ledger.path.read_bytes()
    reminders.add(home, "pills", When.at(4e9))
    home.ledger.close()
    home.ledger.path.write_bytes(main_file)
    with pytest.raises(StrixError, match="gone back in time"):
        doctor_machine.ledger(home)
    Home.open(home.root, {}).ledger.close()  # as any command does
    with pytest.raises(Advice, match="gone back in time"):
        doctor_machine.ledger(home)
    assert "Sound" in doctor_machine.ledger(start(home))


async def test_a_turn_that_only_temporal_remembers_is_ended(strix, model, tmp_path):
    home, older = strix.home, tmp_path / "older.db"
    home.ledger.execute("VACUUM INTO ?", str(older))
    model.script(hang())
    strix.send("send the invoices")
    await until(lambda: model.requests)
    turn = (await strix.client()).get_workflow_handle(runs.running(home)[0].id)
    await strix.stop()
    with closing(sqlite3.connect(older)) as source:
        source.backup(home.ledger.db)
    strix.home = Home.open(home.root, strix.env)
    await strix.start()

    async def has_ended():
        return (await turn.describe()).close_time

    await until(has_ended)
    assert len(model.requests) == 1 and "records is gone" in strix.said()[0]


@pytest.mark.parametrize("way", [restored, restored_elsewhere, without_its_log])
def test_a_deadline_that_was_brought_up_is_listed_and_not_sent_again(wall, home, way):
    commands.call(Request(home), "task", text="RENT", due="in 3 days")
    commands.call(Request(home), "task", text="TAXES", due="in 30 days")
    go_back = way(home)
    wall.now = deadlines.next_time(home) + 4 * 3600
    deadlines.raise_due(home)
    assert "RENT" in notices(home)[-1]
    wall.now += 60
    home = go_back()
    deadlines.raise_due(home)
    (notice,) = notices(home)
    assert "have not repeated them:\n- RENT (t1), due" in notice
    assert [task.text for task in tasks.to_raise(home, wall.now + 30 * DAY)] == ["RENT", "TAXES"]
