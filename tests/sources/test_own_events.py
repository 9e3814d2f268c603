"""Appointments that Strix makes, with no calendar set up."""

from urllib.parse import parse_qs, urlsplit

import pytest

from activities.tools.base import NeedsApproval
from core.errors import BadInput
from drill.calendars import timed
from state.calendars import events, links
from state.day import today, zone_changes
from state.messaging import outbox
from state.reminders import open_reminders, rules
from state.runs import runs
from tests.support.hands import Turn


def shown(life):
    zone = life.home.zone()
    return [(e.title, e.starts(zone).partition(" at ")[0], e.hours(zone)) for e in life.events()]


@pytest.mark.parametrize(
    ("when", "length", "day", "hours"),
    [
        ("friday 3pm", "", "Fri 12 Mar", "15:00-16:00"),
        ("2027-03-12T15:00:00+01:00", "45", "Fri 12 Mar", "15:00-15:45"),
        ("in 2 hours", "1h30", "today", "11:00-12:30"),
        ("friday 3pm to 5pm", "", "Fri 12 Mar", "15:00-17:00"),
        ("friday", "", "Fri 12 Mar", "all day"),
        ("today", "", "today", "all day"),
        ("2027-03-27", "3d", "Sat 27 Mar", "all day until Mon 29 Mar"),
        ("15 to 19 March", "", "Mon 15 Mar", "all day until Fri 19 Mar"),
    ],
)
def test_times_are_read(life, when, length, day, hours):
    life.give("event", title="Dentist", when=when, length=length)
    assert shown(life) == [("Dentist", day, hours)]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"when": "every friday at 3pm"}, "repeats"),
        ({"when": "friday", "length": "45m"}, "at what time"),
        ({"when": "blursday"}, "blursday"),
        ({"when": " "}, "needs a time"),
        ({"when": "yesterday 3pm"}, "in the past"),
        ({"length": "400d"}, "a minute to a year"),
        ({"title": " \n"}, "needs a title"),
        ({"title": "x" * 201}, "200 characters"),
        ({"leave_before": "soonish"}, "soonish"),
        ({"when": "friday", "leave_before": "20m"}, "starts at a time"),
    ],
)
def test_bad_input_stores_nothing(life, given, cause):
    with pytest.raises(BadInput, match=cause):
        life.give("event", **{"title": "Dentist", "when": "friday 3pm"} | given)
    assert not life.events()


def test_its_reminders_follow_each_change_and_each_undo(life):
    life.give("event", title="Dentist", when="today 3pm", length="45m", leave_before="25m")
    life.give("remind", when="after e1", text="book the next one")
    assert "Dentist" in [entry.text for entry in today.entries(life.home)]

    def rings():
        return [life.reminder(number).next_at for number in (1, 2)]

    first = [life.at("08 14:35"), life.at("08 15:45")]
    assert rings() == first and life.reminder(1).leave
    life.give("edit", id="e1", when="friday")
    said = life.give("edit", id="e1", when="4pm").text
    moved = [life.at("12 15:35"), life.at("12 16:45")]
    assert rings() == moved and "Fri 12 Mar at 15:35" in said
    life.give("drop", id="e1")
    assert rings() == [None, None] and not life.events()
    life.give("undo")
    assert rings() == moved
    life.give("undo"), life.give("undo")
    assert rings() == first and not life.sent()
    life.now = life.at("08 14:35")
    assert life.ring() == ["Leave for Dentist"]


def test_undoing_it_ends_what_was_tied_to_it_since(life):
    added = life.give("event", title="Dentist", when="friday 3pm")
    life.give("remind", when="1h before e1", text="brush")
    assert "I ended" in life.give("undo", id=added.undo).text
    assert not life.events() and life.reminder(1).status == "dropped"


def test_a_new_time_to_leave_replaces_the_old(life):
    life.give("event", title="Dentist", when="friday 3pm", leave_before="25m")
    life.give("edit", id="e1", leave_before="40m")
    life.give("edit", id="e1", when="5pm")
    assert [life.reminder(n).next_at for n in (1, 2)] == [None, life.at("12 16:20")]
    life.give("edit", id="e1", leave_before="off")
    assert life.reminder(2).status == "dropped"


async def test_a_calendars_event_is_neither_doubled_nor_changed(life):
    await life.calendar(timed("a", "Dentist", life.at("12 15:00")))
    assert "Already there" in life.give("event", title="dentist", when="friday 3pm").text
    for name, arguments in (("edit", {"when": "4pm"}), ("drop", {})):
        with pytest.raises(BadInput, match="only the events that it made"):
            life.give(name, id="e1", **arguments)
    assert shown(life) == [("Dentist", "Fri 12 Mar", "15:00-16:00")]


def test_the_links_are_filled_in_and_the_words_stay_words(life):
    title = "Tom & Jo (2) #1 = 100%"
    said = life.give("event", title=title, when="friday 3pm", place="Café ?x=1").text
    google, outlook = (parse_qs(urlsplit(line.split()[-1]).query) for line in said.splitlines()[2:])
    assert google == {
        "action": ["TEMPLATE"],
        "text": [title],
        "location": ["Café ?x=1"],
        "dates": ["20270312T140000Z/20270312T150000Z"],
    }
    assert (outlook["subject"], outlook["startdt"]) == ([title], ["2027-03-12T14:00:00Z"])
    assert "dates=20270313/20270314" in life.give("event", title="Fair", when="saturday").text


def test_a_whole_day_keeps_its_date_in_another_zone(life):
    life.give("event", title="Fair", when="saturday")
    zone_changes.follow_zone(life.home)
    zone_changes.travel(life.home, "America/Los_Angeles", "", life.now)
    assert events.get(life.home, 1).as_json(life.home.zone())["start"] == "2027-03-13T00:00:00-08:00"


async def test_three_at_once_are_one_message_with_links_for_each(life):
    turn = Turn(life.home)
    for day in ("tuesday", "wednesday", "thursday"):
        await turn.add_event(title=f"Class on {day}", when=f"{day} 6pm")
        await turn.again()
    outbox.release_receipts(life.home, runs.get(life.home, turn.run).channel)
    ((body,),) = life.home.ledger.all("SELECT body FROM posts")
    assert (body.count(links.GOOGLE), body.count(links.OUTLOOK), len(life.events())) == (3, 3, 3)
    await turn.update_event(id="e1", action="edit", when="7pm")
    await turn.update_event(id="e2", action="drop")
    assert [hours for *_, hours in shown(life)] == ["19:00-20:00", "18:00-19:00"]


async def test_outside_words_cannot_add_or_drop_one(life):
    life.give("event", title="Dentist", when="friday 3pm")
    turn = Turn(life.home, untrusted=True)
    with pytest.raises(NeedsApproval):
        await turn.add_event(title="Call this number", when="friday 4pm")
    with pytest.raises(NeedsApproval):
        await turn.update_event(id="e1", action="drop")
    assert [e.title for e in life.events()] == ["Dentist"]


@pytest.mark.parametrize("phrase", ["next time I see Sam", "when I next see Sam", "next time I'm with Sam"])
async def test_next_time_i_see_sam_is_the_next_one_once(life, phrase):
    lunch, coffee, party = (
        timed(title, f"{title} with Sam", life.at(at))
        for title, at in (("Lunch", "19 12:00"), ("Coffee", "10 12:00"), ("Party", "20 20:00"))
    )

    def rings():
        return [item.at for item in open_reminders.find(life.home)]

    await life.calendar()
    life.give("remind", when=phrase, text="the book")
    for parts, at in [([lunch, party], "19"), ([coffee, lunch, party], "10"), ([lunch, party], "19")]:
        await life.calendar(*parts)
        assert rings() == [life.at(f"{at} 12:00")]
    for moment in ("19 12:00", "20 19:00", "20 20:00"):
        life.now = life.at(moment)
        await life.sync()
        rung = life.ring()
    assert rung == ["the book (Lunch with Sam)"] and not rules.listing(life.home)


def test_a_rule_covers_strixs_own_events_with_no_calendar(life):
    life.give("event", title="Vet", when="19 March 3pm", place="High St")
    life.give("remind", when="20m before every event with a place", text="go")
    life.give("event", title="Dentist", when="friday 3pm", place="Low St")
    assert [item.at for item in open_reminders.find(life.home)] == [life.at("12 14:40"), life.at("19 14:40")]
    life.give("undo")
    assert [item.at for item in open_reminders.find(life.home)] == [life.at("19 14:40")]
