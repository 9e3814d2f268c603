"""Follow-through that fits the thing, and one notification for one thought."""

import pytest

from core.errors import BadInput
from state import commands
from state.day import today
from state.reminders import nudging, occurrences, open_reminders, reminders
from state.reports import explain

pytestmark = pytest.mark.offline


@pytest.fixture
def settings():
    return {"ANTHROPIC_API_KEY": "sk-ant-for-tests"}


def remind(day, when, text="meds", **more):
    return commands.call(commands.Request(day.home), "remind", when=when, text=text, **more).text


def times(said):
    return [at for at, _ in said]


def test_the_receipts_of_a_step_travel_with_its_reply(day):
    day.type("a few things")
    setting = [("set_reminder", {"text": f"thing {n}", "when": f"{n}pm"}) for n in range(1, 5)]
    day.agent(*setting, ("send_message", {"text": "All down."}))
    (one,) = day.said()
    assert one.startswith("All down.\n\nReminder r1 set") and one.count("Reminder r") == 4


def test_the_agent_can_still_send_two_messages(day):
    day.type("two things")
    day.agent(("send_message", {"text": "First."}), ("send_message", {"text": "And another matter."}))
    assert day.said() == ["First.", "And another matter."]


def test_clearing_old_things_is_one_message_that_lists_none_and_one_undo(day):
    for number in range(14):
        day.remind("9am", f"chore {number}")
    day.live("12:00")
    day.type("just clear all the old stuff")
    day.agent(*(("update_reminder", {"id": f"r{n}", "action": "drop"}) for n in range(1, 15)))
    assert day.said() == ["Let go of 14 reminders."]
    day.give("undo r3")
    assert [item["id"] for item in open_reminders.listing(day.home)] == ["r3"]
    day.press("Undo")
    assert len(open_reminders.listing(day.home)) == 14 and day.live("20:00") == []


def test_a_receipt_that_the_next_message_makes_wrong_is_not_sent(day):
    day.type("remind me at 10 to call")
    day.agent(("set_reminder", {"text": "call", "when": "at 10"}), meanwhile="no, 11")
    day.agent(("update_reminder", {"id": "r1", "action": "move", "when": "at 11"}))
    (one,) = day.said()
    assert "11:00" in one and "10:00" not in one


def test_a_receipt_does_not_wait_long_for_a_turn_that_never_comes(day):
    day.type("remind me at 10 to call")
    day.agent(("set_reminder", {"text": "call", "when": "at 10"}), meanwhile="and something else")
    (at, receipt), (_, notice) = day.live("08:05")
    assert "kept and unread" in notice
    assert at == "08:00" and receipt.startswith("Reminder r1 set")


def test_it_rings_until_it_is_answered_and_no_longer_than_its_limit(day):
    remind(day, "9am", nag="5m")
    assert times(day.live("09:12")) == ["09:00", "09:05", "09:10"]
    day.type("done")
    assert day.live("11:00") == []
    remind(day, "noon", nag="every 5 minutes")
    assert len(day.live("23:00")) == 1 + nudging.MOST_NAGS


def test_it_stops_ringing_when_told_and_stays_open(day):
    remind(day, "9am", nag="5m")
    day.live("09:06")
    assert "No more ringing" in day.type("stop")[0]
    assert day.live("12:00") == [] and [entry.id for entry in today.entries(day.home)] == ["r1"]


@pytest.mark.parametrize("more", [{"nag": "5s"}, {"nag": "often"}, {"expires": "0m"}, {"expires": "-1h"}])
def test_a_manner_that_makes_no_sense_stores_nothing(day, more):
    with pytest.raises(BadInput):
        remind(day, "9am", **more)
    assert open_reminders.listing(day.home) == []


def test_what_expires_passes_quietly_and_can_still_be_marked_done(day):
    remind(day, "1pm", "eat lunch", expires="20m")
    assert times(day.live("20:00")) == ["13:00"]
    assert reminders.get(day.home, 1).status == "passed" and "has passed" in explain.tell(day.home, "r1")
    day.give("done r1")
    assert reminders.get(day.home, 1).status == "done"


def test_a_snooze_outlives_an_expiry_once_they_have_said_so(day):
    remind(day, "1pm", expires="10m")
    day.live("13:05")
    day.give("snooze r1")
    day.press("Ring anyway", "ask-r1")
    assert times(day.live("20:00")) == ["13:20"] and open_reminders.listing(day.home) == []


def test_a_lead_ends_at_its_deadline_and_does_not_ring_after_it(day):
    remind(day, "every day at 3:15pm", "pick-up", nudge=False, leads=[("leave", "20m before")])
    assert times(day.live("15:42")) == ["14:55", "15:15"]
    assert [entry.id for entry in today.entries(day.home)] == ["r1"]
    assert day.jump("2027-03-10T16:00") == ["⏰ pick-up (r1, late: it was due today at 15:15)"]


def test_skipping_or_finishing_a_deadline_early_takes_its_lead_along(day):
    remind(day, "every day at 3pm", "pick-up", nudge=False, leads=[("leave", "20m before")])
    day.give("skip r1")
    assert times(day.live("2027-03-11T10:00")) == ["14:40", "15:00"]
    day.give("done r1")  # yesterday's, which still waits
    assert times(day.live("2027-03-11T16:00")) == ["14:40", "15:00"]


@pytest.mark.parametrize(
    "phrase", ["5 days after done", "5 days after I last did it", "every 5d after completion"]
)
def test_a_repeat_from_completion_counts_from_done(day, phrase):
    remind(day, phrase, "water the plants", nudge=False)
    assert len(day.live("2027-03-16T18:00")) == 1
    assert "Next: Sun 21 Mar at 18:00" in day.give("done r1").text
    day.live("2027-03-18T07:00")
    assert "Next: Tue 23 Mar at 07:00" in day.give("done r1").text
    assert times(day.live("2027-04-30T00:00")) == ["07:00"]


@pytest.mark.parametrize(
    ("until", "days"),
    [
        ("from 10 to 12 March", [9, 13, 14]),
        ("friday", [12, 13, 14]),
        ("until sunday", [14]),
        ("on thursday", [9, 10, 12, 13, 14]),
    ],
)
def test_a_pause_leaves_out_those_days_with_their_leads(day, until, days):
    remind(day, "every day at 9am", "school run", nudge=False, leads=[("shoes", "10m before")])
    day.give(f"pause r1 {until}")
    assert len(day.live("2027-03-14T12:00")) == 2 * len(days)
    rung = reversed(occurrences.latest(day.home, 1, 10))
    assert [o.due for o in rung] == [day.instant(f"2027-03-{n:02}T09:00") for n in days]


def test_a_pause_can_be_ended_and_a_one_off_waits_it_out(day):
    day.remind("every day at 9am", nudge=False)
    day.remind("10am", "bins", nudge=False)
    day.give("pause r1 for 30 days")
    day.give("pause r2 4pm")
    assert times(day.live("20:00")) == ["16:00"]
    assert "Next: tomorrow (Wed) at 09:00" in day.give("pause r1 off").text


def test_travel_is_one_call_and_the_zone_comes_back(day):
    day.remind("every day at 9am", nudge=False)
    day.live("12:00")
    day.type("I'm in New York until Thursday")
    day.agent(("travel", {"zone": "America/New_York", "until": "Thursday"}))
    assert day.said() == [
        "Your time zone is America/New_York now, where it is 07:00. It goes back to UTC Fri 12 Mar at 00:00."
    ]
    rung = [at for end in ("11T23:00", "12T05:01", "13T23:00") for at in times(day.live(f"2027-03-{end}"))]
    assert rung == ["14:00", "14:00", "09:00", "09:00"] and day.home.zone().key == "UTC"


def test_why_is_a_few_plain_lines(day):
    for number in range(9):
        day.type(f"message {number}")
        day.agent(("send_message", {"text": "Yes."}))
        day.now += 60
    lines = day.give("why").text.splitlines()
    assert lines[0] == "Today at 08:08, you wrote “message 8”, and I replied." and len(lines) == 5
