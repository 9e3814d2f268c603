"""Fitting a day's tasks into the time that is left."""

import itertools
import random
from dataclasses import replace

import pytest

from core import clock
from core.errors import BadInput
from state.changes import record
from state.day import choice, fitting, today
from state.tasks import pace, tasks


def slots(me):
    found = sorted((task for task in tasks.page(me.home) if task.slot), key=lambda task: task.slot)
    return [f"{clock.local(task.slot, me.home.zone()):%H:%M} {task.text}" for task in found]


def add(me, text, minutes=30, **fields):
    me.do("task", text=text, minutes=minutes, **{"on": "today"} | fields)


def as_stored(me):
    return [replace(task, touched=0) for task in tasks.first(me.home, 100)]


def make_a_day(me, chance):
    """Returns the spans that are spoken for."""
    for number in range(chance.choice([0, 3])):
        pace.record(me.home, "task", f"earlier {number}", 600, chance.choice([400, 900, 1500]))
    busy = []
    for number in range(chance.randint(0, 6)):
        minutes = chance.randint(10, 2200)
        busy.append((me.now + minutes * 60, me.now + minutes * 60 + 1800))
        if chance.random() < 0.7:
            me.appointment(f"meeting {number}", minutes)
        else:
            me.do("remind", when=f"in {minutes} minutes", text=f"errand {number}", leave=True)
    for number in range(chance.randint(1, 18)):
        time = f"{chance.randint(8, 21):02}:{chance.choice(['00', '07', '45'])}"
        maybe = {
            "minutes": (0.8, chance.choice([1, 7, 25, 60, 200])),
            "on": (0.8, chance.choice(["today", "today", f"today {time}", f"tomorrow {time}", "tomorrow"])),
            "due": (0.25, chance.choice(["today", "today 16:00", "tomorrow 12:00", "friday"])),
            "after": (0.4 if number else 0, f"t{chance.randint(1, max(1, number))}"),
            "waiting": (0.08, "the bank"),
            "important": (0.1, True),
            "every": (0.08, "3 days after done"),
        }
        fields = {name: value for name, (share, value) in maybe.items() if chance.random() < share}
        me.do("task", text=f"task {number}", **fields)
    me.now += chance.randint(0, 900) * 60
    return busy


@pytest.mark.parametrize("seed", range(50))
def test_no_plan_overlaps_breaks_an_order_or_loses_a_task_and_undo_is_exact(me, seed):
    chance = random.Random(seed)
    busy = make_a_day(me, chance)
    on, before = chance.choice(["today", "today", "tomorrow"]), as_stored(me)
    start, end = clock.day_around(me.now + (86_400 if on == "tomorrow" else 0), me.home.zone())
    day = clock.iso(start)[:10]
    shown = me.do("replan", on=on)
    assert as_stored(me) == before
    reply = me.press(shown.cards[0], "Use this plan") if shown.cards else shown
    after = {task.id: task for task in as_stored(me)}
    assert [(t.id, t.status, t.due) for t in after.values()] == [(t.id, t.status, t.due) for t in before]
    assert {t.name for t in before if t.planned == day and not t.waiting} <= {row["id"] for row in shown.data}
    for row in shown.data:
        stored = tasks.get(me.home, row["id"]).as_json(me.home.zone())
        assert (stored["on"], stored["at"]) == (row["on"], row["at"])
    placed = [t for t in after.values() if t.slot and start <= t.slot < end and not t.waiting]
    for one, other in itertools.combinations(placed, 2):
        gap = max(one.slot - other.slot_end, other.slot - one.slot_end)
        assert gap >= (0 if one.pinned and other.pinned else fitting.SLACK)
    for task in placed:
        assert task.slot >= me.now
        assert not any(begins < task.slot_end and task.slot < ends for begins, ends in busy)
        assert task.pinned or not task.due or task.due < me.now or task.slot_end <= task.due
        if earlier := tasks.blocker(me.home, task):
            assert not earlier.waiting
            assert earlier.slot_end <= task.slot if earlier.slot else earlier.planned < day
    for old in before:
        if (new := after[old.id]).planned != old.planned and new.due and new.due > me.now:
            assert new.planned <= clock.iso(new.due)[:10]
    if reply.undo:
        me.do("undo", id=reply.undo)
    assert as_stored(me) == before


def test_a_slipped_day_is_fitted_round_the_appointment_and_the_way_to_it(me):
    add(me, "form", 20, on="today 9:00")
    add(me, "post", 15, after="t1", due="today 18:00")
    add(me, "paint", 400)
    add(me, "call", 10, on="today 19:00")
    me.do("remind", when="15:30", text="dentist", leads=[("leave", "30m before")])
    me.wait(minutes=390)
    assert me.type("replan").splitlines()[:9] == [
        "🗓 The plan for today (Mon), from 14:00",
        "- 14:00-14:20 form (t1)",
        "- 14:30-14:45 post (t2)",
        "- 15:00-15:30 📅 leave",
        "- 15:30-16:30 📅 dentist",
        "- 19:00-19:10 call (t4)",
        "What does not fit:",
        "- paint (t3) goes to tomorrow (Tue).",
        "Nothing changes until you accept it.",
    ]
    assert "is set" in me.type("use this plan")
    assert [entry.text for entry in today.entries(me.home)] == ["form", "post", "leave", "dentist", "call"]
    assert "Next is “post” at 14:30" in choice.what_now(me.home).reason
    assert me.do("replan").cards == ()


def test_a_repeating_time_to_leave_counts_on_a_later_day_and_once_it_has_rung(me):
    me.do("remind", when="every day at 9:00", text="school run", leave=True)
    add(me, "later", on="thursday")
    add(me, "soon")
    me.wait(minutes=95)
    for on in ("today", "thursday"):
        assert me.do("replan", on=on).data[0]["at"][11:16] == "10:10"


def test_a_tap_accepts_only_what_was_shown_and_only_once(me):
    add(me, "form")
    (card,) = me.do("replan").cards
    me.appointment("Call", 10)
    moved_on = me.press(card, "Use this plan")
    assert ("moved on" in moved_on.text, slots(me), me.labels(card)) == (True, [], [])
    line = me.card(moved_on.cards[0]).buttons[0].line
    assert [bool(me.do("use-plan", key=line.split()[1]).undo) for _ in range(2)] == [True, False]
    assert slots(me) == ["08:20 form"]


def test_what_is_due_and_does_not_fit_is_said_and_keeps_its_deadline(me):
    add(me, "report", 120, due="today 9:00")
    assert "it is due today (Mon) at 09:00" in me.do("replan", yes=True).text
    assert tasks.get(me.home, 1).planned == "2027-03-08"


def test_a_session_that_runs_over_offers_to_shift_the_rest(me):
    for text in ("essay", "mail", "shop"):
        add(me, text)
    me.do("replan", yes=True)
    me.do("start", id="t1")
    assert "Shift the rest" not in me.labels("s1")
    me.wait(minutes=31)
    me.do("more", id="s1", when="20")
    me.press(me.press("s1", "Shift the rest").cards[0], "Use this plan")
    assert slots(me)[1:] == ["08:35 mail", "09:15 shop"]


@pytest.mark.parametrize(
    ("times", "start"),
    [
        ({"from": "2pm"}, "2027-03-08T14:00"),
        ({"from": "06:00"}, "2027-03-08T07:30"),
        ({"from": "tomorrow 10:00", "until": "5"}, "2027-03-09T10:00"),
        ({"on": "tomorrow", "from": "8:00"}, "2027-03-09T08:00"),
        ({"on": "2027-03-09"}, "2027-03-09T09:00"),
    ],
)
def test_the_start_is_read_on_the_day_that_is_planned(me, times, start):
    add(me, "a")
    add(me, "b", on="tomorrow")
    assert me.do("replan", **times).data[0]["at"].startswith(start)


@pytest.mark.parametrize(
    "times",
    [{"on": "yesterday"}, {"on": "none"}, {"from": "soonish"}, {"from": "14:00", "until": "1pm"},
     {"on": "friday", "from": "tomorrow 9:00"}, {"from": "every day at 9"}],
)  # fmt: skip
def test_bad_times_are_refused(me, times):
    with pytest.raises(BadInput):
        me.do("replan", **times)


def test_a_parents_working_day_takes_at_most_ten_notifications(me):
    """Every message that Strix posts counts, and so does the plan that they ask for."""
    me.now -= 3600
    me.write_routine("- Shower (10m)\n- Breakfast (15m)\n- Bags\n")
    me.do("remind", when="every day at 8am and 8pm", text="tablets", important=True)
    me.do("remind", when="weekdays at 14:45", text="school run", leave=True)
    me.do("routine", name="morning", when="weekdays at 7:15")
    me.do("plan", when="weekdays at 8:30")
    me.do("event", title="Team meeting", when="today 11:00", leave_before="10m")
    me.do("task", text="bins", every="monday", minutes=10)
    add(me, "report", 50, due="tomorrow")
    add(me, "ring the bank", 15, on="today 11:45")

    def until(time):
        hours, minutes = map(int, time.split(":"))
        me.wait(minutes=hours * 60 + minutes - me.now % 86_400 / 60)

    until("7:16")
    for time in ("7:27", "7:42", "7:45"):
        until(time)
        me.press("s1", "Next")
    until("8:03")
    me.do("done", id="r1")
    until("9:30")
    me.do("edit", id="e1", when="today 11:30")
    me.do("start", id="t2")
    until("10:22")
    me.press("s2", "Done")
    until("11:22")
    me.do("done", id="r3")
    until("14:00")
    me.type("replan")
    me.press(me.do("replan").cards[0], "Use this plan")
    assert slots(me) == ["14:00 ring the bank", "14:25 bins"]
    until("14:40")
    me.do("done", id="t3")
    me.do("done", id="t1")
    until("14:46")
    me.do("done", id="r2")
    until("20:04")
    me.do("done", id="r1")
    until("23:59")
    heard = me.heard()
    expected = ["🧭", "🗓", "tablets", "🌅", "🎯", "Time is up", "Team meeting", "school run"]
    assert [words for words in expected if not any(words in text for text in heard)] == []
    assert sum("⏰" in text and "tablets" in text for text in heard) == 2
    assert not any("📌" in text for text in heard)  # the plan has named the deadline
    assert len(heard) <= 10, heard
    assert [entry.status for entry in record.of(me.home, "t1")] == ["done"]
