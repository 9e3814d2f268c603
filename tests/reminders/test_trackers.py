"""Trackers: the last time, the person's own limits, the stock and its refill, routines and trips."""

import csv
import io

import pytest

from core.errors import BadInput
from state import commands
from state.changes import record
from state.day import today
from state.reminders import occurrences, open_reminders, rings
from state.trackers import refills, steps
from tests.reminders.test_record import do, entries
from tests.reminders.test_record import rings as rung

pytestmark = pytest.mark.offline


def listed(day, index=0):
    return day.give("trackers").data[index]


def refills_today(day):
    return [(entry.id, entry.important) for entry in today.entries(day.home) if entry.kind == "refill"]


def raised(day):
    refills.raise_due(day.home)
    return day.said()


@pytest.fixture
def pills(day):
    """At 08:00, with a dose due each day at 09:00."""
    do(day, "remind", when="every day at 9am", text="Take your tablets", nudge=False)
    do(day, "track", name="meds", reminder="r1", gap="20h", stock="10")
    return day


def test_when_did_i_last_needs_no_model(day):
    do(day, "track", name="painkiller", gap="6h", most="3")
    assert "Logged painkiller today (Tue) at 08:00" in day.type("took a painkiller")[0]
    day.jump("10:00")
    for question in ("when did I last take a painkiller?", "how many painkillers today?"):
        assert day.type(question) == [
            "painkiller: last logged today at 08:00 (2 h ago). 1 today. "
            "By your limits, the next is allowed at 14:00."
        ]
    assert day.type("took a painkiller?") == [] and day.type("took a walk") == []
    assert len(entries(day, "k1")) == 1 and day.agent_is_asked()


def test_one_too_early_is_recorded_and_said_plainly(day):
    do(day, "track", name="painkiller", gap="6h", most="3")
    do(day, "log", name="painkiller", amount="2")
    day.jump("10:00")
    said = do(day, "log", name="painkiller", amount="1,5")
    assert "2 h after the painkiller at 08:00, sooner than your gap of 6 h" in said
    assert "3.5 in 24 hours, more than your most of 3" in said
    assert listed(day)["next_ok"] == "2027-03-10T08:00:00+00:00"
    assert "1 h before the painkiller at 08:00" in do(day, "log", name="painkiller", at="7am")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"at": "tomorrow 9am"}, "still to come"),
        ({"at": "yesterday"}, "what time"),
        ({"amount": "-1"}, "more than 0"),
        ({"amount": "1,000"}, "1000 or 1"),
        ({"amount": "nan"}, "is a number"),
        ({"amount": "9" * 30}, "at the most"),
        ({"note": "x" * 501}, "500 characters"),
        ({"name": "medz"}, "Did you mean meds"),
        ({"name": "k9"}, "reads as an id"),
        ({"name": " "}, "needs a name"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(pills, given, cause):
    before = pills.give("trackers").data
    with pytest.raises(BadInput, match=cause):
        do(pills, "log", **{"name": "meds"} | given)
    assert pills.give("trackers").data == before


@pytest.mark.parametrize(("amount", "left"), [("1,5", 8.5), ("1/2", 9.5), ("1½", 8.5), (".25", 9.75), (2, 8)])
def test_amounts_are_read_as_people_write_them(pills, amount, left):
    do(pills, "log", name="MEDS", amount=amount)
    assert listed(pills)["stock"] == left


def test_done_logs_one_and_undo_and_corrections_put_the_count_right(pills):
    pills.live("09:05")
    pills.press("Done")
    pills.give("done o1")
    assert (entries(pills, "k1")[1:], listed(pills)["stock"]) == ([("logged", "09T09:05")], 9)
    entry = record.last(pills.home, "k1", "logged").name
    do(pills, "correct", id=entry, amount="2", at="8:40")
    assert (entries(pills), listed(pills)["stock"]) == ([("done", "09T08:40")], 8)
    pills.give(f"skip {entry}")
    assert (entries(pills), listed(pills)["stock"]) == ([("skipped", "09T09:00")], 10)
    for left in (8, 9, 10):
        pills.give("undo")
        assert listed(pills)["stock"] == left
    assert occurrences.get(pills.home, 1).status == "open"


def test_a_log_shortly_before_answers_the_ring_and_its_parked_copy(pills):
    assert "the one due at 09:00" in do(pills, "log", name="meds", note="with toast")
    assert rings.coming(pills.home, pills.instant("23:00")) == []
    assert "You marked this at 08:00" in pills.give(f"done r1@{pills.instant('09:00'):.0f}").text
    assert listed(pills)["stock"] == 9 and record.last(pills.home, "k1", "logged").note == "with toast"
    pills.give(f"drop {record.last(pills.home, 'k1', 'logged').name}")
    assert listed(pills)["stock"] == 10 and rung(pills, "12:00") == ["09:00"]


def test_a_ring_tells_of_a_log_that_was_too_early_to_answer_it(pills):
    do(pills, "log", name="meds", at="4am")
    ((_, ring),) = pills.live("09:05")
    assert "meds was last logged at 04:00, and your gap is 20 h" in ring
    reply = pills.press("Done")
    assert "sooner than your gap" in reply.text and not reply.shown


def test_a_tap_just_after_done_asks_whether_it_was_another(pills):
    pills.live("09:05")
    pills.press("Done")
    assert "Was this another one?" in pills.give("log k1", "button").text and listed(pills)["stock"] == 9
    assert "sooner than your gap" in pills.press("It was another", "ask-k1").text
    assert "has been answered" in pills.give("log k1 again", "button").text  # a double tap
    assert listed(pills)["stock"] == 8
    pills.give("undo")
    assert "Logged" in pills.press("It was another", "ask-k1").text and listed(pills)["stock"] == 8


def test_a_captured_dose_just_after_done_asks_too(pills):
    pills.live("09:05")
    pills.press("Done")
    assert "Was this another one?" in do(pills, "capture", text="took my meds")
    assert listed(pills)["stock"] == 9


@pytest.mark.parametrize(
    ("line", "rings"),
    [
        ("meds taken at 8", False),
        ("at 7 I took my meds", False),
        ("ok took my meds at 7", False),
        ("drank a coffee at 7", False),
        ("took my meds, at 7", False),
        ("took my meds at 7, next one at 2pm", False),
        ("7am took my meds", False),
        ("took 2 meds, both at 7", False),
        ("my blue meds taken around 7am", False),
        ("this morning I took my meds at 7", False),
        ("get bloods taken at 9am", True),
        ("photo taken at 3pm tomorrow", True),
        ("had best call mum at 5", True),
        ("bins must be taken at 7pm", True),
    ],
)
def test_a_report_of_a_dose_sets_no_ring(day, line, rings):
    reply = do(day, "capture", text=line)
    assert (bool(open_reminders.count(day.home)), "nothing is logged" in reply) == (rings, not rings)
    assert "When should it?" not in reply


def test_an_errand_after_a_report_is_one_tap_from_its_ring(day):
    do(day, "capture", text="took the car in, pick it up at 5pm")
    day.press("Tue 9 Mar 17:00", "ask-t1")
    assert rung(day, "18:00") == ["17:00"]


def test_a_reminder_for_two_medicines_rings_until_both_are_logged(pills):
    do(pills, "track", name="iron", reminder="r1", dose="2", stock="10")
    do(pills, "log", name="meds")
    assert rung(pills, "09:05") == ["09:00"]
    pills.press("Done")
    assert [(row["last"][11:16], row["stock"]) for row in pills.give("trackers").data] == [
        ("08:00", 9),
        ("09:05", 8),
    ]


def test_a_new_tracker_knows_its_reminders_past_and_counts_from_now(day):
    day.remind("every day at 9am", nudge=False)
    day.live("09:05")
    day.give("done r1")
    do(day, "track", name="meds", reminder="r1", stock="10")
    assert (listed(day)["last"][11:16], listed(day)["stock"]) == ("09:05", 10)
    day.give("undo")
    assert day.give("trackers").data == [] and entries(day) == [("done", "09T09:05")]


def test_a_refill_is_raised_once_and_stays_until_stock_is_added(pills):
    assert listed(pills)["runs_out"] == "2027-03-18" and raised(pills) == []
    for day in ("09", "10", "11"):
        pills.live(f"2027-03-{day}T09:05")
        pills.give("done r1")
    assert raised(pills) == ["📦 Time to refill meds (k1): 7 left, runs out Thu 18 Mar."]
    pills.give("pause r1 for 30 days")
    pills.live("2027-03-20T12:00")
    assert raised(pills) == [] and refills_today(pills) == [("k1", True)]
    do(pills, "track", name="meds", add="30")
    assert refills_today(pills) == []
    pills.give("undo")
    assert refills_today(pills) == [("k1", True)]
    assert "The tracker goes on" in pills.give("drop k1").text
    assert refills_today(pills) == [] and raised(pills) == [] and listed(pills)["stock"] == 7


def test_with_no_plan_it_runs_out_by_recent_use_and_a_course_needs_no_refill(day):
    do(day, "track", name="painkiller", stock="16")
    for ago in (1, 2, 3):
        do(day, "log", name="painkiller", at=f"{ago * 24} hours ago", amount="2")
    do(day, "remind", when="every day at 9am for 5 days", text="antibiotic")
    do(day, "track", name="antibiotic", reminder="r1", stock="5")
    assert [row["runs_out"] for row in day.give("trackers").data] == ["2027-03-14", None]
    assert refills_today(day) == [("k1", True)]


@pytest.mark.parametrize(
    ("step", "logs"),
    [
        ("Meds, with water", True),
        ("Take your meds (1m)", True),
        ("Kitchen [log: meds]", True),
        ("Pack meds", False),
    ],
)
def test_a_step_that_names_a_tracker_takes_the_dose(pills, step, logs):
    (pills.home.workspace / "state/routines").mkdir(exist_ok=True)
    (pills.home.workspace / "state/routines/morning.md").write_text(f"- {step}\n- Dress\n")
    for line in ("routine morning", "next", "back s1", "next"):
        pills.give(line)
    assert (listed(pills)["stock"], rung(pills, "09:30")) == ((9, []) if logs else (10, ["09:00"]))


def test_a_trip_has_a_start_and_can_be_undone(pills):
    do(pills, "travel", zone="America/New_York", start="tonight at 9", until="Thursday", anyway=True)
    assert rung(pills, "20:00") == ["09:00"] and pills.home.zone().key == "UTC"
    pills.jump("21:00")
    assert [ring.at for ring in rings.coming(pills.home, pills.instant("2027-03-10T23:00"))] == [
        pills.instant("2027-03-10T14:00")
    ]
    pills.give("undo")
    assert pills.home.zone().key == "UTC" and rung(pills, "2027-03-10T23:00") == ["09:00"]


@pytest.mark.parametrize(
    "trip",
    [
        {"zone": "Asia/Tokyo"},
        {"zone": "Asia/Tokyo", "start": "friday 8pm"},
        {"zone": "America/Los_Angeles", "until": "Friday"},  # it is the way home that is too short
    ],
)
def test_a_zone_that_brings_two_doses_too_close_asks_first(pills, trip):
    pills.live("09:05")
    pills.give("done r1")
    reply = commands.call(commands.Request(pills.home, by="agent"), "travel", **trip)
    assert "your gap is 20 h" in reply.text and pills.home.zone().key == "UTC" and not reply.undo
    assert trip["zone"] in pills.press("Change it anyway", "ask-zone").text
    assert (pills.home.zone().key == "UTC") == ("start" in trip)


def test_the_agent_logs_corrects_and_sees_each_tracker(pills):
    pills.type("had two ibuprofen at 7")
    pills.agent(
        ("log", {"name": "ibuprofen", "when": "7am", "amount": 2}),
        ("track", {"name": "ibuprofen", "gap": "6h"}),
    )
    pills.type("no, it was one")
    assert "k2 ibuprofen (last h2: 2 at Tue 9 Mar 2027 07:00; 2 today; their own limits allow" in str(
        pills.prompt()
    )
    pills.agent(("log", {"name": "ibuprofen", "fixes": "h2", "amount": 1}))
    assert listed(pills, 1)["today"] == 1
    pills.type("in fact none")
    pills.agent(("update_reminder", {"id": "h2", "action": "drop"}))
    assert listed(pills, 1)["last"] is None


def test_a_note_stays_text_in_a_spreadsheet(day):
    for note in ("=1+1", "+cmd", "@x", 'a;=2,"b"\nc'):
        do(day, "log", name="headache", note=note)
    rows = csv.DictReader(io.StringIO(do(day, "record", name="headache", csv=True)))
    assert [row["note"] for row in rows] == ["'=1+1", "'+cmd", "'@x", 'a;\'=2,"b" c']


def test_each_log_starts_again_what_counts_from_the_last_time(day):
    do(day, "remind", when="5 days after done", text="Change the filter", nudge=False)
    do(day, "track", name="filter", reminder="r1")
    for logged in ("2027-03-10T10:00", "2027-03-12T11:00"):
        day.live(logged)
        do(day, "log", name="filter")
    assert rung(day, "2027-03-18T00:00") == ["11:00"] and len(entries(day)) == 2


def test_a_routines_step_says_when_the_last_dose_was_if_another_is_too_soon(pills):
    assert steps.named_in(pills.home, "Meds, with water")[0] == "Meds, with water (logs meds)"
    do(pills, "log", name="meds")
    pills.jump("11:00")
    said = steps.named_in(pills.home, "Meds, with water")[0]
    assert "the last was at 08:00, and by your limits, the next is allowed tomorrow at 04:00" in said


def test_a_dose_that_a_trip_passes_over_is_named_and_is_not_called_missed(day):
    do(day, "remind", when="every day at 9am and 8pm", text="pills", nudge=False, expires="20m")
    day.live("09:05")
    day.give("done r1")
    said = do(day, "travel", zone="Pacific/Kiritimati", start="today at 19:30")
    assert "The 20:00 of pills (r1) is left out" in said
    (ring,) = rings.coming(day.home, day.instant("23:00"))
    assert (ring.due, ring.at) == (day.instant("19:00"), day.instant("19:30"))
    assert rung(day, "19:30") == ["19:30"]
    assert [o.status for o in occurrences.between(day.home, 1, 0, day.now)] == ["done", "open"]


def test_a_long_row_of_numbers_is_kept_and_is_no_report(day):
    """A pattern that could split each number in two ways would never finish this line."""
    assert "nothing is logged" not in do(day, "capture", text="1, " * 60 + "lottery")
