"""Reminders that follow an event, a rule or a cue."""

import pytest

from core.errors import BadInput
from core.words import holds_words
from drill.calendars import event, stamp, timed
from state import commands
from state.calendars import calendars, events
from state.health import clock_jumps
from state.reminders import actions, anchors, cues, open_reminders, ties


def dentist(start, *lines):
    return timed("d", "Dentist", start, *lines)


async def test_a_reminder_moves_with_its_event_ends_with_it_and_returns_with_it(life):
    await life.calendar(dentist(life.at("09 15:00")))
    number = life.remind("25m before e1", "leave")
    await life.calendar(dentist(life.at("11 10:30")))
    await life.sync()
    assert life.reminder(number).next_at == life.at("11 10:05")
    assert anchors.describe(life.home, number) == "25 min before Dentist, Thu 11 Mar at 10:30"
    await life.calendar()
    assert life.reminder(number).status == "dropped"
    await life.calendar(dentist(life.at("11 10:30")))
    assert life.sent() == [
        "Dentist is now Thu 11 Mar at 10:30, so “leave” (r1) comes Thu 11 Mar at 10:05.",
        "Dentist (Thu 11 Mar at 10:30) is no longer in your calendar, so I ended “leave” (r1).",
        "Dentist is now Thu 11 Mar at 10:30, so “leave” (r1) comes Thu 11 Mar at 10:05.",
    ]
    life.now = life.at("11 10:05")
    await life.sync()
    assert life.ring() == ["leave"]


@pytest.mark.parametrize("days", [10, 800])
async def test_a_reminder_still_follows_its_event_after_the_clock_was_ahead(life, days):
    await life.calendar(dentist(life.at("09 15:00")))
    number, right = life.remind("25m before e1", "leave"), life.now
    for life.now in (right, right + days * 86_400, right + 60):
        clock_jumps.look(life.home)
        await life.sync()
        life.ring()
    await life.calendar(dentist(life.at("11 10:30")))
    assert life.reminder(number).next_at == life.at("11 10:05")


async def test_what_the_person_closed_stays_closed_unless_it_had_rung_for_the_old_time(life):
    await life.calendar(dentist(life.at("08 15:00")))
    rung, early, dropped = (life.remind(f"{n}m before e1", f"in {n}") for n in (60, 20, 10))
    life.now = life.at("08 14:00")
    await life.sync()
    life.ring()
    for number, answer in ((rung, "done"), (early, "done"), (dropped, "drop")):
        actions.answer(life.home, f"r{number}", answer)
    life.now = life.at("08 14:45")
    await life.calendar(dentist(life.at("10 15:00")))
    assert [life.reminder(n).status for n in (rung, early, dropped)] == ["open", "done", "dropped"]


async def test_an_event_that_moves_close_rings_at_once_and_one_moved_into_the_past_does_not(life):
    await life.calendar(dentist(life.at("09 15:00")), timed("v", "Vet", life.at("09 16:00")))
    life.remind("30m before e1", "leave")
    vet = life.remind("30m before e2", "catch the cat")
    await life.calendar(dentist(life.at("08 09:10")), timed("v", "Vet", life.at("08 07:00")))
    assert life.ring() == ["leave"]
    assert life.reminder(vet).status == "dropped"
    assert len(life.sent()) == 1


async def test_a_series_that_is_moved_or_split_is_followed_and_one_cancelled_time_is_not_mistaken(life):
    def daily(uid, hour, *lines):
        return timed(uid, "Standup", life.at(f"09 {hour}:00"), "RRULE:FREQ=DAILY", *lines)

    await life.calendar(daily("s", 10))
    wednesday, thursday = (life.remind(f"5m before {e.name}", "join") for e in life.events()[1:3])
    await life.calendar(daily("s", 11, f"EXDATE:{stamp(life.at('10 11:00'))}"))
    assert life.reminder(wednesday).status == "dropped"
    assert life.reminder(thursday).next_at == life.at("11 10:55")
    await life.calendar(daily("s_R20270309", 12))
    assert life.reminder(thursday).next_at == life.at("11 11:55")


async def test_an_event_moved_years_ahead_or_damaged_is_not_cancelled(life):
    other = timed("o", "Other", life.at("20 10:00"))
    await life.calendar(dentist(life.at("09 15:00")), other)
    number = life.remind("1h after e1", "book the next")
    read = await life.calendar(event("d", "Dentist", "DTSTART:oops"), other)
    assert "Dentist: its DTSTART line is damaged" in read.remark
    assert life.reminder(number).next_at == life.at("09 17:00")
    await life.calendar(dentist(life.at("09 15:00") + 730 * 86_400), other)
    assert life.reminder(number).next_at == life.at("09 17:00") + 730 * 86_400


async def test_after_an_outage_the_calendar_is_read_before_a_tied_reminder_rings(life):
    await life.calendar(dentist(life.at("08 15:00")), timed("v", "Vet", life.at("08 15:00")))
    for one in life.events():
        life.remind(f"30m before {one.name}", f"go to the {one.title}")
    life.now = life.at("08 14:40")
    assert life.ring() == []
    life.now += 1
    await life.calendar(dentist(life.at("08 15:00")))
    assert life.ring() == ["go to the Dentist"]


async def test_a_calendar_that_does_not_answer_holds_a_reminder_only_briefly(life):
    await life.calendar(dentist(life.at("08 15:00")))
    life.remind("30m before e1", "leave")
    life.now = life.at("08 14:40")
    assert life.ring() == []
    life.now += ties.LONGEST_WAIT
    assert life.ring() == ["leave"]


async def test_a_rule_reminds_once_of_each_event_that_matches_as_it_comes_near(life):
    others = (
        timed("call", "Call", life.at("08 12:00"), "LOCATION:Microsoft Teams Meeting"),
        timed("think", "Think", life.at("08 13:00")),
        event("trip", "Trip", "DTSTART;VALUE=DATE:20270309", "LOCATION:Rome"),
        timed("swim", "Swim", life.at("12 17:00"), "LOCATION:Pool"),
    )
    await life.calendar(dentist(life.at("08 15:00"), "LOCATION:High St"), *others)
    for _ in range(2):
        said = anchors.add_rule(life.home, "25m before every event with a place", "Leave")
    assert (
        said
        == "Rule c1 set, 25 min before every event with a place: Leave. The first is Dentist, today at 15:00."
    )
    assert [r["text"] for r in open_reminders.listing(life.home)] == ["Leave (Dentist)"]
    await life.calendar(dentist(life.at("08 15:00")), *others)
    life.now = life.at("12 16:35")
    await life.sync()
    await life.sync()
    life.ring()
    assert life.sent("reminder") == ["Leave (Swim) · today at 17:00"]


async def test_removing_a_calendar_keeps_what_the_person_set(life):
    await life.calendar(dentist(life.at("08 15:00")))
    own = life.remind("30m before e1", "leave")
    anchors.add_rule(life.home, "5m before every event named dentist", "Breathe")
    assert calendars.remove(life.home, "Life") == "Removed the calendar life. These keep their times: r1."
    assert [r["id"] for r in open_reminders.listing(life.home)] == [f"r{own}"]
    life.now = life.at("08 14:30")
    assert (life.ring(), life.events()) == (["leave"], [])


async def test_only_a_real_meeting_makes_them_busy(life):
    await life.calendar(
        timed("a", "Work", life.at("08 08:00"), minutes=9 * 60),
        timed("b", "Maybe", life.at("08 09:00"), "TRANSP:TRANSPARENT"),
        timed("c", "Review", life.at("08 10:00")),
    )
    busy = [events.busy_until(life.home, life.at(f"08 {time}")) for time in ("09:30", "10:00", "11:00")]
    assert busy == [None, life.at("08 11:00"), None]


async def test_a_phrase_that_cannot_work_says_why(life):
    await life.calendar(dentist(life.at("08 09:20")))
    for phrase, cause in {
        "30m before e1": "has passed",
        "5m before e7": "no event 'e7'",
        "5m e1": "before or after",
        "soonish before e1": "not a length of time",
        "cue:": "cannot name a cue",
        "cue:home or every day at 8": "one fallback time",
    }.items():
        with pytest.raises(BadInput, match=cause):
            anchors.read(life.home, phrase)
    assert anchors.read(life.home, "30m before 5pm") is None


def test_a_cue_rings_what_waits_for_it_once(life):
    life.remind("cue:Left work", "buy milk")
    life.remind("cue:home", "bins")
    assert cues.give(life.home, "left wrk") == "Nothing waits for the cue left-wrk. Did you mean left-work?"
    assert cues.give(life.home, "LEFT_WORK", "phone-1") == "Cue left-work: ringing r1."
    assert life.ring() == ["buy milk"]
    life.remind("cue:left-work", "tomorrow's errand")
    cues.give(life.home, "left-work", "phone-1")  # the phone sends it again
    assert life.ring() == ["buy milk"]


def test_a_cue_that_never_comes_rings_at_its_fallback(life):
    life.remind("cue:home or 8pm", "bins")
    life.remind("cue:home", "plants")
    life.now = life.at("08 20:00")
    assert life.ring() == ["bins"]
    actions.answer(life.home, "r1", "done")
    life.now = life.at("09 09:00")
    assert life.ring() == ["bins", "plants"]
    assert cues.waiting(life.home) == {"home": [2]}


async def test_undo_brings_back_a_tie_and_a_rule_and_a_time_of_their_own_stands(life):
    def do(line):
        return commands.run(commands.Request(life.home), line)

    await life.calendar(dentist(life.at("08 15:00")))
    commands.call(commands.Request(life.home), "remind", when="10m before every event", text="Go")
    commands.call(commands.Request(life.home), "edit", id="r1", when="1pm")
    await life.calendar(dentist(life.at("08 16:00")))
    assert [r["due"][11:16] for r in open_reminders.listing(life.home)] == ["13:00"]
    do("undo")
    do("drop c1")
    assert open_reminders.listing(life.home) == []
    do("undo")
    await life.sync()
    assert [r["due"][11:16] for r in open_reminders.listing(life.home)] == ["15:50"]


async def test_a_rule_names_whole_words(life):
    titles = ["Samsung vendor demo", "Sam’s party", "Balsam order", "1:1 (SAM)"]
    await life.calendar(*(timed(f"u{n}", title, life.at(f"08 1{n}:30")) for n, title in enumerate(titles)))
    anchors.add_rule(life.home, "10m before every event named Sam", "Go")
    assert [r["text"] for r in open_reminders.listing(life.home)] == ["Go (Sam’s party)", "Go (1:1 (SAM))"]


@pytest.mark.parametrize(
    ("title", "wanted", "fits"),
    [
        ("Lunch with José", "jose", True),
        ("Lunch with Jose\u0301", "José", True),
        ("Samé", "sam", False),
        ("Team  stand-up", "stand up", True),
        ("Up for a stand", "stand up", False),
        ("田中さんと会議", "田中", True),
        ("明日Samと会議", "sam", True),
        ("明日Samsungと会議", "sam", False),
        ("민수와 점심", "민수", True),
        ("Встреча с Анной", "Ан", False),
        ("Dentist", "???", False),
    ],
)
def test_whole_words_in_any_script(title, wanted, fits):
    assert holds_words(title, wanted) == fits
