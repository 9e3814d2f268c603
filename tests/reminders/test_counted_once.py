"""One dose is one entry, for the right ring, however and however often it is told."""

import pytest

from core.errors import BadInput
from tests.reminders.test_record import do

pytestmark = pytest.mark.offline


def tablets(day, when, tracked=True, **settings):
    """At 08:00 on Tuesday 9 March."""
    do(day, "remind", when=when, text="tablets", nudge=False)
    if tracked:
        do(day, "track", name="meds", reminder="r1", stock="50", **settings)


def record(day, thing="r1"):
    return [(row["at"][8:16], row["status"]) for row in day.give(f"record {thing}").data]


def stock(day):
    return day.give("trackers").data[0]["stock"]


def test_last_nights_time_corrects_last_nights_dose_and_leaves_this_mornings_open(day):
    tablets(day, "every day at 9am and 9pm")
    day.live("21:05")
    day.give("done r1")
    day.live("2027-03-10T10:00")
    with pytest.raises(BadInput, match="nearer to an earlier one"):
        do(day, "done", id="o3", at="yesterday 9:15pm")
    assert "It was down as done" in do(day, "done", id="r1", at="yesterday 9:15pm")
    assert record(day)[1:] == [("09T21:15", "done"), ("10T09:00", "unanswered")]
    assert stock(day) == 49


def test_done_just_before_the_ring_is_todays_although_yesterdays_has_no_answer(day):
    tablets(day, "every day at 9am")
    day.live("2027-03-10T08:40")
    day.give("done r1")
    assert day.live("2027-03-10T12:00") == []
    assert record(day) == [("09T09:00", "unanswered"), ("10T08:40", "done")]


@pytest.mark.parametrize("tracked", [True, False])
def test_a_ring_says_that_yesterdays_button_was_just_pressed_and_one_tap_makes_it_todays(day, tracked):
    tablets(day, "every day at 9am", tracked)
    day.live("2027-03-10T08:40")
    day.give("done o1", "button")
    assert day.live("2027-03-10T09:05") == [("09:00", "⏰ tablets · you marked one done at 08:40 (r1)")]
    day.press("That was it")
    assert record(day) == [("09T09:00", "unanswered"), ("10T08:40", "done")]
    if tracked:
        assert (record(day, "meds"), stock(day)) == ([("09T09:00", "unanswered"), ("10T08:40", "logged")], 49)
    day.give("undo")
    assert record(day) == [("10T08:40", "done"), ("10T09:00", "unanswered")]


@pytest.mark.parametrize("by_button", [True, False])
def test_a_log_of_hours_before_and_the_ring_count_once_when_they_say_so(day, by_button):
    tablets(day, "every day at 1pm")
    day.type("took meds")
    day.live("13:05")
    if by_button:
        day.press("That was it")
    else:
        do(day, "done", id="r1", at="8am")
    assert (record(day), record(day, "meds"), stock(day)) == (
        [("09T08:00", "done")],
        [("09T08:00", "logged")],
        49,
    )
    day.give("undo")
    assert (record(day), stock(day)) == ([("09T13:00", "unanswered")], 49)


def test_an_ordinary_ring_has_no_such_button(day):
    tablets(day, "every day at 9am")
    day.live("09:05")
    day.give("done r1")
    assert day.live("2027-03-10T09:05") == [("09:00", "⏰ tablets (r1)")]
    assert "That was it" not in [button.label for button in day.cards()[0].buttons]
    with pytest.raises(BadInput, match="Nothing was marked or logged"):
        day.give("same o2")


def test_the_agent_may_both_mark_and_log_the_same_dose(day):
    tablets(day, "every day at 9am")
    day.live("12:30")
    day.type("I did take them at 8:35")
    _, logged = day.agent(
        ("update_reminder", {"id": "r1", "action": "done", "when": "8:35"}),
        ("log", {"name": "meds", "when": "8:35"}),
    )
    assert "Already logged" in logged and stock(day) == 49


def test_not_today_twice_asks_and_done_afterwards_corrects_it(day):
    tablets(day, "every day at 9am")
    day.live("09:05")
    day.give("skip r1")
    assert "Skip the one due tomorrow at 09:00 as well?" in day.give("skip r1").text
    day.live("11:00")
    day.give("done r1")
    assert record(day) == [("09T11:00", "done")]
    assert len(day.live("2027-03-10T09:05")) == 1


def test_a_time_that_nobody_gave_is_not_quoted(day):
    tablets(day, "every day at 9am")
    day.live("2027-03-10T10:00")
    day.give("done o1", "button")
    assert "last logged yesterday, with no time given" in day.type("when did I last take meds?")[0]


def test_a_new_rule_says_so_if_today_is_left_with_none(day):
    tablets(day, "every day at 9am")
    assert "It does not ring today: the 09:00" in do(day, "edit", id="r1", when="every day at 7am")


def test_one_that_was_moved_is_not_called_snoozed(day):
    tablets(day, "every day at 9am")
    do(day, "edit", id="r1", when="9pm")
    assert day.give("reminders").text == "r1 tablets (today at 21:00, every day at 9am, moved once)"


@pytest.mark.parametrize("when", ["every day at 9am", "every day at 9am starting today"])
def test_flying_east_does_not_lose_the_very_first_dose(day, when):
    tablets(day, when, tracked=False)
    do(day, "travel", zone="Asia/Tokyo")
    assert [text.startswith("⏰ tablets") for _, text in day.live("12:00")] == [True]


def test_a_zone_that_is_taken_back_at_once_leaves_the_dose_at_its_time(day):
    tablets(day, "every day at 9am", tracked=False)
    do(day, "travel", zone="Asia/Tokyo")
    day.give("undo")
    assert day.live("12:00") == [("09:00", "⏰ tablets (r1)")]


@pytest.mark.parametrize("tracked", [True, False])
def test_a_zone_that_brings_a_dose_much_sooner_is_never_silent_with_no_gap(day, tracked):
    tablets(day, "every day at 9am", tracked)
    day.live("09:00")
    day.give("done r1")
    said = day.give("travel Asia/Tokyo", "button").text
    assert "15 h after the one before, instead of 24 h" in said
    assert day.home.zone().key == ("UTC" if tracked else "Asia/Tokyo")


def test_a_dose_that_came_due_before_a_trip_began_keeps_its_time_and_its_clock(day):
    tablets(day, "every day at 9am", tracked=False)
    do(day, "travel", zone="America/New_York", start="10am")
    assert [text.startswith("⏰ tablets") for text in day.jump("11:00")] == [True]
    day.live("2027-03-10T15:00")
    assert day.give("record r1").data[0]["at"] == "2027-03-09T09:00:00+00:00"


@pytest.mark.parametrize("line", ["done r1 at 8:35", "Done r1 8:35am", "/done r1 25 min ago"])
def test_done_with_an_id_and_a_time_needs_no_model(day, line):
    tablets(day, "every day at 9am")
    day.live("09:00")
    day.type(line)
    assert record(day) == [("09T08:35", "done")] and not day.agent_is_asked()
