"""Quiet hours, asked-for quiet, and the daily limit on unasked messages."""

from datetime import UTC

import pytest

from core.quiet import QuietHours
from state import commands
from state.messaging import outbox
from state.reminders import actions, open_reminders
from state.reports import explain
from state.runs import approvals, runs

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
    assert "When you are ready: meds" in digest and "A find (from yesterday at 23:45)" in digest
    assert "Held a nudge: quiet hours" in explain.tell(day.home, "r1")


def test_a_refill_waits_out_the_night_and_is_worded_when_it_is_sent(day):
    day.live_with_day("23:00")
    commands.call(commands.Request(day.home), "track", name="meds", stock="0")
    assert day.live_with_day("2027-03-10T08:30") == [
        ("2027-03-10T08:00", "📦 Time to refill meds (k1): none left by the count.")
    ]


def test_a_held_nudge_is_withdrawn_when_its_reminder_is_answered(day):
    day.remind("11pm")
    day.live("23:45")
    actions.answer(day.home, "r1", "done")
    assert day.live("2027-03-10T12:00") == []


def test_asked_for_quiet_holds_all_but_important_reminders(day):
    day.remind("10am", "bins", nudge=False)
    day.remind("11am", "insulin", important=True, nudge=False)
    assert "today (Tue) at 16:00" in day.give("quiet until 4").text
    assert day.live("12:00") == [("11:00", "⏰ insulin (r2)")]
    assert open_reminders.listing(day.home)[0]["status"] == "held"
    assert day.live("20:00") == [("16:00", "⏰ bins (r1, held: it was due today at 10:00)")]


def test_ending_quiet_early_releases_what_was_held(day):
    day.give("quiet 2h")
    speak(day, "A find")
    assert day.said() == []
    day.give("quiet off")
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


def test_a_window_that_they_name_holds_nudges_each_day_beside_the_night(day):
    day.remind("every day at 19:10", "bath")
    assert "19:30-20:30" in day.type("quiet daily 7:30pm-8:30pm")[0]
    assert [at for at, _ in day.live("2027-03-10T21:00")] == ["19:10", "20:30"] * 2
    day.give("quiet daily off")
    assert [at for at, _ in day.live("2027-03-11T21:00")] == ["19:10", "19:40"]


def test_windows_that_touch_end_together():
    hours, noon = QuietHours.parse("13:00-14:00, 11:00-13:00 and 22:00-08:00"), 12 * 3600
    assert hours.ends_after(noon, UTC) == 14 * 3600 and hours.ends_after(15 * 3600, UTC) is None
    assert QuietHours.parse("00:00-12:00, 12:00-24:00").ends_after(noon, UTC)


def test_ringing_until_answered_keeps_to_quiet_hours_unless_asked(day):
    day.remind("21:50", "floss", nag_seconds=300)
    assert [at for at, _ in day.live("23:00")] == ["21:50", "21:55"]
    day.remind("23:30", "insulin", nag_seconds=300, nag_at_night=True)
    assert [at for at, _ in day.live("23:41")] == ["23:30", "23:35", "23:40"]


def test_eight_approvals_that_were_held_overnight_are_one_digest(day):
    day.jump("23:00")
    for number in range(8):
        run = runs.get(day.home, runs.start(day.home, "perch", str(number), "Tick", asked=False))
        approvals.ask(day.home, f"k{number}", run, "bash", {"n": number}, f"Run command {number}")
    ((at, digest),) = day.live("2027-03-10T12:00")
    assert at == "08:00" and all(f"approve a{n}" in digest for n in range(1, 9))
    assert [card.subject for card in day.cards()] == [f"a{n}" for n in range(1, 9)]
