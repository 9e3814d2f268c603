"""Tasks: keeping them, choosing one, deadlines, and letting old ones rest."""

import re

import pytest

from bot import mcp_tools
from state.day import choice
from state.messaging import messages
from state.tasks import tasks


def add(me, *entries):
    return me.do("add-tasks", entries=[{"text": e} if isinstance(e, str) else e for e in entries])


def chosen(me, minutes=None, energy=None):
    task = choice.what_now(me.home, minutes, energy).task
    return task and task.text


def texts(me, status="open"):
    return [task.text for task in tasks.page(me.home, status=status)]


def test_a_deadline_comes_first_then_the_plan_then_the_rest(me):
    add(me, "loose", {"text": "later", "on": "friday"}, {"text": "far", "due": "20 april"})
    add(me, {"text": "planned", "on": "today"}, {"text": "close", "due": "tomorrow"})
    order = []
    while task := choice.what_now(me.home).task:
        order.append(task.text)
        me.do("done", id=task.name)
    assert order == ["close", "planned", "loose", "far"]


def test_the_choice_fits_the_minutes_the_energy_and_the_next_appointment(me):
    add(
        me,
        {"text": "taxes", "minutes": 90, "due": "tomorrow"},
        "unknown",
        {"text": "hard call", "minutes": 10, "energy": "high", "on": "today"},
        {"text": "fold", "minutes": 15, "energy": "low", "first_step": "Tip out the basket"},
    )
    assert [chosen(me), chosen(me, 20), chosen(me, 20, "low"), chosen(me, 5)] == [
        "taxes",
        "hard call",
        "fold",
        "unknown",
    ]
    said = me.type("what should I do now, 20 minutes, no energy")
    assert said.splitlines()[:2] == ["fold (t4), about 15 min", "First step: Tip out the basket"]
    me.appointment("Dentist", 12)
    assert chosen(me) == "hard call"
    assert "12 min before “Dentist” at 07:42" in choice.what_now(me.home).reason


@pytest.mark.parametrize(
    "words", ["What now?", "/now", "what should i do next?", "what now? 30 mins, low energy"]
)
def test_typed_words_need_no_model(me, words):
    add(me, "fold")
    assert me.type(words).startswith("fold (t1)")


@pytest.mark.parametrize(
    "words", ["what should I do about Sam?", "what now, he said no", "I need a better routine", "next"]
)
def test_other_words_go_to_the_agent(me, words):
    add(me, "fold")
    assert me.type(words) is None


def test_not_now_puts_the_next_in_its_place_and_keeps_the_limits(me):
    add(me, {"text": "a", "minutes": 5}, {"text": "long", "minutes": 60}, {"text": "b", "minutes": 5})
    me.type("what now, 10 min")
    assert me.labels("n1") == ["Start", "Done", "Not now", "Make it smaller"]
    assert me.press("n1", "Not now").shown
    assert me.card("n1").text.startswith("b (t3)")
    me.do("done", id="t3")
    assert (me.card("n1").note, me.labels("n1")) == ("Done.", ["What now?"])
    assert "Nothing on your list fits" in me.press("n1", "What now?").text
    me.wait(181)
    assert (chosen(me), chosen(me, 10)) == ("long", "a")


def test_make_it_smaller_reaches_the_agent_once_and_its_answer_shows_in_place(me):
    add(me, "taxes")
    me.type("what now")
    me.press("n1", "Make it smaller")
    me.press("n1", "Make it smaller")
    asked = [m for m in messages.last(me.home, "local", 9) if m.text == "Make t1 smaller: taxes"]
    assert [bool(m.waiting or m.run) for m in asked] == [True]
    me.do("edit", id="t1", steps=["Open the letter", "Find the number"])
    assert "First step: Open the letter" in me.card("n1").text
    me.press("n1", "Step done")
    assert "First step: Find the number" in me.card("n1").text


def test_a_deadline_is_raised_once_in_time_and_once_after_and_then_rests(me):
    add(me, {"text": "form", "due": "friday", "minutes": 20, "first_step": "Print it"})
    assert me.wait(days=3) == []
    assert me.wait(days=2) == [
        "📌 form (t1) is due tomorrow (Fri), and takes about 20 min.\nFirst step: Print it"
    ]
    assert me.wait(days=14) == ["📌 form (t1) was down for yesterday (Fri). Move it, or let it go?"]
    assert (me.labels("t1"), tasks.for_today(me.home)) == (["Tomorrow", "In a week", "Let it go", "Done"], [])
    assert (me.wait(days=14), texts(me, "someday")) == ([], ["form"])


def test_longer_work_is_raised_sooner_deadlines_share_a_message_and_done_ones_are_left(me):
    add(
        me,
        {"text": "essay", "due": "friday", "minutes": 180},
        *({"text": t, "due": "wednesday"} for t in "abc"),
    )
    me.do("done", id="t4")
    (said,) = me.wait(days=2)
    assert [name in said for name in ("t1", "t2", "t3", "t4")] == [True, True, True, False]


@pytest.mark.parametrize("settings", [{"STRIX_QUIET_HOURS": "22:00-08:00"}])
def test_an_early_deadline_is_raised_before_the_night(me):
    me.wait(13 * 60)
    add(me, {"text": "bins", "due": "tomorrow 7am"})
    assert me.wait(90) == ["📌 bins (t1) is due tomorrow (Tue) at 07:00."]


def test_a_deadline_brings_its_task_back_from_someday(me):
    add(me, {"text": "form", "due": "friday"})
    me.do("someday", id="t1")
    assert (me.wait(days=4), texts(me)) == (["📌 form (t1) is due tomorrow (Fri)."], ["form"])


def test_a_moved_deadline_is_raised_for_its_new_day(me):
    add(me, {"text": "form", "due": "tomorrow"})
    me.do("edit", id="t1", when="19 march")
    assert me.wait(days=10) == []
    assert len(me.wait(days=1)) == 1


def test_a_planned_day_rolls_over_in_silence_and_what_is_untouched_retires(me):
    add(me, {"text": "planned", "on": "today"}, "loose", "touched", {"text": "far", "due": "1 june"})
    assert me.wait(days=3) == []
    assert [task.as_json(me.home.zone())["on"] for task in tasks.for_today(me.home)] == ["2027-03-11"]
    me.do("edit", id="t3", minutes=5)
    assert me.wait(days=20) == []
    assert (texts(me), texts(me, "someday")) == (["far", "touched"], ["loose", "planned"])


def test_the_review_offers_a_few_at_a_time_and_only_if_wanted(me):
    add(me, *"abcde")
    assert me.wait(days=28) == []
    me.do("review", when="every sunday at 17:00")
    (first,) = me.wait(days=7)
    me.press("t1", "Keep")
    me.press("t2", "Let it go")
    (second,) = me.wait(days=7)
    assert [said.count("\n- ") for said in (first, second)] == [3, 3]
    assert (texts(me), second.splitlines()[1:]) == (["a"], ["- d (t4)", "- e (t5)", "- c (t3)"])
    me.do("review", when="off")
    assert me.wait(days=7) == []


def test_the_morning_plan_has_appointments_three_things_and_a_first_step(me):
    add(me, {"text": "a", "first_step": "Open it"}, *"bcde")
    me.appointment("Dentist", 450)
    me.do("plan", when="weekdays at 8")
    assert me.wait(60) == [
        "🌅 Today\n- 15:00-15:30 Dentist\nIf there is room:\n1. a (t1)\n2. b (t2)\n3. c (t3)\nFirst step: Open it"
    ]
    me.now += 3.5 * 86_400  # an outage that ends in the evening
    assert me.wait(60) == []
    assert len(me.wait(days=3)) == 1


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("done", {}), ("drop", {}), ("someday", {}), ("later", {}), ("step", {}), ("snooze", {"when": "friday"}),
     ("edit", {"text": "b", "due": "none", "minutes": "1h"}), ("start", {})],
)  # fmt: skip
def test_every_change_can_be_undone(me, name, arguments):
    add(me, {"text": "a", "due": "friday", "steps": ["x", "y"]})
    before = tasks.get(me.home, 1)
    me.do(name, id="t1", **arguments)
    me.do("undo")
    assert tasks.get(me.home, 1) == before
    me.do("undo")
    assert texts(me) == []


def test_the_same_words_again_fill_in_the_task_unless_the_date_differs(me):
    add(me, "Pay rent", {"text": "pay  rent", "due": "1 april"}, {"text": "Pay rent", "due": "1 may"})
    assert [task.deadline(me.home.zone()) for task in tasks.page(me.home)] == ["Thu 1 Apr", "Sat 1 May"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [({"text": " "}, "needs a text"), ({"text": "x" * 501}, "500 characters"), ({"due": "blah"}, "blah"),
     ({"on": "yesterday"}, "past"), ({"due": "every day"}, "repeats"), ({"minutes": -5}, "from 1 to"),
     ({"minutes": "nan"}, "from 1 to"), ({"energy": "purple"}, "low or high"), ({"steps": ["s"] * 31}, "30 steps")],
)  # fmt: skip
def test_a_bad_entry_is_named_and_fails_alone(me, entry, cause):
    assert re.search(f"Not added.*{cause}", add(me, "fine", {"text": "bad"} | entry).text)
    assert texts(me) == ["fine"]


def test_the_copy_follows_the_ledger_and_loses_nothing_of_theirs(me):
    copy, inbox = me.home.workspace / "state/tasks.md", me.home.workspace / "state/inbox.md"
    add(me, {"text": "form", "due": "friday"}, "100% 'odd' text")
    assert "- t1 form (due Fri 12 Mar 2027)\n- t2 100% 'odd' text\n" in copy.read_text()
    copy.write_text(copy.read_text() + "- buy stamps\n")
    me.do("done", id="t1")
    assert "form" not in copy.read_text()
    assert inbox.read_text().splitlines()[2:] == ["- buy stamps"]
    copy.write_text("My own list\n")
    add(me, "more")
    assert (copy.read_text(), "more" in copy.with_name("tasks.strix.md").read_text()) == (
        "My own list\n",
        True,
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_words_added_to_a_tasks_line_in_the_copy_are_kept(me, encoding):
    copy, inbox = me.home.workspace / "state/tasks.md", me.home.workspace / "state/inbox.md"
    add(me, "form", "call the vet", "bins")
    edited = copy.read_text().replace("t1 form", "t1 form, ask Jo").replace("the vet", "the new vet")
    copy.write_text(edited, encoding, newline="\r\n")
    me.do("done", id="t3")
    me.do("done", id="t1")
    assert inbox.read_text().splitlines()[2:] == ["- t1 form, ask Jo", "- t2 call the new vet"]


def test_a_file_in_another_encoding_is_left_as_it_is(me):
    copy, inbox = me.home.workspace / "state/tasks.md", me.home.workspace / "state/inbox.md"
    inbox.write_bytes(theirs := "- Купить хлеб\n".encode("cp1251"))
    add(me, "form")
    copy.write_text(copy.read_text() + "- buy stamps\n")
    add(me, "bins")
    add(me, "dishes")
    assert inbox.read_bytes() == theirs and copy.read_text().count("- buy stamps") == 1
    copy.write_bytes(edited := copy.read_bytes() + theirs)
    add(me, "more")
    assert copy.read_bytes() == edited and "more" in copy.with_name("tasks.strix.md").read_text()


def test_other_agents_use_the_same_list(me):
    def use(tool, **arguments):
        return mcp_tools.offered()[tool].run(me.home, arguments)

    assert "due tomorrow" in use("add_task", text="form", minutes=5, due="tomorrow")
    assert use("what_now", minutes=10)["task"] == use("list_tasks", words="FORM")[0]
    use("update_task", id="t1", action="done")
    assert use("list_tasks") == []
