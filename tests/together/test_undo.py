"""Undo takes back what it names and nothing else, and what comes back fits the world as it is now."""

import pytest

from core.errors import BadInput
from drill.calendars import timed
from state import commands
from state.calendars import calendars
from state.day import zone_changes
from state.reminders import occurrences, open_reminders, reminders
from tests.reminders.conftest import day
from tests.sources.conftest import life

pytestmark = pytest.mark.offline
__all__ = ["day", "life"]


@pytest.fixture
def settings():
    return {"ANTHROPIC_API_KEY": "sk-ant-for-tests"}


@pytest.mark.parametrize(
    "change",
    [
        lambda day: day.give("quiet 2h"),
        lambda day: day.give("quiet daily 19:30-20:30"),
        lambda day: day.give("budget 9"),
        lambda day: calendars.add(day.home, "work", calendars.Address(file="/work.ics")),
        lambda day: day.give("travel Europe/Paris"),
    ],
    ids=["quiet", "daily quiet", "budget", "calendar", "trip"],
)
def test_undo_never_reaches_past_the_last_change_to_a_dose(day, change):
    day.remind("every day at 9am")
    day.live("09:05")
    day.give("done r1")
    change(day)
    try:
        said = day.give("undo").text
    except BadInput as refusal:
        said = str(refusal)
    assert "meds" not in said and ("Undone" in said or "cannot be undone" in said)
    assert occurrences.get(day.home, 1).status == "done"
    day.give("undo r1")
    assert occurrences.get(day.home, 1).is_live


def test_one_of_two_changes_of_a_step_is_undone_alone_and_the_model_sees_it(day):
    day.type("two things")
    day.agent(*(("set_reminder", {"text": text, "when": "5pm"}) for text in ("bins", "bread")))
    (bread,) = (card for card in day.cards() if "bread" in card.label)
    assert "bread" in day.press("Undo", bread.subject).text
    assert [item["text"] for item in open_reminders.listing(day.home)] == ["bins"]
    day.type("what is left?")
    assert "bread [undone]" in day.prompt()


async def test_a_reminder_comes_back_at_its_events_new_time(life):
    request = commands.Request(life.home)
    await life.calendar(timed("dentist", "Dentist", life.at("09 15:00")))
    life.remind("30m before e1", "leave")
    commands.run(request, "drop r1")
    await life.calendar(timed("dentist", "Dentist", life.at("10 11:00")))
    assert "Dentist is now" in commands.run(request, "undo").text
    assert life.reminder(1).next_at == life.at("10 10:30")


async def test_a_reminder_whose_event_is_gone_does_not_come_back(life):
    request = commands.Request(life.home)
    await life.calendar(timed("dentist", "Dentist", life.at("09 15:00")))
    life.remind("30m before e1", "leave")
    commands.run(request, "drop r1")
    await life.calendar()
    assert "no longer in your calendar" in commands.run(request, "undo").text
    assert life.reminder(1).status == "dropped"


def test_a_repeat_comes_back_on_the_new_zones_clock(day):
    day.remind("every day at 9pm")
    day.give("drop r1")
    zone_changes.travel(day.home, "America/New_York", "", day.now)
    day.give("undo r1")
    assert reminders.get(day.home, 1).next_at == day.instant("2027-03-10T02:00")


def test_a_reminder_whose_cue_has_come_rings_when_it_comes_back(day):
    day.give("remind cue:home feed the cat")
    day.give("drop r1")
    day.live("09:00")
    day.give("cue home")
    assert "has come since" in day.give("undo r1").text
    assert [text for _, text in day.live("09:01")] == ["⏰ feed the cat (r1)"]


def test_a_job_that_takes_an_old_ones_name_says_so_and_can_be_undone(day):
    request = commands.Request(day.home)
    commands.call(request, "job", name="brief", when="every day at 8am", prompt="Brief me.")
    reply = commands.call(request, "job", name="brief", when="every friday at 4pm", prompt="Sum up.")
    assert "It replaces" in reply.text and "Brief me." in reply.text
    day.give(f"undo {reply.undo}")
    assert day.home.ledger.value("SELECT prompt FROM jobs") == "Brief me."
