"""The daily cap, and what each call is counted at."""

import time

import pytest

from activities.model import prices
from bot import local
from core.config import load_settings
from core.errors import StrixError
from core.when import When
from drill.fakes.anthropic import call, cut_off, cut_stream, say, silence, text, with_usage
from drill.stage import until
from state import commands
from state.reminders import reminders
from state.runs import spend

FOUR_DOLLARS = {"input_tokens": 1_000_000}


async def test_at_the_cap_each_message_gets_a_notice_there_is_no_call_and_reminders_go_on(strix, model):
    strix.configure(STRIX_DAILY_BUDGET_USD=3)
    model.script(with_usage(say("Pricey."), **FOUR_DOLLARS))
    await strix.say("one")
    await strix.stop()
    await strix.start()
    strix.send("two")
    await until(lambda: len(strix.said()) == 2)
    strix.send("three")
    local.execute(strix.home, "background work")
    reminders.add(strix.home, "tea", When.at(time.time()))
    await until(lambda: "⏰ tea (r1)" in strix.said() and "budget" in strix.last_run()["detail"])
    assert len(model.requests) == 1
    assert sum("budget" in said and "kept and unread" in said for said in strix.said()) == 2

    await strix.say("budget 20")
    await until(lambda: "ok" in strix.said())
    assert any("\ntwo" in r.last_text and "\nthree" in r.last_text for r in model.requests)


async def test_background_work_stops_at_seventy_percent_and_chat_goes_on(strix, model):
    model.script(with_usage(silence(), **FOUR_DOLLARS))
    await strix.execute("costly")
    tick = await strix.perch()
    assert (tick.outcome, "budget" in tick.detail) == ("idle", True)
    waiting = local.execute(strix.home, "more")
    await until(lambda: "kept for talking" in "".join(strix.said()))
    assert await strix.say("hi") == ["ok"]
    assert len(model.requests) == 2
    commands.call(commands.Request(strix.home), "budget", usd=10)
    assert (await strix.ended(waiting)).status == "completed"


async def test_a_tick_that_runs_out_of_budget_ends_quietly(strix, model):
    model.script(with_usage(call("list_memories"), **FOUR_DOLLARS))
    assert (await strix.perch()).outcome == "halted"
    assert (len(model.requests), strix.said()) == (1, [])


async def test_a_discarded_answer_is_paid_for_all_the_same(strix, model):
    model.script(with_usage(cut_off(say("x")), output_tokens=10_000), with_usage(say("y"), input_tokens=1000))
    await strix.say("hi")
    assert spend.today(strix.home) == pytest.approx(0.204)


async def test_background_turns_can_use_a_cheaper_model(strix, model):
    strix.configure(STRIX_BACKGROUND_MODEL="claude-haiku-5-5")
    await strix.execute("work")
    await strix.say("hi")
    assert [request.body["model"] for request in model.requests] == ["claude-haiku-5-5", "claude-opus-5-6"]


def test_yesterdays_spend_and_raise_do_not_count_today(home, monkeypatch):
    counts = dict.fromkeys(("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"), 0)
    home.ledger.insert("spend", at=time.time(), run="r", kind="chat", model="m", usd=9, **counts)
    spend.set_cap(home, 8)
    assert not spend.allows(home, background=False)
    tomorrow = time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert (spend.today(home), spend.cap(home)) == (0, 5)


@pytest.mark.parametrize(
    ("name", "usage", "usd"),
    [
        (
            "claude-opus-5-6",
            {"input_tokens": 1e6, "output_tokens": 1e6, "cache_read_input_tokens": 1e6},
            24.2,
        ),
        (
            "claude-opus-5-6",
            {"cache_creation_input_tokens": 2e6, "cache_creation": {"ephemeral_1h_input_tokens": 1e6}},
            13,
        ),
        (
            "claude-opus-5-6",
            {"cache_read_input_tokens": None, "server_tool_use": {"web_search_requests": 3}},
            0.03,
        ),
        ("claude-haiku-5-5", {"input_tokens": 100_000}, 0.01),
        ("claude-haiku-5-5", {"input_tokens": 200_000}, 0.1),
        ("nobody-knows-this", {"input_tokens": 1e6}, 15),
        ("mine", {"input_tokens": 1e6, "output_tokens": 1e6}, 0),
        ("mistyped", {"input_tokens": 1e6}, 15),
    ],
)
def test_prices(name, usage, usd):
    configured = {"mine": {"input": 0, "output": 0}, "mistyped": {"inptu": 0, "output": "free"}}
    assert prices.cost(usage, prices.rates(name, configured)) == pytest.approx(usd)


@pytest.mark.parametrize(
    ("written", "usd", "problem"),
    [('"2,50"', 2.5, ""), ("2,50", 2.5, "not valid TOML"), ('"2,500"', 15, '[prices."openai:mine"] needs')],
)
def test_a_price_with_a_comma_is_never_taken_for_free(tmp_path, written, usd, problem):
    (tmp_path / "config.toml").write_text(f'[prices."openai:mine"]\ninput = {written}\noutput = 3\n')
    settings = load_settings(tmp_path, {"OPENAI_BASE_URL": "http://127.0.0.1:4000/v1"})
    assert prices.cost({"input_tokens": 1e6}, prices.of_model(settings, "openai:mine")) == pytest.approx(usd)
    assert [problem in said for said in settings.problems] == ([True] if problem else [])


@pytest.mark.parametrize(
    ("name", "url", "usd"),
    [
        ("openai:qwen3:8b", "http://localhost:11434/v1", 0),
        ("openai:deepseek-r1", "http://127.0.0.1:11434/v1", 0),
        ("openai:gpt-oss:20b", "http://192.168.1.20:8080/v1", 0),
        ("smol", "http://[::1]:8080", 0),
        ("anthropic/claude-sonnet-5.6", "http://127.0.0.1:4000", 2),
        ("openai:anthropic/claude-sonnet-5.5", "https://openrouter.ai/api/v1", 2),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "https://gateway.example.org", 1),
        ("openai:gpt-5", "https://api.openai.com/v1", 1.25),
        ("openai:qwen3:8b", "https://gateway.example.org", 15),
        ("openai:mine", "http://localhost:1", 3),
    ],
)
def test_a_local_model_is_free_and_a_gateway_is_not(name, url, usd):
    rates = prices.rates(name, {"mine": {"input": 3, "output": 3}}, url)
    assert prices.cost({"input_tokens": 1e6}, rates) == pytest.approx(usd)


def test_what_the_server_says_that_it_charged_is_counted():
    assert (
        prices.cost({"input_tokens": 1e6, "charged_usd": 0.5}, prices.rates("nobody-knows-this", {})) == 0.5
    )


async def test_a_stream_that_breaks_is_counted_by_what_had_come(strix, model):
    model.script(cut_stream(text("word " * 8000)))
    await strix.say("hi")
    assert strix.home.ledger.value("SELECT max(output_tokens) FROM spend") > 2000


async def test_an_answer_that_cannot_be_stored_yet_is_not_asked_for_again(strix, model, monkeypatch):
    def full_once(*arguments):
        monkeypatch.undo()
        raise StrixError("The disk is full.")

    monkeypatch.setattr("activities.model.plan.plan", full_once)
    assert await strix.say("hi") == ["ok"]
    assert len(model.requests) == strix.home.ledger.value("SELECT count(*) FROM spend") == 1


async def test_work_that_waited_is_told_the_time_and_keeps_to_quiet_hours(strix, model):
    now = time.gmtime().tm_hour
    strix.configure(STRIX_DAILY_BUDGET_USD=0, STRIX_QUIET_HOURS=f"{(now - 1) % 24}:00-{(now + 2) % 24}:00")
    run = local.execute(strix.home, "say good morning")
    await until(lambda: strix.run(run).detail)
    strix.home.ledger.update("runs", run, started=time.time() - 6 * 3600)
    commands.call(commands.Request(strix.home), "budget", usd=5)
    await strix.ended(run)
    assert "This turn had to wait. It is now" in model.requests[0].last_text
    assert strix.results(run)[0][2].startswith("Held (quiet hours")
