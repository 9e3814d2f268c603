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
