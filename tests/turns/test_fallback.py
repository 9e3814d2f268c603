"""STRIX_FALLBACK_MODEL bridges an outage, in mid-turn too."""

import json

import pytest

from drill.fakes.anthropic import call, calls, cut_stream, error, hang, say, text, web_search, with_usage
from drill.fakes.openai import FakeChatModel
from drill.stage import until
from state.reminders import open_reminders
from state.runs import spend

TEA = call("set_reminder", text="tea", when="in 2 hours")
LOOK = call("list_memories")


@pytest.fixture
async def second():
    async with FakeChatModel("gemini") as fake:
        yield fake
    assert fake.refused == []


@pytest.fixture
def settings(second):
    return second.env | {"STRIX_MODEL": "claude-opus-5-6", "STRIX_FALLBACK_MODEL": second.name}


async def test_a_turn_passes_to_the_fallback_and_back_and_repeats_no_tool(strix, model, second):
    searched = calls(web_search("teas", ["https://example.org/tea"]), text("Setting it."), TEA)
    model.script(searched, cut_stream(TEA), say("All set."), say("Next."))
    second.script(LOOK, LOOK, error(503))
    (answer,) = await strix.say("tea later")
    assert "All set." in answer and len(open_reminders.listing(strix.home)) == 1
    assert [tool for tool, _, _ in strix.results()] == [
        "set_reminder",
        *["list_memories"] * 2,
        "send_message",
    ]
    assert ([r.step for r in model.requests], [r.step for r in second.requests]) == ([0, 1, 3], [1, 2, 3])
    assert "https://example.org/tea" in second.requests[0].text and "r1" in second.requests[0].last_text
    assert "web_search" in model.requests[0].tools and "web_search" not in second.requests[0].tools
    assert json.dumps(model.requests[2].body).count('"type": "thinking"') == 1
    assert await strix.say("and now") == ["Next."]


async def test_a_model_that_hangs_is_not_waited_for_by_the_next_turn(strix, model, second):
    strix.configure(STRIX_MODEL_CALL_SECONDS=1.5)
    model.respond = lambda request: hang()
    assert await strix.say("one") + await strix.say("two") == ["ok", "ok"]
    assert len(model.requests) == 1


async def test_a_refused_key_is_told_once_while_the_fallback_answers(strix, model, second):
    strix.configure(ANTHROPIC_API_KEY="sk-ant-wrong-1")
    await strix.say("one")
    await strix.say("two")
    (told,) = [said for said in strix.said() if said != "ok"]
    assert "ANTHROPIC_API_KEY" in told and second.name in told and strix.said().count("ok") == 2


async def test_the_fallback_keeps_to_the_budget(strix, model, second):
    model.respond = lambda request: error(529)
    second.respond = lambda request: with_usage(LOOK, output_tokens=1_200_000)
    strix.send("hi")
    (told,) = await until(strix.said)
    assert "budget" in told and len(second.requests) == 2
    assert spend.today(strix.home) == pytest.approx(6)


async def test_a_turn_that_the_fallback_refuses_waits_for_the_first_model(strix, model, second):
    model.script(error(529), error(529))
    second.script(error(400, message="something odd"))
    assert await strix.say("hi") == ["ok"]
    assert (len(model.requests), len(second.requests)) == (3, 1)
