"""What is said late at night, or about a dose at bedtime. The day is Tuesday 9 March."""

import pytest

from state import commands
from state.reminders import reminders


@pytest.mark.parametrize(
    ("old", "done", "new", "coming"),
    [
        ("11pm", "09T23:05", "00:30", "11T00:30"),
        ("midnight", "10T00:02", "11pm", "10T23:00"),
        ("9am", "09T09:05", "10pm", "10T22:00"),
        ("4:30am", "10T04:35", "5:30am", "11T05:30"),
    ],
)
def test_a_new_time_gives_each_night_one_dose(day, old, done, new, coming):
    day.remind(f"every day at {old}")
    day.live(f"2027-03-{done}")
    day.give("done r1")
    commands.call(commands.Request(day.home), "edit", id="r1", when=f"every day at {new}")
    assert reminders.get(day.home, 1).next_at == day.instant(f"2027-03-{coming}")


def test_quiet_until_tomorrow_ends_in_the_coming_morning(day):
    day.jump("2027-03-10T00:20")
    assert day.type("quiet until tomorrow")[0].startswith("Quiet until today (Wed) at 09:00")


def test_a_second_done_after_midnight_asks_before_it_takes_the_mornings_dose(day):
    day.remind("every day at 9am")
    day.live("09:05")
    day.give("done r1")
    day.live("2027-03-10T01:30")
    assert "done as well?" in day.give("done r1").text
    day.live("2027-03-10T06:30")
    assert day.give("done r1").text.startswith("Done: meds")


def retime(day, time):
    return commands.call(commands.Request(day.home), "edit", id="r1", when=f"every day at {time}").text


@pytest.mark.parametrize(
    ("old", "done", "edited", "times", "coming"),
    [
        ("23:30", "09T23:35", "09T23:40", ["00:30", "00:45"], "11T00:45"),
        ("23:30", "09T23:35", "09T23:40", ["00:30", "00:30"], "11T00:30"),
        ("00:30", "10T00:35", "10T12:00", ["23:30", "23:00"], "10T23:00"),
    ],
)
def test_a_second_edit_still_gives_each_night_one_dose(day, old, done, edited, times, coming):
    day.remind(f"every day at {old}")
    day.live(f"2027-03-{done}")
    day.give("done r1")
    day.live(f"2027-03-{edited}")
    for time in times:
        retime(day, time)
    assert reminders.get(day.home, 1).next_at == day.instant(f"2027-03-{coming}")


@pytest.mark.parametrize(
    ("old", "edited", "new", "added"),
    [
        ("23:30", "09T20:00", "00:30", ""),
        ("00:30", "09T23:45", "23:30", "It does not ring tonight: the 00:30 went with the old time."),
        ("00:30", "10T00:10", "23:30", "It does not ring tonight: the 00:30 went with the old time."),
        (
            "23:30",
            "10T00:10",
            "00:30",
            "Last night's 23:30 still waits for an answer, so the new time starts from tomorrow.",
        ),
    ],
)
def test_the_receipt_says_what_becomes_of_tonights_dose(day, old, edited, new, added):
    day.remind(f"every day at {old}")
    day.live(f"2027-03-{edited}")
    assert retime(day, new).partition("\n")[2] == added


@pytest.mark.parametrize(
    ("old", "new", "undone", "coming"),
    [("23:30", "00:30", "10T00:35", "10T23:30"), ("20:00", "08:00", "10T12:00", "11T20:00")],
)
def test_an_edit_that_is_undone_after_its_ring_goes_on_by_the_old_rule(day, old, new, undone, coming):
    day.remind(f"every day at {old}")
    day.live("19:00")
    retime(day, new)
    day.live(f"2027-03-{undone}")
    day.give("undo")
    assert reminders.get(day.home, 1).next_at == day.instant(f"2027-03-{coming}")


def test_the_bedtime_dose_stays_one_when_the_mornings_had_no_answer(day):
    day.remind("every day at 11:30 and 23:30")
    day.live("23:35")
    day.give("done r1")
    retime(day, "12:30 and 00:30")
    assert reminders.get(day.home, 1).next_at == day.instant("2027-03-10T12:30")
