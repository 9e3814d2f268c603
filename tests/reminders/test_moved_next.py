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
    assert rings(day, "2027-03-10T23:00") == ["22:00"]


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


def rings(day, until):
    return [at for at, text in day.live(until) if "⏰" in text]


def done_and_moved(day, to, rule="every day at 9am"):
    tablets(day, rule)
    day.live("09:05")
    day.give("done r1")
    return do(day, "edit", id="r1", when=to)


@pytest.mark.parametrize(
    "answer", [("done", {"id": "r1"}), ("done", {"id": "r1", "at": "2 min ago"}), ("log", {"name": "meds"})]
)
@pytest.mark.parametrize(
    ("rule", "to", "then"),
    [("every day at 9am and 9pm", "4pm", "16:05"), ("every day at 9am", "5am", "2027-03-10T05:05")],
)
def test_one_that_was_moved_earlier_is_answered_once_it_has_rung(day, rule, to, then, answer):
    done_and_moved(day, to, rule)
    day.live(then)
    name, arguments = answer
    do(day, name, **arguments)
    assert (occurrences.get(day.home, 2).status, stock(day)) == ("done", 48)


def test_a_snooze_of_one_that_was_moved_earlier_counts_from_now(day):
    done_and_moved(day, "4pm", "every day at 9am and 9pm")
    day.live("16:05")
    assert "at 16:20" in day.give("snooze r1").text


def test_correcting_a_move_keeps_it_on_its_day(day):
    done_and_moved(day, "9pm")
    assert "to tomorrow (Wed) at 22:00" in do(day, "edit", id="r1", when="10pm")
    assert (rings(day, "2027-03-10T00:00"), rings(day, "2027-03-11T10:00")) == ([], ["22:00", "09:00"])


def test_a_snooze_or_a_move_of_todays_leaves_tomorrows_where_it_was_moved(day):
    tablets(day, "every day at 9am")
    day.live("09:05")
    day.give("snooze r1 20m")
    do(day, "edit", id="r1", when="tomorrow 11am")
    day.give("snooze r1 1h")
    assert rings(day, "12:00") == ["10:05"]
    do(day, "edit", id="r1", when="3pm")
    assert rings(day, "16:00") == ["15:00"]
    day.give("done r1")
    assert "Already done" in day.give("snooze r1 20m").text
    assert rings(day, "2027-03-10T23:00") == ["11:00"]


@pytest.mark.parametrize("at", ["08:50", "09:50"])
def test_done_shortly_before_the_moved_one_passes_over_yesterdays(day, at):
    tablets(day, "every day at 9am")
    day.live("09:05")
    do(day, "edit", id="r1", when="tomorrow 10am")
    day.live(f"2027-03-10T{at}")
    assert "yesterday" not in day.give("done r1").text
    assert rings(day, "2027-03-10T23:00") == []


def test_a_plain_snooze_and_a_skip_go_by_the_time_that_it_was_moved_to(day):
    done_and_moved(day, "9pm")
    day.live("2027-03-10T09:10")
    assert "at 21:15" in day.give("snooze r1").text
    assert "at 21:15" in day.give("skip r1").text


def test_a_log_answers_one_that_counts_from_done_and_was_put_off(day):
    tablets(day, "8 hours after done")
    day.live("16:05")
    day.give("done r1")
    day.give("snooze r1 tomorrow 2am")
    day.live("20:00")
    day.give("log meds")
    assert rings(day, "2027-03-10T05:00") == ["04:00"]


@pytest.mark.parametrize(("to", "waits", "over"), [("10:50am", "12:45", "12:55"), ("5am", "06:55", "07:05")])
def test_the_expiry_moves_with_it(day, to, waits, over):
    do(day, "remind", when="every day at 9am", text="tablets", expires="2h")
    day.live("09:05")
    day.give("done r1")
    do(day, "edit", id="r1", when=to)
    for at, status in ((waits, "open"), (over, "passed")):
        day.live(f"2027-03-10T{at}")
        assert occurrences.get(day.home, 2).status == status


def test_the_one_before_stops_waiting_when_the_moved_one_rings(day):
    tablets(day, "every day at 9am")
    day.live("09:05")
    do(day, "edit", id="r1", when="tomorrow 10am")
    day.live("2027-03-10T10:05")
    day.type("done")
    day.give("done r1")
    assert (record(day), stock(day)) == ([("09T09:00", "unanswered"), ("10T10:05", "done")], 49)


def test_skip_is_for_the_one_that_rang_and_not_for_an_earlier_one_that_was_put_off_past_it(day):
    tablets(day, "every day at 9am and 9pm")
    day.live("09:05")
    day.give("done r1")
    day.give("snooze r1 tomorrow 10am")
    day.live("2027-03-10T09:05")
    assert "at 09:00" in day.give("skip r1").text
    assert rings(day, "2027-03-10T11:00") == ["10:00"]


def test_already_done_names_the_one_that_was_moved_earlier(day):
    done_and_moved(day, "4pm", "every day at 9am and 9pm")
    day.live("16:05")
    day.give("done r1")
    day.live("16:40")
    assert "You marked this at 16:05" in day.give("done r1").text


def test_a_snooze_shortly_before_the_moved_one_passes_over_yesterdays(day):
    tablets(day, "every day at 9am")
    day.live("09:05")
    do(day, "edit", id="r1", when="tomorrow 11am")
    assert "Next: tomorrow (Wed) at 11:00" in do(day, "edit", id="r1", when="3pm")
    day.live("2027-03-10T10:30")
    day.give("snooze r1 12pm")
    assert rings(day, "2027-03-10T23:00") == ["12:00"]
