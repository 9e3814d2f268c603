"""What set-up and doctor find out about a model."""

import asyncio
import re
from dataclasses import replace

import pytest

from activities.model import check
from cli import doctor_services
from core.errors import Advice, BadInput, StrixError
from core.settings import Settings
from drill.fakes.anthropic import text
from drill.fakes.openai import FakeChatModel
from state.home import Home
from state.host import setup


@pytest.fixture
async def local():
    async with FakeChatModel("local") as fake:
        yield fake
    assert fake.refused == []


@pytest.mark.parametrize(
    ("server", "verdict", "calls"),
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
async def test_a_local_model_is_tried(local, server, verdict, calls):
    vars(local).update(server)
    try:
        said = await check.examine(Settings(openai_base_url=f"{local.url}/v1"), local.name)
    except StrixError as error:
        said = f"Failed: {error}"
    assert re.match(rf"{local.name} {verdict}|{verdict}", said), said
    assert len(local.requests) == calls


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
    assert "calls tools" in done.stdout, done.stderr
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
