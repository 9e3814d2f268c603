"""Work that was asked for: it starts at once, is bounded, can be stopped, and reports once."""

import asyncio

import pytest

from bot import local
from core.errors import BadInput
from drill.evaluation import turns
from drill.fakes.anthropic import after, call, calls, hang, say, silence, text, with_usage
from drill.stage import until
from state import commands
from state.home import Home
from state.jobs import work
from state.messaging import cards, items, messages
from state.runs import approvals, conversation, runs

GOAL = "Compare standing desks"
START = call("start_work", goal=GOAL, done=True)
NOTE = call("write", path="state/research/desks.md", content="# Desks\nThe crank one is steadier.")


@pytest.fixture
def home(tmp_path, model, settings):
    usual = {"STRIX_TIME_ZONE": "UTC", "STRIX_QUIET_HOURS": "off", "STRIX_UNASKED_PER_DAY": "0"}
    return Home.open(tmp_path / "home", usual | model.env | settings)


def said(home):
    return [m.text for m in conversation.after(home, "local", 0) if m.author == "strix"]


def do(home, line):
    return commands.run(commands.Request(home), line)


async def ask(home, model, reply=START):
    model.script(reply)
    await turns.take(home, messages.get(home, local.say(home, "look into standing desks")).run)


async def carry_out(home, model, *replies):
    await ask(home, model)
    (started,) = work.under_way(home)
    model.script(*replies)
    await turns.take(home, started.run.id)
    return runs.get(home, started.run.id)


async def test_it_reports_once_with_its_note_as_an_answer_however_often_the_model_speaks(home, model):
    run = await carry_out(
        home, model, calls(call("send_message", text="Starting now!"), NOTE), say("Get the crank one.")
    )
    receipt, report = said(home)
    assert receipt == f"Working on it: {GOAL} (j1). I will send you one report."
    assert report.startswith(f"On “{GOAL}”:\nGet the crank one.\nFull note: state/research/desks.md")
    (item,) = items.of_run(home, run.id)
    assert (item.kind, item.status, len(item.options["files"])) == ("asked", "sent", 1)
    assert (run.outcome, cards.get(home, "j1").buttons, work.under_way(home)) == ("replied", (), [])


async def test_a_file_that_it_sends_travels_with_the_report(home, model):
    file = call("send_file", path="state/research/desks.md", text="The table is here.", done=True)
    run = await carry_out(home, model, NOTE, file)
    (item,) = items.of_run(home, run.id)
    assert "The table is here." in item.text and len(item.options["files"]) == 1


async def test_a_long_answer_in_plain_text_becomes_a_short_report_and_a_note(home, model):
    await carry_out(home, model, text("Steady desks matter. " * 400 + "The end."))
    assert len(said(home)[1]) < 1_500 and "state/research/work-1-answer.md" in said(home)[1]
    assert (home.workspace / "state/research/work-1-answer.md").read_text().endswith("The end.\n")


@pytest.mark.parametrize(
    ("settings", "limit", "steps"),
    [({"STRIX_MAX_STEPS": "3"}, "3 steps", 3), ({"STRIX_WORK_USD": "0.01"}, "$0.01", 1)],
)
async def test_at_a_limit_it_reports_what_it_has(home, model, limit, steps):
    model.respond = lambda request: call("glob", pattern=f"{request.step}*")
    run = await carry_out(home, model, with_usage(NOTE, output_tokens=2_000))
    _, report = said(home)
    assert f"limit of {limit}" in report and "Full note: state/research/desks.md" in report
    assert (run.outcome, len(model.requests)) == ("halted", 1 + steps)


@pytest.mark.parametrize("settings", [{"STRIX_DAILY_BUDGET_USD": "50"}])
async def test_the_model_is_told_to_wrap_up_before_the_money_runs_out(home, model):
    def respond(request):
        is_told = "This is the last step" in request.text
        return (
            say("So far: crank.")
            if is_told
            else with_usage(call("glob", pattern=f"{request.step}*"), output_tokens=6_000)
        )

    model.respond = respond
    run = await carry_out(home, model)
    assert run.outcome == "replied" and "So far: crank." in said(home)[1]
    assert 0.5 < work.of_run(home, run).usd < home.settings.work_usd


@pytest.mark.parametrize("line", ["stop j1", "drop j1", "unschedule work-1", "undo", "stop"])
async def test_today_shows_it_and_each_way_of_stopping_names_it(home, model, line):
    await ask(home, model)
    today = do(home, "today")
    assert today.text == f"j1 {GOAL} (under way, $0.00 spent)"
    assert [button.line for button in cards.get(home, *today.cards).buttons] == ["stop j1"]
    assert GOAL in do(home, line).text
    assert runs.find(home, "work-1").stopped and do(home, "today").data == []


def test_a_stop_leaves_other_work_going_and_a_fourth_is_refused(home):
    for goal in "abc":
        do(home, f"start-work {goal}")
    with pytest.raises(BadInput, match="limit"):
        do(home, "start-work d")
    do(home, "stop j2")
    assert [each.goal for each in work.under_way(home)] == ["a", "c"]


def test_it_does_not_wait_for_a_tick_that_holds_the_lane(home):
    tick = runs.get(home, runs.start(home, "perch", "1", "Perch tick"))
    assert runs.take_lane(home, tick)
    do(home, "start-work a")
    do(home, "start-work b")
    first, second = (each.run for each in work.under_way(home))
    assert [runs.take_lane(home, run) for run in (first, tick, second)] == [True, False, False]
    runs.end(home, first.id, "completed")
    assert [runs.take_lane(home, run) for run in (tick, second)] == [False, True]


async def test_outside_words_need_consent_to_start_work_and_work_starts_no_more(home, model):
    await carry_out(home, model, START, say("Done."))
    assert work.under_way(home) == [] and "Only they can start work" in str(model.requests[-1].body)
    run = messages.get(home, local.say(home, "what does this page say?")).run
    runs.mark_untrusted(home, run)
    model.script(START, silence())
    await turns.take(home, run)
    assert work.under_way(home) == [] and GOAL in approvals.waiting(home)[0].action


async def test_it_reports_once_after_a_kill_at_each_step_while_the_conversation_goes_on(stage, model):
    steps, seen, gate = [NOTE, say("Get the crank one.")], set(), asyncio.Event()

    def respond(request):
        if "you are doing it now" not in request.text:
            return say("Hello.") if "message 1]" not in request.text else START
        is_first = request.step not in seen
        seen.add(request.step)
        return hang() if is_first else after(gate, steps[request.step])

    model.respond = respond
    await stage.start()
    await stage.cli("say", "look into standing desks")
    await until(lambda: 0 in seen, 60)
    assert (await stage.cli("say", "hello")).stdout == "Hello.\n"
    gate.set()
    for step in range(len(steps)):
        await until(lambda step=step: step in seen, 120)
        assert stage.kill("worker")
    await until(lambda: runs.find(stage.home, "work-1").status == "completed", 120)
    assert ["crank" in message for message in said(stage.home)] == [False, False, True]


def test_work_goes_by_the_id_on_its_receipt(home):
    do(home, "start-work a")
    assert do(home, "start-work b").text.startswith("Waiting")
    assert do(home, "undo").text.endswith("It is now: b (j2), stopped")
    (first,) = work.under_way(home)
    do(home, "unschedule j1")
    runs.end(home, first.run.id, "cancelled")
    assert work.under_way(home) == []
    local.say(home, "retry j1")
    assert [each.goal for each in work.under_way(home)] == ["a"]
    assert [button.label for button in cards.get(home, "j1").buttons] == ["Stop"]
