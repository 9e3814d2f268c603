"""What happened is kept apart from what is planned."""

import sqlite3
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from core import clock
from core.errors import BadInput
from core.when.past import parse_past
from state import commands
from state.changes import record
from state.ledger import formats
from state.messaging import cards

pytestmark = pytest.mark.offline


def do(day, name, /, **arguments):
    return commands.call(commands.Request(day.home), name, **arguments).text


def entries(day, thing="r1"):
    return [(entry.status, clock.iso(entry.at)[8:16]) for entry in record.of(day.home, thing)]


def rings(day, until):
    return [at for at, text in day.live(until) if text.startswith("⏰")]


@pytest.fixture
def dose(day):
    """Today's 08:00 has rung."""
    day.now -= 60
    do(day, "remind", when="every day at 8am", text="pills", nudge=False)
    day.live("08:05")
    return day


def test_the_agent_records_the_time_that_they_gave(dose):
    dose.live("12:30")
    dose.type("I did take it this morning at 7:35")
    dose.agent(("update_reminder", {"id": "r1", "action": "done", "when": "this morning at 7:35"}))
    (entry,) = record.of(dose.home, "r1")
    assert (entry.at, entry.told_at, entry.told_by) == (dose.instant("07:35"), dose.now, "agent")
    assert "You marked this at 12:30, as done at 07:35." in dose.give("done o1").text


def test_a_correction_and_its_undo_are_further_rows(dose):
    dose.give("done o1")
    assert "It was down as done at 08:05." in do(dose, "done", id="r1", at="7:35")
    dose.give("undo")
    assert entries(dose) == [("done", "09T08:05")]
    dose.give("undo")
    assert entries(dose) == []
    versions = record.versions(dose.home, record.get(dose.home, "h1"))
    assert [row.status for row in versions] == ["done", "done", "done", "removed"]
    with pytest.raises(sqlite3.IntegrityError, match="never changed"):
        dose.home.ledger.update("record", 1, status="skipped")


@pytest.mark.parametrize("time", ["9pm", "2pm", "11pm"])
def test_a_new_time_leaves_the_dose_done_and_moves_the_next(dose, time):
    dose.give("done r1")
    assert "tomorrow" in do(dose, "edit", id="r1", when=time)
    assert rings(dose, "2027-03-10T12:00") == []
    assert len(rings(dose, "2027-03-10T23:30")) == 1
    assert entries(dose) == [("done", "09T08:05")]


def test_a_done_dose_is_not_moved_to_later_that_day(dose):
    dose.give("done r1")
    with pytest.raises(BadInput, match="done for that day"):
        do(dose, "edit", id="r1", when="today at 9pm")


@pytest.mark.parametrize(
    ("rule", "today"),
    [("every day at 9am", []), ("every day at 9pm", []), ("every day at 9am and 9pm", ["21:00"])],
)
def test_a_new_rule_does_not_ring_again_for_what_today_has_had(dose, rule, today):
    dose.give("done r1")
    said = do(dose, "edit", id="r1", when=rule)
    assert "08:00 stays done" in said and ("from tomorrow" in said) == (not today)
    assert rings(dose, "23:59") == today


def test_a_ring_that_waits_outlasts_a_new_rule_and_a_pause(dose):
    assert "still waits" in do(dose, "edit", id="r1", when="every day at 7am")
    dose.give("pause r1 for 3 days")
    assert "r1 pills" in dose.give("today").text
    assert rings(dose, "2027-03-13T08:00") == ["07:00"]
    assert entries(dose) == [("unanswered", "09T08:00")]


def test_ending_a_series_leaves_its_ring_unanswered_and_it_can_come_back(dose):
    dose.give("drop r1")
    assert entries(dose) == [("unanswered", "09T08:00")]
    dose.give("done o1")
    dose.give("resume r1")
    assert rings(dose, "2027-03-10T09:00") == ["08:00"] and entries(dose) == [("done", "09T08:05")]


def test_a_second_done_asks_and_a_later_early_one_counts(day):
    day.now -= 60
    day.remind("every day at 8am and 8pm", nudge=False)
    day.live("16:30")
    day.press("Done")
    assert "You marked this at 16:30." in day.give("done r1").text
    assert entries(day) == [("done", "09T16:30")]
    day.live("19:30")
    day.give("done r1")
    assert rings(day, "23:00") == [] and len(entries(day)) == 2


def test_last_tuesdays_dose_can_be_marked_and_is_not_taken_for_todays(dose):
    dose.live("2027-03-12T09:00")
    do(dose, "done", id="r1", at="last tuesday 8:10")
    dose.give("done o2")
    do(dose, "done", id="r1", at="yesterday")
    assert entries(dose) == [("done", "09T08:10"), ("done", "10T08:00"), ("done", "11T08:00")]
    assert [entry.note for entry in record.of(dose.home, "r1")] == ["", "Time not given.", "Time not given."]
    assert "waits for an answer" in dose.give("today").text


def test_a_dose_from_before_the_reminder_was_set_leaves_tomorrows(day):
    day.jump("21:00")
    day.remind("every day at 8am", nudge=False)
    do(day, "done", id="r1", at="this morning at 7:35")
    assert entries(day) == [("done", "09T07:35")] and rings(day, "2027-03-10T09:00") == ["08:00"]


def test_a_bare_hour_is_in_the_half_of_the_day_of_the_dose(dose):
    dose.live("21:00")
    do(dose, "done", id="r1", at="7:35")
    assert entries(dose) == [("done", "09T07:35")]


def test_a_snooze_past_the_expiry_is_not_offered_and_asks_if_typed(dose):
    do(dose, "edit", id="r1", expires="3h")
    labels = [button.label for button in cards.get(dose.home, "o1").buttons]
    assert "In 1 hour" in labels and "In 3 hours" not in labels
    dose.live("09:00")
    assert "all the same?" in dose.type("snooze r1 3h")[0]
    assert rings(dose, "13:00") == [] and entries(dose) == [("passed", "09T08:00")]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    {
        "7:35": "03-09 07:35",
        "23:00": "03-08 23:00",
        "9pm": "03-08 21:00",
        "11": "03-09 11:00",
        "20 min ago": "03-09 12:10",
        "an hour ago": "03-09 11:30",
        "half an hour ago": "03-09 12:00",
        "2 days ago at 8am": "03-07 08:00",
        "yesterday at 8pm": "03-08 20:00",
        "8pm yesterday": "03-08 20:00",
        "last night at 11": "03-08 23:00",
        "last night at 2": "03-09 02:00",
        "today at 5": "03-09 05:00",
        "tuesday 8am": "03-09 08:00",
        "tuesday 8pm": "03-02 20:00",
        "last Tuesday at 8am": "03-02 08:00",
        "3 March 08:10": "03-03 08:10",
        "2027-03-01T07:00": "03-01 07:00",
        "now": "03-09 12:30",
    }.items(),
)
def test_a_past_time_is_the_last_such_time(phrase, expected):
    zone = ZoneInfo("Europe/Berlin")
    past = parse_past(phrase, datetime(2027, 3, 9, 12, 30, tzinfo=zone).timestamp(), zone)
    assert f"{clock.local(past.readings[0], zone):%m-%d %H:%M}" == expected and not past.rough


@pytest.mark.parametrize(
    "phrase",
    ["tomorrow 8am", "today 9pm", "in 2 hours", "12 March 8am", "9999-01-01T00:00", "4/5 8am", "soon"],
)
def test_what_has_not_been_is_refused(dose, phrase):
    with pytest.raises(BadInput):
        do(dose, "done", id="r1", at=phrase)
    assert entries(dose) == []


@pytest.mark.parametrize(
    ("now", "phrase"),
    [
        *(("06:00", phrase) for phrase in ("6:02", "6:02am", "06:20", "today 6:02", "tuesday 6:02am")),
        ("18:00", "6:02"),
        ("23:58", "00:02"),
    ],
)
def test_a_time_just_ahead_is_not_taken_for_an_earlier_one(day, now, phrase):
    day.jump(now)
    with pytest.raises(BadInput, match="still to come"):
        do(day, "log", name="tea", at=phrase)
    assert "18:02" in do(day, "log", name="tea", at="yesterday 6:02pm")


def test_an_older_home_keeps_only_the_skips_that_its_history_proves(monkeypatch):
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        released = [migration for migration in formats.migrations() if migration[0] <= 14]
        with monkeypatch.context() as patch:
            patch.setattr(formats, "migrations", lambda: released)
            formats.apply(db)
        db.executescript("""
            INSERT INTO reminders (text, rule, repeats, important, nudge, asked, created)
            VALUES ('pills', '', 1, 0, 1, 1, 0);
            INSERT INTO occurrences (reminder, due, status, rings, answered_at) VALUES
                (1, 100, 'done', 1, 150), (1, 200, 'skipped', 1, 250), (1, 300, 'skipped', 1, 350),
                (1, 400, 'skipped', 0, 380), (1, 500, 'moved', 1, 550), (1, 600, 'missed', 0, NULL),
                (1, 700, 'skipped', 1, 750), (1, 800, 'skipped', 1, 850), (1, 900, 'open', 1, NULL);
            INSERT INTO happenings (subject, at, text) VALUES
                ('r1', 250.01, 'Skipped the one due Tue, by button.'), ('r1', 250.02, 'Paused from Tue until Wed.'),
                ('r1', 350.01, 'Paused from Wed until Thu.'), ('r1', 380.01, 'Paused from Wed until Fri.'),
                ('r1', 790, 'Skipped the one due Sat, by a typed word.');
        """)
        formats.apply(db)
        assert db.execute("SELECT status, at FROM record ORDER BY id").fetchall() == [
            ("done", 150),
            ("skipped", 200),
            ("unanswered", 300),
            ("unanswered", 500),
            ("missed", 600),
            ("skipped", 700),
            ("unanswered", 800),
        ]


def test_undoing_a_snooze_does_not_reopen_a_ring_of_a_reminder_that_was_taken_back(dose):
    snooze = dose.give("snooze o1 2h").undo
    dose.give("undo u1")
    dose.give(f"undo {snooze}")
    assert entries(dose) == [("unanswered", "09T08:00")] and rings(dose, "2027-03-11T09:00") == []


def test_yesterdays_time_cannot_mark_todays_dose(dose):
    dose.live("2027-03-10T08:05")
    with pytest.raises(BadInput, match="nearer to an earlier one"):
        do(dose, "done", id="o2", at="yesterday 8:10")
    do(dose, "done", id="o1", at="8:10")
    assert entries(dose) == [("done", "09T08:10")]
