"""Focus sessions and routines, and what is learned from them."""

import pytest

from core.errors import BadInput
from state.day import choice
from state.sessions import sessions
from state.tasks import pace, tasks

MORNING = "Out of the door by 08:10\n- Shower (10m)\n- Dress (5m)\n- Eat (15m)\n"


def test_a_focus_holds_what_is_unimportant_and_rings_once_at_its_end(me):
    me.do("remind", when="in 5m", text="water the plants", nudge=False)
    me.do("remind", when="in 6m", text="pill", important=True, nudge=False)
    me.type("focus 25m on the essay")
    assert me.card("s1").until == me.now + 25 * 60
    assert ["pill" in said for said in me.wait(24)] == [True]
    me.do("done", id="r2")
    held, ring = me.wait(2)
    assert ("water the plants" in held, ring) == (True, "⏱ Time is up: the essay")
    assert me.labels("s1") == ["Done", "Ten more minutes", "Break", "Stop"]
    assert (me.wait(120), sessions.current(me.home), me.labels("s1")) == ([], None, [])


def test_ten_more_minutes_a_break_and_another_round(me):
    me.do("focus", duration="20", text="essay", check=True)
    assert [said[:18] for said in me.wait(20)] == ["Halfway: 10 min to", "⏱ Time is up: essa"]
    assert "until 08:00" in me.type("ten more minutes")
    assert len(me.wait(10)) == 1
    me.press("s1", "Break")
    assert me.wait(5)[0].startswith("☕ The break is over.")
    me.press("s1", "Another round")
    assert me.card("s1").until == me.now + 20 * 60
    assert me.press("s1", "Done").text == "✅ Done: essay"
    assert me.wait(60) == []


def test_stopping_lets_out_what_was_held_and_undo_carries_on(me):
    me.do("remind", when="in 1m", text="tea", nudge=False)
    me.do("focus", duration="25m", text="essay")
    assert me.wait(5) == []
    me.press("s1", "Stop")
    assert "tea" in me.heard()[-1]
    me.do("undo")
    assert me.wait(20) == ["⏱ Time is up: essay"]


def test_a_task_added_during_a_focus_is_listed_at_its_end(me):
    me.type("focus 25m essay")
    me.type("task: buy a card for gran")
    assert "buy a card for gran (t1)" in me.wait(25)[0]


@pytest.mark.parametrize(
    "words",
    [
        "I accidentally doubled my tablets",
        "my chest hurts really bad",
        "mum just died",
        "erinnere mich morgen um neun an den Müll",
        "buy a card for gran",
    ],
)
def test_words_typed_during_a_focus_reach_the_agent(me, words):
    me.type("focus 25m essay")
    assert (me.type(words), tasks.page(me.home)) == (None, [])


@pytest.mark.parametrize("made_meanwhile", [False, True])
def test_a_focus_never_runs_past_an_appointment(me, made_meanwhile):
    order = [lambda: me.appointment("Dentist", 15), lambda: me.do("focus", duration="1h", text="essay")]
    for act in reversed(order) if made_meanwhile else order:
        act()
    assert me.wait(15) == ["⏱ Time to stop for “Dentist”. essay will keep."]
    with pytest.raises(BadInput, match="You stop at 07:45"):
        me.do("more", id="s1")


@pytest.mark.parametrize(
    "reminder",
    [
        {"when": "in 1h", "text": "dentist", "leads": [("shoes on", "40m before")]},
        {"when": "in 20m", "text": "School run", "leave": True},
    ],
)
def test_the_reminder_to_leave_ends_a_focus_and_is_its_only_ring(me, reminder):
    me.do("remind", **reminder)
    me.do("focus", duration="50m", text="essay")
    (said,) = me.wait(20)
    assert (said[0], "held" in said, sessions.current(me.home).status) == ("⏰", False, "ringing")


def test_a_focus_that_ended_in_an_outage_closes_without_a_word(me):
    me.do("focus", duration="25m", text="essay")
    me.now += 5 * 3600
    assert (me.wait(1), sessions.get(me.home, 1).status) == ([], "lapsed")


def test_done_closes_the_task_and_stop_keeps_it(me):
    me.do("add-tasks", entries=[{"text": "a"}, {"text": "b"}, {"text": "c"}])
    for name in ("t1", "t2"):
        me.do("start", id=name)
    me.press("s2", "Done")
    me.do("start", id="t3")
    me.do("done", id="t3")
    assert [task.text for task in tasks.page(me.home)] == ["a"]
    assert [sessions.get(me.home, n).status for n in (1, 2, 3)] == ["stopped", "done", "done"]


def test_after_a_few_timed_tasks_estimates_follow_their_pace(me):
    me.do("task", text="next", minutes=10)
    likely = []
    for number in (2, 3, 4):
        me.do("task", text=f"timed {number}", minutes=10)
        me.do("start", id=f"t{number}")
        me.wait(10)
        me.type("ten more minutes")
        me.wait(10)
        me.type("done")
        likely.append(choice.what_now(me.home).minutes)
    assert (likely, choice.what_now(me.home, 15).task) == ([10, 10, 20], None)
    me.do("undo")
    assert pace.ratio(me.home, "task") == 1


def test_a_routine_shows_one_step_and_a_double_tap_moves_only_one(me):
    me.write_routine(MORNING)
    assert "🧭 Morning, step 1 of 3: Shower (10 min)\nThe rest fits before 08:10." in me.type(
        "morning routine"
    )
    for _ in range(2):
        me.do("next", id="s1", step=1)
    me.write_routine("- Something else")
    assert "step 2 of 3: Dress" in me.card("s1").text
    me.press("s1", "Skip")
    me.press("s1", "Back")
    assert "step 3 of 3: Eat" in me.type("done")
    assert (me.type("next"), me.labels("s1")) == ("✅ Morning: that was the last step.", [])


def test_it_says_in_place_when_the_rest_stops_fitting_and_rings_at_the_time_to_go(me):
    me.write_routine(MORNING)
    me.do("routine", name="morning")
    assert (me.wait(19), "The rest fits" in me.card("s1").text) == ([], True)
    assert (me.wait(6), "may not all fit before 08:10" in me.card("s1").text) == ([], True)
    me.press("s1", "Next")
    me.press("s1", "Skip")
    assert "The rest fits" in me.card("s1").text
    (said,) = me.wait(days=1)
    assert "It is 08:10, time to go." in said
    assert sessions.current(me.home) is None


def test_slow_steps_teach_it_that_the_rest_takes_longer(me):
    me.write_routine(MORNING)
    me.do("routine", name="morning")
    for minutes in (20, 10, 30):
        me.wait(minutes)
        me.press("s1", "Next")
    me.do("routine", name="morning")
    assert "08:10" not in me.card("s2").text  # that time has passed
    me.do("routine", name="morning", by="in 45m")
    assert "may not all fit" in me.card("s3").text


def test_a_routine_starts_on_its_schedule_but_never_over_a_focus(me):
    me.write_routine(MORNING)
    me.do("routine", name="morning", when="weekdays at 7:35", by="8:30")
    assert me.wait(5) == ["🧭 Morning, step 1 of 3: Shower (10 min)\nThe rest fits before 08:30."]
    me.press("s1", "Stop")
    me.wait(24 * 60 - 5)
    me.do("focus", duration="10m", text="essay")
    assert [said[:21] for said in me.wait(10)] == ["🧭 It is time for your", "⏱ Time is up: essay"]
    me.write_routine("oops")
    (said,) = me.wait(days=1)
    assert "state/routines/morning.md: It has no steps" in said


@pytest.mark.parametrize("duration", ["0", "-5", "9h", "soon", "nan", "inf"])
def test_a_bad_length_is_refused_and_leaves_the_session_that_is_on(me, duration):
    me.do("focus", duration="25m", text="essay")
    with pytest.raises(BadInput):
        me.do("focus", duration=duration, text="other")
    assert sessions.current(me.home).title == "essay"


@pytest.mark.parametrize("text", ["pick up milk", "Leave the cake to cool", "head to toe stretch"])
def test_only_the_flag_makes_a_reminder_a_time_to_leave(me, text):
    me.do("remind", when="in 20m", text=text)
    me.do("focus", duration="50m", text="essay")
    me.wait(5)
    assert sessions.current(me.home).leave_by is None
    assert "a time to leave" in me.do("edit", id="r1", leave=True).text
    me.wait(1)
    assert sessions.current(me.home).ends_at == me.now + 14 * 60
