"""The timeline, replanning and a task's page."""

import re
from datetime import UTC, datetime

import pytest

from core import clock
from state import commands
from state.tasks import tasks

NOON = datetime(2027, 3, 8, 12, tzinfo=UTC).timestamp()


@pytest.fixture(autouse=True)
def noon():
    with clock.using(lambda: NOON):
        yield


async def test_the_timeline_has_slots_deadlines_gaps_and_now(owner, home):
    commands.call(commands.Request(home), "event", title="Dentist", when="today 15:00")
    await owner.post("/lists/tasks", text="Ring the <b>bank</b>", on="today 13:00", minutes="20")
    await owner.post("/lists/tasks", text="Send the form", due="today 14:00")
    await owner.post("/lists/tasks", text="Tidy", on="today")
    await owner.post("/lists/tasks", text="Invoice", due="today 13:30")
    timeline, _, any_time = (await owner.read("/")).partition('id="day"')[2].partition("Any time today")
    assert re.findall(r'<li class="(\w+)"', timeline) == [
        "present",
        "gap",
        "slot",
        "gap",
        "due",
        "due",
        "event",
    ]
    assert "Ring the &lt;b&gt;" in timeline
    assert ("Tidy" in any_time, "Send the form" in any_time) == (True, False)


async def test_a_plan_is_shown_accepted_and_undone(owner, home):
    await owner.post("/lists/tasks", text="Form", on="today")
    await owner.post("/lists/tasks", text="Paint", on="today", minutes="900")
    assert (await owner.post("/do", command="replan"))["go"] == "/now/replan"
    page = await owner.read("/now/replan", **{"from": "14:00"})
    assert ("Goes to tomorrow" in page, tasks.get(home, 1).slot) == (True, None)
    answer = await owner.post("/do", command=re.search(r'value="(use-plan [^"]+)', page)[1])
    assert tasks.get(home, 1).slot == NOON + 7200
    await owner.post("/do", command=answer["undo"])
    assert tasks.get(home, 1).slot is None
    assert "soonish" in await owner.read("/now/replan", until="soonish")


async def test_a_tasks_page_sets_and_clears_each_field(owner, home):
    await owner.post("/lists/tasks", text="Photos", project="Passport")
    await owner.post("/lists/tasks", text="Form", on="today 13:00")
    fields = {"every": "monday", "after": "t1", "waiting": "Sam", "important": "on"}
    await owner.post("/lists/task", id="t2", on="today", was_on="2027-03-08 13:00", **fields)
    shown = tasks.get(home, 2).as_json(home.zone())
    assert [shown[name] for name in (*fields, "at")] == ["monday", "t1", "Sam", True, None]
    assert "after “Photos”" in await owner.read("/lists/task", id="t2")
    assert "Next: Photos" in await owner.read("/lists/tasks")
    await owner.post("/lists/task", id="t2", **{f"was_{name}": value for name, value in fields.items()})
    assert not any(tasks.get(home, 2).as_json(home.zone())[name] for name in fields)


async def test_now_offers_a_fresh_start_after_a_lapse(owner, home):
    with clock.using(lambda: NOON - 5 * 86_400):
        commands.call(commands.Request(home), "task", text="Tidy the shed", on="today")
    assert "Start fresh" in await owner.read("/")
    answer = await owner.post("/do", command="fresh-start")
    assert (tasks.get(home, 1).planned, "Start fresh" in await owner.read("/")) == (None, False)
    await owner.post("/do", command=answer["undo"])
    assert tasks.get(home, 1).planned == "2027-03-03"


async def test_work_is_on_now_with_its_cost_until_its_stop_is_pressed(owner, home):
    commands.call(commands.Request(home), "start-work", goal="Compare <b>desks</b>")
    page = await owner.read("/")
    assert "Compare &lt;b&gt;desks" in page and "$0.00 spent" in page and 'value="stop j1"' in page
    assert "Stopped the work on “Compare <b>desks</b>”" in str(await owner.post("/do", command="stop j1"))
    assert "stop j1" not in await owner.read("/")
