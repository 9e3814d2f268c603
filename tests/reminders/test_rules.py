"""What reminders do over hours and days, on a clock that the test moves."""

import pytest

from bot import local
from core.errors import BadInput
from core.when import parse
from state import commands
from state.day import zone_changes
from state.jobs import jobs
from state.messaging import outbox
from state.reminders import actions, open_reminders, reminders
from state.reports import explain
from state.runs import runs

pytestmark = pytest.mark.offline


def statuses(home):
    return [row[0] for row in home.ledger.all("SELECT status FROM occurrences ORDER BY id")]


def times(said):
    return [at for at, _ in said]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["09:00", "09:30"]),
        ({"important": True}, ["09:00", "09:15", "09:45"]),
        ({"nudge": False}, ["09:00"]),
    ],
)
def test_it_nudges_and_then_stays_quietly_open(day, options, expected):
    day.remind("9am", **options)
    assert times(day.live("2027-03-20T00:00")) == expected
    assert [item["status"] for item in open_reminders.listing(day.home)] == ["waiting"]


def test_a_late_one_says_when_it_was_due_and_nudges_from_its_arrival(day):
    day.remind("9am")
    assert day.jump("14:00") == ["⏰ meds (r1, late: it was due today at 09:00)"]
    assert times(day.live("20:00")) == ["14:30"]


def test_three_days_down_gives_one_catch_up_and_records_the_rest(day):
    day.now -= 60
    day.remind("every day at 8am", nudge=False)
    assert day.jump("2027-03-11T14:00") == ["⏰ meds (r1, late: it was due today at 08:00)"]
    assert statuses(day.home) == ["missed", "missed", "open"]
    assert open_reminders.listing(day.home)[0]["due"] == "2027-03-12T08:00:00+00:00"


def test_a_year_down_with_a_reminder_each_minute_is_still_one_message(day):
    day.remind("every minute", nudge=False)
    assert day.jump("2028-03-09T08:00:30") == ["⏰ meds (r1, late: it was due today at 08:00)"]
    assert len(statuses(day.home)) <= 101


def test_seven_in_one_outage_are_one_digest_and_each_can_be_answered(day):
    names = [day.remind(f"in {n} minutes", f"task {n}") for n in range(1, 8)]
    (digest,) = day.jump("12:00")
    assert all(f"task {n} (r{n}, late: it was due today at 08:0{n})" in digest for n in range(1, 8))
    for name in names[1:]:
        actions.answer(day.home, name, "done")
    assert [item["id"] for item in open_reminders.listing(day.home)] == ["r1"]


def test_done_and_snooze_act_on_one_occurrence_and_drop_on_the_series(day):
    name = day.remind("every day at 9am", nudge=False)
    assert times(day.live("2027-03-10T10:00")) == ["09:00", "09:00"]
    actions.answer(day.home, name, "snooze", "20m")
    assert times(day.live("2027-03-10T12:00")) == ["10:20"]
    assert "Next: tomorrow (Thu) at 09:00" in actions.answer(day.home, name, "done")
    assert times(day.live("2027-03-11T12:00")) == ["09:00"]
    actions.answer(day.home, name, "drop")
    assert day.live("2027-03-20T00:00") == []
    assert statuses(day.home) == ["unanswered", "done", "dropped"]


def test_a_second_done_does_not_swallow_the_next_dose_but_an_early_one_counts(day):
    name = day.remind("every day at 9am and 9pm", nudge=False)
    day.live("09:05")
    actions.answer(day.home, name, "done")
    assert "Nothing is open" in actions.answer(day.home, name, "done")
    assert times(day.live("2027-03-10T08:45")) == ["21:00"]
    actions.answer(day.home, name, "done")
    assert "Is the one due at 09:00 done as well?" in day.give("done r1").text
    day.press("That one too", "ask-r1")
    assert times(day.live("2027-03-10T23:00")) == ["21:00"]


def test_the_record_says_when_each_was_sent_and_answered(day):
    name = day.remind("every day at 9am", "take meds")
    day.remind("10am", "bins")
    day.live("09:07")
    actions.answer(day.home, name, "done")
    record = explain.of_reminders(day.home, "my meds")
    assert "Tue 9 Mar 2027 09:00  Put in the web app" in record and "Done at Tue 9 Mar 2027 09:07" in record
    assert "bins" not in record
    assert "No reminder" in explain.of_reminders(day.home, "100%_'; --")


def test_the_fourth_snooze_wakes_the_agent_once(day):
    name = day.remind("9am", "tax form")
    day.live("09:00")
    woken = []
    for _ in range(6):
        actions.answer(day.home, name, "snooze")
        woken.append(len(runs.running(day.home)))
    assert woken == [0, 0, 0, 1, 1, 1]
    assert "tax form" in runs.running(day.home)[0].prompt


def test_snoozing_what_is_not_due_yet_never_brings_it_forward(day):
    actions.answer(day.home, day.remind("3pm", nudge=False), "snooze")
    assert times(day.live("20:00")) == ["15:15"]


def test_lead_times_move_and_close_with_their_deadline(day):
    due = parse("3pm", day.now, day.home.zone())
    dentist = reminders.add(day.home, "dentist", due, nudge=False)
    for text, minutes in (("wrap up", 50), ("leave", 30)):
        reminders.add(day.home, text, due, nudge=False, deadline=dentist, lead_seconds=minutes * 60)
    assert times(day.live("14:15")) == ["14:10"]
    moved = commands.call(commands.Request(day.home), "edit", id="r1", when="5pm")
    assert "wrap up today (Tue) at 16:10; leave today (Tue) at 16:30" in moved.text
    assert times(day.live("16:20")) == ["16:10"]
    actions.answer(day.home, "r1", "drop")
    assert (day.live("23:00"), open_reminders.listing(day.home)) == ([], [])


def test_a_repeating_deadline_repeats_its_lead(day):
    due = parse("every day at 3pm", day.now, day.home.zone())
    school = reminders.add(day.home, "school", due, nudge=False)
    reminders.add(day.home, "leave", due, nudge=False, deadline=school, lead_seconds=1200)
    assert times(day.live("2027-03-10T23:00")) == ["14:40", "15:00"] * 2


@pytest.mark.parametrize(("zone", "utc"), [("America/New_York", "14:00"), ("Asia/Tokyo", "00:00")])
def test_after_travel_repeats_follow_the_wall_clock_and_one_offs_keep_their_instant(day, zone, utc):
    day.remind("every day at 9am", nudge=False)
    day.remind("tomorrow 6pm", "call", nudge=False)
    day.remind("every day at 20:00 UTC", "standup", nudge=False)
    day.live("10:00")
    (day.home.workspace / "blocks/time_zone.md").write_text(zone)
    zone_changes.follow_zone(day.home)
    assert times(day.live("2027-03-10T21:00")) == ["20:00", utc, "18:00", "20:00"]


def test_a_receipt_names_the_next_dates_of_a_repeat(day):
    request = commands.Request(day.home, at=day.now)
    assert commands.call(request, "remind", when="every weekday at 8:30", text="meds").text.partition("\n")[
        0
    ] == (
        "Reminder r1 set for today (Tue) at 08:30 (in 30 min), then tomorrow (Wed) at 08:30, Thu 11 Mar at 08:30…: meds"
    )


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("done", "Done: meds"),
        (" Done! ", "Done: meds"),
        ("✅", "Done: meds"),
        ("done r1", "Done: meds"),
        ("snooze 20m", "until today (Tue) at 09:20"),
        ("Snooze for 10", "until today (Tue) at 09:10"),
        ("snooze until 4", "until today (Tue) at 16:00"),
        ("snooze r1 tomorrow 9am", "until tomorrow (Wed) at 09:00"),
        ("snooze", "until today (Tue) at 09:15"),
        ("drop it", "Dropped: meds"),
        ("done r7", "no reminder 'r7'"),
        ("snooze until I am home", None),
        ("done with this whole week", None),
    ],
)
def test_a_typed_answer_needs_no_model(day, typed, answer):
    day.remind("9am")
    day.live("09:00")
    local.say(day.home, typed)
    said, turns = day.said(), day.home.ledger.value("SELECT count(*) FROM runs WHERE kind = 'chat'")
    assert (answer in said[0] and not turns) if answer else (turns and "Snoozed" not in "".join(said))


def test_a_bare_done_is_left_to_the_agent_when_it_could_mean_something_else(day):
    day.remind("9am")
    day.live("09:00")
    outbox.send(day.home, "k", "local", "reply", "Tell me when the email is sent.")
    local.say(day.home, "done")
    assert statuses(day.home) == ["open"]


def test_an_old_button_answers_its_own_occurrence_and_only_once(day):
    day.remind("every day at 9am", nudge=False)
    day.live("2027-03-10T09:30")
    for _ in range(2):
        commands.run(commands.Request(day.home, key="click"), "snooze o2")
    commands.run(commands.Request(day.home, key="other"), "done o1")
    assert statuses(day.home) == ["done", "snoozed"]
    assert day.home.ledger.value("SELECT snoozes FROM occurrences WHERE id = 2") == 1


@pytest.mark.parametrize("text", ["", " \n", "x" * 1501])
def test_a_text_that_cannot_be_sent_is_refused(day, text):
    with pytest.raises(BadInput, match="text"):
        day.remind("9am", text)


def test_a_job_fires_once_after_an_outage_and_once_across_each_clock_change(day):
    (day.home.workspace / "blocks/time_zone.md").write_text("America/New_York")
    jobs.schedule(day.home, "Night Owl", "look", parse("30 2 * * *", day.now, day.home.zone()))

    def fired(when):
        day.jump(when)
        started = runs.running(day.home)
        for run in started:
            runs.end(day.home, run.id, "completed")
        return len(started)

    assert fired("2027-03-13T12:00") == 1
    assert [fired(f"2027-03-14T{hour:02}:45") for hour in range(5, 10)] == [0, 0, 1, 0, 0]
    day.now = day.instant("2027-11-06T12:00")
    jobs.schedule(day.home, "night-owl", "look", parse("30 1 * * *", day.now, day.home.zone()))
    assert [fired(f"2027-11-07T{hour:02}:45") for hour in range(4, 9)] == [0, 1, 0, 0, 0]


def test_a_job_that_is_still_waiting_takes_in_its_next_firing(day):
    jobs.schedule(day.home, "tidy", "tidy up", parse("every hour", day.now, day.home.zone()))
    day.jump("09:00")
    day.jump("10:00")
    assert len(runs.running(day.home)) == 1
    assert "merged into job-tidy-" in explain.tell(day.home, "tidy")


@pytest.mark.parametrize("name", ["../up", "", "a/b", "x" * 65, ".hidden"])
def test_a_job_name_cannot_be_a_path(day, name):
    with pytest.raises(BadInput, match="name"):
        jobs.schedule(day.home, name, "x", parse("9am", day.now, day.home.zone()))


@pytest.mark.parametrize(
    ("written", "expected"), [("09:05", ["done", "open"]), ("2027-03-10T08:50", ["unanswered", "done"])]
)
def test_an_answer_that_is_read_late_closes_the_occurrence_that_it_was_about(day, written, expected):
    day.remind("every day at 9am")
    day.live("2027-03-10T09:10")
    actions.answer(day.home, "r1", "done", now=day.instant(written))
    assert statuses(day.home) == expected


def test_a_snooze_after_done_leaves_todays_done_and_tomorrows_alone(day):
    day.remind("every day at 9am", nudge=False)
    day.live("09:05")
    actions.answer(day.home, "r1", "done")
    actions.answer(day.home, "r1", "snooze", "20m")
    assert times(day.live("2027-03-10T12:00")) == ["09:00"] and statuses(day.home)[0] == "done"


def test_moving_a_repeat_to_one_time_moves_one_occurrence_with_its_lead(day):
    due = parse("every day at 9am", day.now, day.home.zone())
    school = reminders.add(day.home, "school", due, nudge=False)
    reminders.add(day.home, "leave", due, nudge=False, deadline=school, lead_seconds=1200)
    assert "Moved once" in commands.call(commands.Request(day.home), "edit", id="r1", when="11am").text
    assert times(day.live("2027-03-10T12:00")) == ["10:40", "11:00", "08:40", "09:00"]
