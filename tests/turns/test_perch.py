"""Perch time: a model is called only when there is something to do."""

import asyncio
import time
from datetime import UTC, datetime

import pytest

from bot import local
from core.when import When
from drill.fakes.anthropic import after, call, say, silence
from drill.stage import until
from state.day import perch
from state.memory import event_log
from state.reminders import reminders
from state.runs import runs

MONDAY = datetime(2027, 3, 8, tzinfo=UTC).timestamp()
TICK = 2 * 3600


def ticks(home, count, start=MONDAY):
    """The agendas of so many ticks in which the model does nothing."""
    agendas = []
    for number in range(count):
        if agenda := perch.plan(home, start + number * TICK):
            agendas.append(agenda)
            perch.close(home)
    return agendas


@pytest.fixture
def settings():
    return {"STRIX_PERCH_ROAM_PER_DAY": "0"}


@pytest.mark.parametrize("allowance", [0, 1, 2])
def test_fourteen_idle_days_use_only_the_roaming_allowance(home, allowance):
    home = type(home).open(home.root, {"STRIX_PERCH_ROAM_PER_DAY": str(allowance)})
    assert len(ticks(home, 14 * 12)) == 14 * allowance


async def test_an_idle_day_of_real_ticks_makes_one_model_call(strix, model):
    strix.configure(STRIX_PERCH_ROAM_PER_DAY=1)
    model.respond = lambda request: silence()
    first = await strix.perch()
    outcomes = [(await strix.perch()).outcome for _ in range(11)]
    assert first.outcome == "silent"
    assert len(model.requests) == 1 + (outcomes.count("silent"))
    assert outcomes.count("silent") <= (time.time() // 86_400 != first.started // 86_400)  # midnight


@pytest.mark.parametrize(
    "backlog",
    [
        b"- [ ] owls\n",
        b"\xef\xbb\xbf* [ ] owls\r\n",
        b"# B\n  - [] owls",
        "1. [ ] owls".encode("utf-16"),
        b"- [x] a\n- [ ] owls",
        "-\u00a0[\u00a0]\u00a0owls".encode(),
    ],
)
def test_an_item_that_does_not_move_stops_waking_it_until_it_is_reworded(home, backlog):
    path = home.workspace / "state/backlog.md"
    path.write_bytes(backlog)
    agendas = ticks(home, 12)
    assert [agenda.title.startswith("Backlog: owls") for agenda in agendas] == [True] * 3
    path.write_text("- [ ] owls, only the barred one\n")
    assert ticks(home, 1)


def test_work_in_a_draft_keeps_an_item_alive_and_items_take_turns(home):
    (home.workspace / "state/backlog.md").write_text("- [ ] essay\n- [ ] taxes\n")
    titles = []
    for number in range(12):
        titles.append(perch.plan(home, MONDAY + number * TICK).title)
        if "essay" in titles[-1]:
            (home.workspace / "state/drafts/essay.md").write_text("word " * number)
        perch.close(home)
    assert titles[:2] == ["Backlog: essay", "Backlog: taxes"]
    assert sum("taxes" in title for title in titles) == 3


def test_a_deadline_wakes_one_tick_a_day_while_it_is_near(home):
    lines = "- 2027-03-14 tax return\n- [x] 2027-03-09 rent\n- 2027-02-30 nonsense\n- 2027-01-01 long gone\n"
    (home.workspace / "state/commitments.md").write_text(lines)
    *near, passed = ticks(home, 28 * 12)
    assert [agenda.points for agenda in near] == [["Near deadline: 2027-03-14 tax return"]] * 4
    assert passed.title.startswith("Passed deadline: 2027-03-14 tax return")


def test_a_deadline_that_passed_is_raised_once_even_if_the_tick_adds_a_note_to_it(home):
    path = home.workspace / "state/commitments.md"
    path.write_text("- 2027-03-07 send the form\n")
    (agenda,) = ticks(home, 1)
    assert "move it or let it go" in agenda.points[0]
    path.write_text("- 2027-03-07 send the form (asked them on Monday)\n")
    assert not ticks(home, 14 * 12)


def test_a_tick_is_given_one_thing_and_the_rest_come_at_the_next(home):
    (home.workspace / "state/commitments.md").write_text(
        "- 2027-03-10 school trip money for Ada\n- 2027-03-10 school trip money for Bo\n- 2027-03-09 rent\n"
    )
    (home.workspace / "state/inbox.md").write_text("- stamps\n")
    (home.workspace / "state/backlog.md").write_text("- [ ] owls\n")
    given = [agenda.points for agenda in ticks(home, 5)]
    for (point,), word in zip(given, ("rent", "Ada", "Bo", "inbox.md", "owls"), strict=True):
        assert word in point


async def test_small_talk_costs_no_tick_and_a_turn_that_was_cut_short_gets_one(strix, model):
    await strix.say("nice weather today")
    assert ticks(strix.home, 2, time.time()) == []
    strix.configure(STRIX_MAX_STEPS=2)
    model.respond = lambda request: call("glob", pattern="*")
    await strix.say("nice weather today")
    assert "They have" in [agenda.points[0][:9] for agenda in ticks(strix.home, 2, time.time())]


async def test_chat_neither_uses_up_nor_starves_the_backlog(strix, model):
    model.respond = lambda request: call("journal", topics=["plans"], user_stated="Moving in May.", done=True)
    (strix.home.workspace / "state/backlog.md").write_text("- [ ] owls\n")
    titles = []
    for _ in range(7):
        await strix.say("we move in May")
        titles += [agenda.points[0][:9] for agenda in ticks(strix.home, 1, time.time())]
    assert titles == ["They have", "Backlog: "] * 3 + ["They have"]


@pytest.mark.parametrize("meanwhile", ["", "- call the vet\n"])
async def test_a_line_added_to_the_inbox_during_a_tick_is_news_but_the_ticks_own_is_not(
    strix, model, meanwhile
):
    path = strix.home.workspace / "state/inbox.md"
    path.write_text("- stamps\n")
    gate = asyncio.Event()
    model.script(call("write", path="state/inbox.md", content="All sorted.\n"), after(gate, silence()))
    tick = asyncio.create_task(strix.perch())
    await until(lambda: len(model.requests) == 2)
    path.write_text(path.read_text() + meanwhile)
    gate.set()
    await tick
    assert len(ticks(strix.home, 3)) == bool(meanwhile)


def test_a_line_that_comes_back_to_the_inbox_is_news_again(home):
    for text, expected in (("- milk\n", 1), ("", 0), ("- milk\n", 1)):
        (home.workspace / "state/inbox.md").write_text(text)
        assert len(ticks(home, 2)) == expected


def test_each_kind_of_news_wakes_one_tick(home):
    assert not ticks(home, 1)
    (home.workspace / "state/inbox.md").write_text("- buy stamps\n")
    assert len(ticks(home, 3)) == 1
    event_log.log(home, "error", "the feed broke")
    event_log.log(home, "error", "a tick failed", run=f"{home.id}-perch-1")
    (agenda,) = ticks(home, 3)
    assert "the feed broke" in agenda.points[0]


async def test_an_oversized_file_is_cut_in_the_prompt_and_becomes_perch_work(strix, model):
    (strix.home.workspace / "state/today.md").write_text("FIRST\n" + "filler\n" * 50_000 + "LAST\n")
    await strix.perch()
    request = model.requests[0]
    assert request.size < 36_000
    for expected in ("FIRST", "LAST", "characters are cut here", "state/today.md has outgrown"):
        assert expected in request.text


async def test_a_long_tick_delays_neither_chat_nor_reminders_but_other_work_queues(strix, model):
    (strix.home.workspace / "state/backlog.md").write_text("- [ ] owls\n")
    gate = asyncio.Event()
    model.script(after(gate, silence()), say("Chat."), say("First."), say("Second."))
    tick = asyncio.create_task(strix.perch())
    await until(lambda: model.requests)
    for prompt in ("first", "second"):
        queued = local.execute(strix.home, prompt)
        await until(lambda run=queued: strix.run(run).detail == runs.QUEUED)
    assert await strix.say("hi") == ["Chat."]
    reminders.add(strix.home, "tea", When.at(time.time()))
    await until(lambda: len(strix.said()) == 2)
    gate.set()
    await tick
    await strix.idle()
    assert [request.last_text.split()[-1] for request in model.requests[2:]] == ["first", "second"]


async def test_the_schedule_ticks_by_itself_and_follows_the_setting(strix, model):
    strix.configure(STRIX_PERCH_MINUTES=0.02)
    run = await until(strix.last_run)
    assert (await strix.ended(run["id"])).outcome == "idle"
    strix.configure(STRIX_PERCH_MINUTES=120)
    schedule = (await strix.client()).get_schedule_handle(strix.home.workflow_id("Perch"))

    async def is_two_hourly():
        return (await schedule.describe()).schedule.spec.intervals[0].every.total_seconds() == TICK

    await until(is_two_hourly)
    assert model.requests == []


async def test_a_chat_turn_cannot_overwrite_what_a_tick_changed_meanwhile(strix, model):
    gate = asyncio.Event()
    model.script(
        after(gate, call("write", path="state/today.md", content="from chat")),
        call("write", path="state/today.md", content="from the background"),
        silence(),
    )
    number = strix.send("hi")
    await until(lambda: model.requests)
    await strix.execute("tidy")
    gate.set()
    await strix.handled(number)
    assert model.requests[-1].results[0]["is_error"]
    assert (strix.home.workspace / "state/today.md").read_text().strip() == "from the background"


def test_ticks_that_never_reach_the_model_use_nothing_up(home):
    (home.workspace / "state/backlog.md").write_text("- [ ] owls\n")
    (home.workspace / "state/commitments.md").write_text("- 2027-03-09 rent\n")
    for number in range(5):
        perch.plan(home, MONDAY + number)
    assert [agenda.title[:4] for agenda in ticks(home, 6)] == ["Near", "Back", "Back", "Back"]
