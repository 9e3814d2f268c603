"""Tasks that repeat, have a slot, come after another, wait for someone, or are important."""

from datetime import date, timedelta

import pytest

from core.errors import BadInput
from state.changes import record
from state.day import choice, today
from state.tasks import tasks


def shown(me, id="t1"):
    return tasks.get(me.home, id).as_json(me.home.zone())


def offered(me):
    return [task.text for task in tasks.ranked(me.home, 10)]


@pytest.mark.parametrize(
    ("rule", "first", "second", "slot"),
    [
        ("every saturday", "2027-03-13", "2027-03-20", None),
        ("monday", "2027-03-08", "2027-03-15", None),
        ("daily", "2027-03-08", "2027-03-09", None),
        ("2 weeks", "2027-03-08", "2027-03-22", None),
        ("every month on the 1st", "2027-04-01", "2027-05-01", None),
        ("weekdays at 18:00", "2027-03-08", "2027-03-09", "2027-03-09T18:00:00+00:00"),
        ("0 10 * * 6", "2027-03-13", "2027-03-20", "2027-03-20T10:00:00+00:00"),
        ("5 days after done", "2027-03-08", "2027-03-13", None),
    ],
)
def test_a_repeat_moves_on_once_however_often_done_is_tapped(me, rule, first, second, slot):
    me.do("task", text="bins", every=rule)
    assert (shown(me)["on"], shown(me)["every"]) == (first, rule)
    assert "comes again" in me.do("done", id="t1").text
    assert "You marked this" in me.do("done", id="t1").text
    assert (shown(me)["on"], shown(me)["at"], offered(me)) == (second, slot, [])
    me.do("undo")
    assert shown(me)["on"] == first


def test_removing_the_latest_done_of_a_repeat_brings_that_round_back(me):
    me.do("task", text="bins", every="every saturday", at="10:00", due="sunday")
    me.do("done", id="t1")
    me.wait(days=8)
    waiting = shown(me)
    me.do("done", id="t1")
    moved_on = shown(me)
    assert "back" not in me.do("correct", id="h1", status="removed").text and shown(me) == moved_on
    assert "That round is back" in me.do("correct", id="h2", status="removed").text
    assert shown(me) == waiting != moved_on
    me.do("undo")
    assert shown(me) == moved_on
    me.do("drop", id="h2")
    assert "comes again" in me.do("done", id="t1").text and shown(me) == moved_on


def test_a_missed_chore_is_one_task_that_waits_in_silence_and_gets_its_steps_back(me):
    me.do("task", text="bins", every="every saturday", at="10:00", steps=["bag", "carry"])
    assert shown(me)["at"] == "2027-03-13T10:00:00+00:00"
    assert me.wait(days=45) == []
    assert (offered(me), shown(me)["at"]) == (["bins"], None)
    me.do("step", id="t1")
    me.do("start", id="t1")
    me.do("done", id="t1")
    assert (shown(me)["at"], shown(me)["first_step"]) == ("2027-04-24T10:00:00+00:00", "bag")
    me.do("skip", id="t1")
    assert shown(me)["on"] == "2027-05-01"
    me.do("edit", id="t1", every="off")
    me.do("done", id="t1")
    assert shown(me)["status"] == "done"


def test_a_chore_that_was_done_earlier_counts_from_then(me):
    me.do("task", text="water", every="5 days after done")
    me.do("done", id="t1", at="yesterday 18:00")
    assert shown(me)["on"] == "2027-03-12"
    assert [entry.at for entry in record.of(me.home, "t1")] == [me.now - 13.5 * 3600]
    me.do("undo")
    assert record.of(me.home, "t1") == []


def test_a_repeat_keeps_its_deadline_and_can_count_hours(me):
    me.do("task", text="rent", every="every month on the 1st", due="3 april")
    me.do("task", text="stir", every="2 hours after done")
    me.do("done", id="t1")
    me.do("done", id="t2")
    assert (shown(me)["due"][:10], offered(me)) == ("2027-05-03", [])
    me.wait(minutes=121)
    assert offered(me) == ["stir"]


@pytest.mark.parametrize(
    "fields", [{"on": "tomorrow 11:45"}, {"at": "tomorrow 11:45"}, {"on": "tomorrow", "at": "11:45"}]
)
def test_a_time_becomes_a_slot_which_does_not_ring(me, fields):
    assert "tomorrow (Tue) at 11:45" in me.do("task", text="call", **fields).text
    me.do("task", text="other", due="wednesday")
    assert shown(me)["at"] == "2027-03-09T11:45:00+00:00"
    assert not any("call" in text for text in me.wait(days=1, minutes=60))
    assert offered(me) == ["other"]
    me.wait(minutes=195)
    assert offered(me) == ["call", "other"]
    me.do("edit", id="t1", on="friday")
    assert shown(me)["at"] is None


def test_a_blocked_task_is_not_offered_and_a_circle_is_refused(me):
    chain = [{"text": "photos"}, {"text": "form", "after": "previous"}, {"text": "post", "after": "form"}]
    me.do("add-tasks", entries=[entry | {"project": "passport"} for entry in chain])
    assert (offered(me), shown(me, "t3")["after"]) == (["photos"], "t2")
    for earlier in ("t1", "t3"):
        with pytest.raises(BadInput, match="circle"):
            me.do("edit", id="t1", after=earlier)
    assert me.wait(days=30) == []
    assert me.do("done", id="t1").text.endswith("Next: form (t2)")
    me.wait(days=2)
    assert me.do("projects").text.startswith("- passport: form (t2)")
    me.do("drop", id="t2")
    assert offered(me) == ["post"]


def test_undo_cannot_make_a_circle(me):
    me.do("add-tasks", entries=[{"text": "a"}, {"text": "b", "after": "t1"}])
    freed = me.do("edit", id="t2", after="none")
    me.do("edit", id="t1", after="t2")
    with pytest.raises(BadInput, match="circle"):
        me.do("undo", id=freed.undo)


def test_a_task_after_a_repeating_one_waits_for_each_round(me):
    me.do("task", text="wash", every="daily")
    me.do("task", text="hang", every="daily", after="t1")
    for _ in range(2):
        for id, text in (("t1", "wash"), ("t2", "hang")):
            assert offered(me) == [text]
            me.do("done", id=id)
        me.wait(days=1)


def test_a_far_deadline_is_brought_up_in_time_for_the_chain_before_it(me):
    me.do("task", text="loose")
    me.do("task", text="send", due="28 march", minutes=10)
    me.do("task", text="write", minutes=60)
    me.do("edit", id="t2", after="t3")
    me.do("edit", id="t3", minutes=300)
    assert me.wait(days=14) == []
    (said,) = me.wait(days=1)
    assert "It starts with write (t3)" in said
    chosen = choice.what_now(me.home)
    assert chosen.task.text == "write"
    assert "before “send”" in chosen.reason


def test_a_waiting_task_comes_back_once_to_be_chased(me):
    me.do("task", text="fix the tap", waiting="the plumber", chase="wednesday 14:00")
    assert (me.wait(days=2), offered(me)) == ([], [])
    (said,) = me.wait(days=30)
    assert "Any word from the plumber" in said
    assert offered(me) == ["fix the tap"]
    me.press("t1", "Keep waiting")
    assert offered(me) == []
    assert len(me.wait(days=4)) == 1
    me.press("t1", "They answered")
    assert (shown(me)["waiting"], shown(me)["chase"], offered(me)) == (None, None, ["fix the tap"])


def test_an_important_task_never_retires_or_goes_silent(me):
    me.do("task", text="prescription", important=True, due="thursday")
    me.do("task", text="will", important=True)
    me.wait(days=2)
    for _ in range(30):
        (said,) = me.wait(days=1)
        assert "prescription" in said
        assert {e.id for e in today.entries(me.home) if e.important} == {"t1", "t2"}
    assert "Let it go" not in me.labels("t1")
    me.do("done", id="t1")
    me.do("snooze", id="t2", when="in 20 days")
    assert (me.wait(days=10), today.entries(me.home)) == ([], [])


def test_one_bad_entry_fails_alone_and_one_can_go_to_someday(me):
    entries = [{"text": "a"}, {"text": "b", "due": "1 jan 2020"}, {"text": "c", "someday": True}]
    assert "Not added: 'b'" in me.do("add-tasks", entries=entries).text
    assert [(task.text, task.status) for task in tasks.first(me.home, 5)] == [("a", "open"), ("c", "someday")]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"every": "blue moon"}, "blue"),
        ({"every": "tomorrow"}, "does not repeat"),
        ({"after": "t99"}, "no task"),
        ({"after": "nothing like it"}, "No task"),
        ({"at": "every day at 9"}, "repeats"),
        ({"on": "friday", "at": "tomorrow 9:00"}, "different days"),
        ({"chase": "friday"}, "who you are waiting for"),
    ],
)
def test_bad_fields_are_refused_with_the_cause(me, fields, cause):
    with pytest.raises(BadInput, match=cause):
        me.do("task", text="x", **fields)
    assert tasks.count(me.home) == 0


def test_days_and_repeats_follow_a_new_zone_and_other_times_keep_their_instant(me):
    me.do("task", text="rent", due="friday")
    me.do("task", text="gym", every="tuesday at 18:00")
    me.do("task", text="call", at="tomorrow 11:00")
    before = me.do("tasks").text
    me.do("travel", zone="Europe/Berlin")
    rent, gym, call = (row["due"] or row["at"] for row in me.do("tasks").data)
    assert (rent[:16], gym[:16], call[:16]) == ("2027-03-12T23:59", "2027-03-09T18:00", "2027-03-09T12:00")
    me.do("undo")
    assert me.do("tasks").text == before


def test_a_round_follows_its_entry_out_of_the_record_and_back_and_keeps_later_edits(me):
    me.do("task", text="water", every="5 days after done")
    today = shown(me)["on"]
    me.do("done", id="t1")
    me.do("edit", id="t1", due="in 9 days")
    moved_on = shown(me)
    me.do("correct", id="h1", status="removed")
    assert (shown(me)["on"], shown(me)["due"]) == (today, moved_on["due"])
    assert "next round" in me.do("correct", id="h1", status="done").text
    assert shown(me)["on"] == moved_on["on"]
    me.do("correct", id="h1", at="2 days ago at 9am")
    assert date.fromisoformat(shown(me)["on"]) == date.fromisoformat(today) + timedelta(days=3)
    me.do("edit", id="t1", every="every monday at 9am")
    monday = shown(me)
    me.do("correct", id="h1", status="removed")
    assert shown(me) == monday


def test_a_round_that_was_marked_done_can_be_corrected_to_skipped(me):
    me.do("task", text="bins", every="saturday")
    me.do("done", id="t1")
    moved_on = shown(me)
    me.do("correct", id="h1", status="skipped")
    assert (record.get(me.home, 1).status, shown(me)) == ("skipped", moved_on)
