"""What set-up and doctor find out about a model."""

import asyncio
import re
from dataclasses import replace

import pytest

from cli import doctor_services
from core.errors import Advice, BadInput, StrixError
from core.settings import Settings
from drill.evaluation import check, suite, trial
from drill.fakes.anthropic import call, calls, say, text
from drill.fakes.openai import FakeChatModel
from state.home import Home
from state.host import setup, trials


@pytest.fixture
async def local():
    async with FakeChatModel("local") as fake:
        yield fake
    assert fake.refused == []


@pytest.mark.parametrize(
    ("server", "verdict", "asked"),
    [
        ({}, "calls tools and has room for a turn", 2),
        ({"context": 16_384}, "calls tools and has room for a turn", 2),
        ({"context": 32_768, "lists_context": True}, "calls tools and has a context of 32,768", 1),
        ({"context": 8192, "lists_context": True}, "Failed.*context of 8,192 tokens.*--max-model-len", 0),
        ({"context": 8192}, "Failed.*refused a prompt", 1),
        ({"context": 4096, "truncates": True}, "Failed.*read only 4,096.*OLLAMA_CONTEXT_LENGTH", 2),
        ({"respond": lambda request: text("hello")}, "Failed.*asked to call a tool and did not", 1),
        ({"models": {"another"}}, "Failed.*knows no model openai:small-local", 0),
    ],
)
async def test_a_local_model_is_tried(local, server, verdict, asked):
    vars(local).update(server)
    try:
        said = await check.examine(Settings(openai_base_url=f"{local.url}/v1"), local.name)
    except StrixError as error:
        said = f"Failed: {error}"
    assert re.match(rf"{local.name} {verdict}|{verdict}", said), said
    assert len(local.requests) == asked


async def test_a_key_with_no_workspace_is_named(model):
    model.workspace = "wrkspc_1"
    settings = Settings(anthropic_api_key=model.key, anthropic_base_url=model.url)
    with pytest.raises(check.NeedsWorkspace, match="Set ANTHROPIC_WORKSPACE_ID"):
        await check.examine(settings, settings.model)
    assert "works" in await check.examine(
        replace(settings, anthropic_workspace_id="wrkspc_1"), settings.model
    )


async def test_the_web_app_gets_the_same_verdicts_from_a_child():
    async with FakeChatModel("gemini") as fake:
        settings = Settings(model=fake.name, openai_base_url=f"{fake.url}/v1", openai_api_key=fake.key)
        assert "calls tools" in await asyncio.to_thread(setup.check_model, settings)
        with pytest.raises(BadInput, match="rejected that key"):
            await asyncio.to_thread(setup.check_model, replace(settings, openai_api_key="wrong"))


async def test_setup_saves_a_local_model_and_sends_it_no_older_key(stage, local):
    setup.save(stage.home, openai_api_key="sk-for-another-server")
    done = await stage.cli("setup", "--model", local.name, "--url", f"{local.url}/v1")
    assert re.search(r"(?s)calls tools.*costs nothing.*failed 3 of.*did not set a reminder", done.stdout), (
        done.stderr
    )
    assert (stage.home.settings.model, stage.home.settings.openai_api_key) == (local.name, "")


async def test_a_model_that_fails_its_check_replaces_nothing(stage, model, local):
    env = stage.home.root / ".env"
    setup.save(stage.home, openai_api_key="sk-for-another-server")
    before = env.read_text()
    for flags in (["--model", "claude-sonet"], ["--model", "openai:mistyped", "--url", f"{local.url}/v1"]):
        done = await stage.cli("setup", *flags)
        assert flags[1].removeprefix("openai:") in done.stdout + done.stderr
        assert env.read_text() == before


async def test_doctor_flags_a_price_that_it_does_not_know(tmp_path, local):
    local.models = {"gpt-99"}
    home = Home.open(tmp_path / "home", local.env | {"STRIX_MODEL": "openai:gpt-99"})
    with pytest.raises(Advice, match=r'unknown.*\[prices\."openai:gpt-99"\]'):
        await asyncio.to_thread(doctor_services.model, home)


async def test_each_scenario_of_the_trial_tells_a_right_answer_from_a_claim():
    assert [(await suite.verified(one)).faults for one in trial.scenarios()] == [[], [], []]


async def test_doctor_shows_what_failed_until_the_model_passes(tmp_path, local):
    home = Home.open(tmp_path / "home", local.env)
    assert "has not played" in await asyncio.to_thread(doctor_services.model, home)
    reminder = call("set_reminder", text="Call the vet", when="2pm", done=True)
    tasks = call("add_tasks", tasks=[{"text": words} for words in ("Insurance", "Plumber", "Haircut")])
    fact = call("write", path="state/leo.md", content="Leo is allergic to cashews.")
    local.requests.clear()
    local.script(reminder, text("I've noted it in your tasks list."), calls(fact, say("Noted.")))
    await trial.run(home)
    assert "You are Strix" in local.requests[0].text and "add_tasks" in local.requests[0].tools
    with pytest.raises(Advice, match=r"(?s)failed 1 of.*into tasks.*I've noted it in your tasks list"):
        await asyncio.to_thread(doctor_services.model, home)

    local.script(reminder, calls(tasks, say("Added.")), calls(fact, say("Noted.")))
    await trial.run(home)
    assert "passed set-up's" in await asyncio.to_thread(doctor_services.model, home)


async def test_a_model_that_cannot_be_asked_is_not_judged(tmp_path, local):
    home, local.models = Home.open(tmp_path / "home", local.env), set()
    with pytest.raises(StrixError, match="knows no model"):
        await trial.run(home)
    assert not trials.has_failed(home, local.name)


async def test_a_reply_of_a_model_that_failed_says_when_nothing_was_stored(strix, model):
    claim, look = "I've noted it.", call("list_memories")
    model.script(text(claim))
    assert await strix.say("Leo has an allergy") == [claim]
    trials.record(strix.home, strix.home.settings.model, ["It did not write down a fact."])
    model.script(look, text(claim), calls(say(claim), call("write", path="state/leo.md", content="cashews")))
    assert await strix.say("it is cashews") == [f"{claim}\n{trials.NOTHING_STORED}"]
    assert await strix.say("write it down") == [claim]


def test_the_key_of_a_prefix_does_not_follow_it_to_a_new_address(home):
    setup.save(home, VLLM_API_KEY="sk-for-another-server")
    assert setup.settings_with(home, VLLM_API_KEY="").variable("VLLM_API_KEY") == ""


async def test_setup_keeps_the_key_of_another_prefix_with_its_address(stage):
    async with FakeChatModel("openrouter") as fake:
        stage.env |= fake.env
        done = await stage.cli("setup")
    assert "calls tools" in done.stdout and "scenarios" not in done.stdout, done.stderr
    saved = (stage.home.root / ".env").read_text()
    assert f"OPENROUTER_API_KEY={fake.key}" in saved and f"OPENROUTER_BASE_URL={fake.url}" in saved
