"""The next time of a repeat is still the next after it has been moved, and is guarded as any next one is."""

import pytest

from state.reminders import occurrences
from tests.reminders.test_counted_once import record, stock, tablets
from tests.reminders.test_record import do

pytestmark = pytest.mark.offline


@pytest.mark.parametrize("again", ["done r1", "done"])
def test_a_second_done_does_not_use_up_tomorrows(day, again):
    tablets(day, "every day at 9am")
    day.live("09:05")
    day.give("done r1")
    assert "Moved once, to tomorrow" in do(day, "edit", id="r1", when="9pm")
    day.type("snooze r1 tomorrow 10pm")  # its receipt is now the last thing said
    said = day.type(again)
    if again == "done r1":
        assert said == [
            "Nothing is open for tablets (r1). You marked this at 09:05. Next: tomorrow (Wed) at 22:00."
        ]
    assert stock(day) == 49
    assert [at for at, text in day.live("2027-03-10T23:00") if "⏰" in text] == ["22:00"]


def test_done_just_after_the_mornings_asks_before_it_takes_the_moved_evenings(day):
    tablets(day, "every day at 9am and 8pm")
    day.live("16:30")
    do(day, "edit", id="r1", when="9pm")
    day.give("done o1")
    assert "Is the one due at 21:00 done as well?" in day.give("done r1").text
    assert stock(day) == 49
    day.press("That one too", "ask-r1")
    assert (stock(day), day.live("23:00")) == (48, [])


def test_done_shortly_before_the_moved_one_is_for_it(day):
    tablets(day, "every day at 9am")
    day.live("09:05")
    day.give("done r1")
    do(day, "edit", id="r1", when="7am")
    day.live("2027-03-10T06:40")
    day.give("done r1")
    assert record(day) == [("09T09:05", "done"), ("10T06:40", "done")]
    assert day.live("2027-03-10T12:00") == []


@pytest.mark.parametrize(("verb", "status"), [("done", "done"), ("skip", "skipped")])
def test_an_answer_is_for_the_one_that_waits_and_names_the_moved_one_as_next(day, verb, status):
    tablets(day, "every day at 9am")
    day.live("09:05")
    do(day, "edit", id="r1", when="tomorrow 11am")
    assert "Next: tomorrow (Wed) at 11:00." in day.give(f"{verb} r1").text
    assert [occurrences.get(day.home, number).status for number in (1, 2)] == [status, "snoozed"]
    day.give(f"{verb} r1")
    assert occurrences.get(day.home, 2).status == "snoozed"
