"""A change to one part of a task, or to one round of it, leaves the rest as it was."""

import pytest

from state import commands
from state.commands import Request
from state.tasks import tasks
from tests.day.test_real_tasks import shown


def test_more_time_for_one_round_is_not_more_time_for_the_next(me):
    me.do("task", text="rent", every="month on the 1st", due="1 april")
    assert "this time only" in me.do("edit", id="t1", due="8 april").text
    me.do("due", id="t1", when="10 april")
    me.do("done", id="t1")
    assert shown(me)["due"][:10] == "2027-05-01"
    me.do("undo")
    me.do("edit", id="t1", due="none")
    me.do("edit", id="t1", due="3 april")
    me.do("done", id="t1")
    assert shown(me)["due"][:10] == "2027-05-03"


def test_a_round_that_was_never_ticked_has_its_time_on_the_rules_next_day(me):
    me.do("task", text="school run", every="weekdays at 15:00", minutes=30)
    me.do("task", text="report", on="tomorrow", minutes=420)
    assert "15:00-15:30 📅 school run" in me.do("replan", on="tomorrow").text
    me.wait(days=1)
    assert shown(me)["at"] == "2027-03-09T15:00:00+00:00"
    assert "15:00-15:30 school run" in me.do("replan").text
    me.wait(days=4)
    assert shown(me)["at"] is None
    me.do("done", id="t1")
    assert shown(me)["at"] == "2027-03-15T15:00:00+00:00"


@pytest.mark.parametrize(
    "zone", ["America/New_York", "America/Los_Angeles", "Asia/Tokyo", "Pacific/Auckland"]
)
def test_a_daily_task_stays_daily_in_another_zone(me, zone):
    me.do("task", text="cat", every="day")
    me.do("done", id="t1")
    me.do("travel", zone=zone)
    me.wait(days=1, minutes=180)
    for _ in range(3):
        assert "comes again tomorrow" in me.do("done", id="t1").text
        me.wait(days=1)


def test_a_slots_day_and_what_undo_brings_back_follow_the_zone(me):
    me.do("task", text="call", at="tomorrow 18:00")
    me.do("task", text="form", due="friday")
    moved = me.do("edit", id="t2", due="sunday")
    me.do("travel", zone="Asia/Tokyo")
    assert (shown(me)["on"], shown(me)["at"]) == ("2027-03-10", "2027-03-10T03:00:00+09:00")
    me.do("undo", id=moved.undo)
    assert shown(me, "t2")["due"] == "2027-03-12T23:59:59+09:00"


def test_replan_moves_a_daily_chore_no_further_than_tomorrow(me):
    me.do("add-tasks", entries=[{"text": text, "minutes": 240, "on": "today"} for text in ("a", "b")])
    me.do("task", text="cat", every="day", minutes=15)
    me.do("replan", yes=True, **{"from": "21:50"})
    assert shown(me, "t3")["on"] == "2027-03-09"
    assert "Nothing was changed" in me.do("replan", yes=True, **{"from": "21:50"}).text


@pytest.mark.parametrize("settings", [{"STRIX_LAPSE_DAYS": "3"}])
def test_a_chase_waits_out_a_lapse(me):
    me.do("task", text="tap", waiting="plumber", chase="15 march 14:00")
    assert me.wait(days=9) == []
    me.do("task", text="back")
    assert sum("Any word from plumber" in text for text in me.wait(days=2)) == 1


def test_the_end_of_a_wait_keeps_a_slot_of_its_own_and_acts_once(me):
    me.do("task", text="meet", at="19 march 11:45")
    me.do("edit", id="t1", waiting="Sam", chase="12 march 14:00")
    me.do("edit", id="t1", waiting="Joe")
    assert shown(me)["chase"] == "2027-03-12T14:00:00+00:00"
    me.do("answered", id="t1")
    me.do("answered", id="t1")
    assert (shown(me)["at"], shown(me)["waiting"]) == ("2027-03-19T11:45:00+00:00", None)
    me.do("undo")
    assert shown(me)["waiting"] == "Joe"


@pytest.mark.parametrize("field", ["at", "when"])
def test_a_new_time_keeps_the_day(me, field):
    me.do("task", text="meet", at="19 march 11:45")
    me.do("edit", id="t1", **{field: "17:30"})
    assert shown(me)["at"] == "2027-03-19T17:30:00+00:00"


@pytest.mark.parametrize(
    ("fields", "slot"),
    [({"every": "monday", "at": "18:00"}, "2027-03-09T18:00:00+00:00"), ({"every": "monday at 18:00"}, None)],
)
def test_a_new_rule_keeps_a_time_that_was_given_beside_the_old_one(me, fields, slot):
    me.do("task", text="yoga", **fields)
    me.do("edit", id="t1", every="tuesday")
    assert (shown(me)["on"], shown(me)["at"]) == ("2027-03-09", slot)


@pytest.mark.parametrize("verb", ["done", "skip"])
def test_the_same_answer_on_both_sides_of_midnight_counts_once(me, verb):
    me.do("task", text="bins", every="monday")
    me.wait(minutes=16 * 60 + 28)
    me.do(verb, id="t1")
    me.wait(minutes=3)
    me.do(verb, id="t1")
    assert shown(me)["on"] == "2027-03-15"


def test_an_import_does_not_double_a_repeat_that_was_typed(me):
    me.do("task", text="Mow", every="saturday")
    rows = "TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,AUTHOR,RESPONSIBLE,DATE\ntask,Mow,Front too,4,1,,,every saturday\n"
    (me.home.workspace / "state/Home.csv").write_text(rows)
    commands.run(Request(me.home), "import-now state/Home.csv")
    assert [(task.every, task.notes) for task in tasks.page(me.home)] == [("saturday", "Front too")]


def test_a_new_rule_with_a_first_day_has_the_old_hour_on_that_day(me):
    me.do("task", text="yoga", every="monday", at="18:00")
    me.do("edit", id="t1", every="tuesday", on="23 march")
    assert (shown(me)["on"], shown(me)["at"]) == ("2027-03-23", "2027-03-23T18:00:00+00:00")


def test_an_extension_across_a_change_of_the_clocks_leaves_the_next_deadline_whole(me):
    me.do("task", text="hours", every="friday", due="friday")
    me.do("edit", id="t1", due="sunday")
    me.do("travel", zone="America/New_York")
    me.wait(days=7)
    me.do("done", id="t1")
    assert shown(me)["due"] == "2027-03-19T23:59:59-04:00"
