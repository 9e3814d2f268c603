"""A time that is given is used or refused, never dropped."""

from zoneinfo import ZoneInfo

import pytest

from core.clock import dated, with_weekday
from core.errors import BadInput
from state import commands
from state.memory.blocks import open_blocks
from state.reminders import lead_times, open_reminders, reminders
from state.tasks import tasks

UTC = ZoneInfo("UTC")


def do(day, name, /, **arguments):
    return commands.call(commands.Request(day.home), name, **arguments).text


def first(day):
    return reminders.get(day.home, 1)


def as_agent(day, tool, **arguments):
    day.type("here is something for you")
    return day.agent((tool, arguments))[0]


@pytest.mark.parametrize(
    ("deadline", "phrase", "rings"),
    [
        ("07:00", "30m before", "25T06:30"),
        ("07:00", "1h30 before", "25T05:30"),
        ("07:00", "half an hour", "25T06:30"),
        ("07:00", "2h", "25T05:00"),
        ("07:00", "-45m", "25T06:15"),
        ("07:00", "1.5 days before", "23T19:00"),
        ("07:00", "1 week and 2 days before", "16T07:00"),
        ("07:00", "twenty one days before", "04T07:00"),
        ("07:00", "half a day before", "24T19:00"),
        ("07:00", "four days before at 6pm", "21T18:00"),
        ("07:00", "the evening before", "24T18:00"),
        ("07:00", "The night before at 8", "24T20:00"),
        ("07:00", "8:30pm the night before", "24T20:30"),
        ("07:00", "the previous evening, 7:15", "24T19:15"),
        ("07:00", "the day before", "24T07:00"),
        ("07:00", "the day before at noon", "24T12:00"),
        ("07:00", "2 days before at 6pm", "23T18:00"),
        ("07:00", "the week before", "18T07:00"),
        ("07:00", "24 Mar 8:30pm", "24T20:30"),
        ("07:00", "2027-03-24T20:30", "24T20:30"),
        ("07:00", "wednesday 8pm", "24T20:00"),
        ("07:00", "tomorrow 8pm", "10T20:00"),
        ("07:00", "in 20 minutes", "09T08:20"),
        ("07:00", "6:30", "25T06:30"),
        ("15:00", "the morning of", "25T09:00"),
        ("15:00", "that morning at 7:30", "25T07:30"),
        ("15:00", "8am on the day", "25T08:00"),
        ("15:00", "thursday 2pm", "25T14:00"),
        ("15:00", "14h30", "25T14:30"),
        ("15:00", "8", "25T08:00"),
        ("15:00", "9am Europe/Berlin", "25T08:00"),
        ("20:00", "7:30", "25T19:30"),
    ],
)
def test_a_lead_is_read(day, deadline, phrase, rings):
    end = day.instant(f"2027-03-25T{deadline}")
    at = end - lead_times.seconds_before(phrase, end, day.now, UTC)
    assert dated(at, UTC) == dated(day.instant(f"2027-03-{rings}"), UTC)


@pytest.mark.parametrize(
    "phrase",
    [
        "8:30pm",
        "the morning of",
        "26 March 6am",
        "0m before",
        "every day at 6",
        "soon",
        "shortly before",
        "a few moments before",
        "",
        "99 years before",
    ],
)
def test_a_lead_that_cannot_be_used_is_refused_and_nothing_is_stored(day, phrase):
    with pytest.raises(BadInput, match="lead time"):
        do(day, "remind", when="25 March 07:00", text="flight", leads=[("pack", phrase)])
    assert open_reminders.listing(day.home) == []


def test_a_lead_that_is_moved_to_the_night_before_stays_a_lead(day):
    do(day, "remind", when="25 March 07:00", text="flight", leads=[("pack", "1h before")])
    do(day, "edit", id="r2", when="the night before at 8")
    do(day, "edit", id="r1", when="26 March 07:00")
    assert reminders.get(day.home, 2).next_at == day.instant("2027-03-25T20:00")


@pytest.mark.parametrize(
    ("when", "expires", "hours"),
    [
        ("every day at 7am", "11am", 4),
        ("friday 1pm", "after 3", 2),
        ("friday 10pm", "1am", 3),
        ("friday 9am", "11:30", 2.5),
        ("friday 9am", "noon", 3),
        ("tomorrow 9am", "tomorrow 11am", 2),
        ("tomorrow 9am", "2027-03-11T09:00", 24),
        ("friday 9am", "end of day", 15),
        ("every day at 8am and 8pm", "2h", 2),
    ],
)
def test_an_expiry_is_a_length_or_a_time(day, when, expires, hours):
    as_agent(day, "set_reminder", text="pills", when=when, expires=expires)
    assert first(day).expires_seconds == hours * 3600


@pytest.mark.parametrize(
    ("when", "expires", "cause"),
    [
        ("every day at 8am and 8pm", "11am", "as a length"),
        ("2 days after done", "11am", "as a length"),
        ("every day at 9am", "20 March", "To end a repeat"),
        ("friday 9am", "tomorrow 11am", "not after it rings"),
    ],
)
def test_an_expiry_that_fits_no_ring_is_refused(day, when, expires, cause):
    with pytest.raises(BadInput, match=cause):
        do(day, "remind", when=when, text="pills", expires=expires)


def test_an_expiry_that_comes_with_a_new_time_counts_from_that(day):
    do(day, "remind", when="cue:home or 8pm", text="bins")
    assert "passes after 2 h" in do(day, "edit", id="r1", when="9am", expires="11am")
    day.live("11:01")
    assert first(day).status == "passed"


@pytest.mark.parametrize(
    ("length", "rings", "again"),
    [
        ("3 months", "Wed 9 Jun 2027 09:00", "Thu 9 Sep 2027 09:00"),
        ("3 weeks", "Tue 30 Mar 2027 09:00", "Tue 20 Apr 2027 09:00"),
        ("1 year", "Thu 9 Mar 2028 09:00", "Fri 9 Mar 2029 09:00"),
        ("480 hours", "Mon 29 Mar 2027 10:00", "Sun 18 Apr 2027 10:00"),
    ],
)
def test_a_wait_after_done_follows_the_calendar_and_the_wall_clock(day, length, rings, again):
    open_blocks(day.home).set("time_zone", "Europe/Berlin")
    do(day, "remind", when=f"{length} after done", text="filter")
    assert dated(first(day).next_at, day.home.zone()) == rings
    day.now = first(day).next_at
    day.give("done r1")
    assert dated(first(day).next_at, day.home.zone()) == again


def test_a_wait_that_was_stored_in_seconds_keeps_its_length(day):
    day.remind("9am", after_done_seconds=90 * 86_400)
    day.jump("09:00")
    day.give("done r1")
    assert first(day).next_at == day.now + 90 * 86_400
    assert "again 3 months after each Done" in do(day, "edit", id="r1", when="3 months after done")
    day.give("undo")
    assert str(first(day).wait_after_done) == "90 days"


@pytest.mark.parametrize(
    "on", ["tomorrow 11:45", "friday at 3", "tomorrow evening", "2027-03-10T11:45", "in 2 hours"]
)
def test_a_planned_day_with_a_time_is_a_slot(day, on):
    said = as_agent(day, "add_tasks", tasks=[{"text": "ring the bank", "on": on}])
    assert "planned for" in said and tasks.get(day.home, 1).slot


@pytest.mark.parametrize("on", ["tomorrow", "wednesday", "2027-03-10", "in 1 day", "10 March"])
def test_a_planned_day_is_kept(day, on):
    assert "planned for tomorrow (Wed)" in do(day, "task", text="ring the bank", on=on)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        *(("update_reminder", {"id": "r1", "action": a, "when": "7:35"}) for a in ("skip", "drop", "undo")),
        ("update_reminder", {"id": "r1", "action": "snooze", "expires": "11am"}),
        ("update_reminder", {"id": "r1", "action": "done", "leads": [{"text": "x", "when": "5m before"}]}),
        *(("update_task", {"id": "t1", "action": a, "when": "friday"}) for a in ("done", "someday", "keep")),
        ("update_task", {"id": "t1", "action": "edit", "when": "friday", "fields": {"on": "monday"}}),
        ("update_task", {"id": "now", "action": "show", "when": "3pm"}),
        ("start_routine", {"name": "plan", "by": "9am"}),
        ("agenda", {"cue": "home", "start": "6pm"}),
        ("agenda", {"add": "Fair", "start": "friday", "days": 3}),
        ("agenda", {"length": "2h"}),
    ],
)
def test_a_time_that_the_action_would_ignore_is_refused(day, tool, arguments):
    day.remind("every day at 9am")
    do(day, "task", text="form")
    before = first(day), tasks.get(day.home, 1)
    said = as_agent(day, tool, **arguments)
    assert "takes no" in said or "Give the time once" in said
    assert (first(day), tasks.get(day.home, 1)) == before


def test_a_second_call_for_the_same_reminder_keeps_its_other_leads(day):
    day.type("the dentist is at three")
    same = {"text": "dentist", "when": "3pm"}
    day.agent(*(("set_reminder", same | {"leads": [{"text": "go", "when": at}]}) for at in ("2pm", "2:30pm")))
    assert [lead.next_at for lead in reminders.leads(day.home, 1)] == [day.instant("14:30")]


def test_receipts_name_the_weekday(day):
    assert "tomorrow (Wed) at 07:00" in do(day, "remind", when="tomorrow 7am", text="bins")
    assert "today (Tue) at 16:00" in do(day, "snooze", id="r1", when="4pm")
    assert "tomorrow (Wed) at 09:00" in do(day, "job", name="look", when="tomorrow 9am", prompt="Look.")
    assert "due tomorrow (Wed)" in do(day, "task", text="form", due="tomorrow")
    assert with_weekday(day.instant("2027-03-12T15:00"), day.now, UTC) == "Fri 12 Mar at 15:00"
