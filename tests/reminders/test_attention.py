"""Quiet hours, asked-for quiet, and the daily limit on unasked messages."""

import pytest

from bot import commands
from state.messaging import outbox
from state.reports import explain
from state.schedule import actions, reminders

pytestmark = pytest.mark.offline


@pytest.fixture
def settings():
    return {"STRIX_QUIET_HOURS": "22:00-08:00"}


def speak(day, text, kind="unasked"):
    outbox.send(day.home, text, "local", kind, text)


def test_at_night_a_reminder_arrives_while_nudges_and_unasked_messages_wait_for_one_digest(day):
    day.remind("11pm")
    assert day.live("23:45") == [("23:00", "⏰ meds (r1)")]
    speak(day, "A find")
    speak(day, "Your report", "asked")
    speak(day, "An answer", "reply")
    assert day.said() == ["Your report", "An answer"]
    ((at, digest),) = day.live("2027-03-10T12:00")
    assert at == "08:00"
    assert "Still here if you want it: meds" in digest and "A find (from yesterday at 23:45)" in digest
    assert "Held a nudge: quiet hours" in explain.tell(day.home, "r1")


def test_a_held_nudge_is_withdrawn_when_its_reminder_is_answered(day):
    day.remind("11pm")
    day.live("23:45")
    actions.answer(day.home, "r1", "done")
    assert day.live("2027-03-10T12:00") == []


def test_asked_for_quiet_holds_all_but_important_reminders(day):
    day.remind("10am", "bins", nudge=False)
    day.remind("11am", "insulin", important=True, nudge=False)
    assert "today at 16:00" in commands.quiet(day.home, "until 4")
    assert day.live("12:00") == [("11:00", "⏰ insulin (r2)")]
    assert reminders.listing(day.home)[0]["status"] == "held"
    assert day.live("20:00") == [("16:00", "⏰ bins (r1, held: it was due today at 10:00)")]


def test_ending_quiet_early_releases_what_was_held(day):
    commands.quiet(day.home, "2h")
    speak(day, "A find")
    assert day.said() == []
    commands.quiet(day.home, "off")
    assert day.said() == ["A find"]


def test_three_unasked_messages_a_day_and_the_rest_in_tomorrows_digest(day):
    for number in range(5):
        speak(day, f"Find {number}")
        speak(day, f"Report {number}", "asked")
    day.remind("9am", nudge=False)
    day.remind("10am", "its own idea", asked=False, nudge=False)
    said = [text for _, text in day.live("23:59")]
    assert [text for text in said if not text.startswith("Report")] == [
        "Find 0",
        "Find 1",
        "Find 2",
        "⏰ meds (r1)",
    ]
    ((at, digest),) = day.live("2027-03-10T12:00")
    assert at == "08:00" and all(text in digest for text in ("Find 3", "Find 4", "its own idea"))
