"""What differs from one server to the next, beyond the contract in test_providers.py."""

import json
from contextlib import AsyncExitStack

import pytest

from activities.model import client, prices, providers
from activities.model.providers import provider_for
from activities.model.providers.library import asking
from activities.model.transcript import text_block
from core.settings import Settings
from core.settings.servers import SERVERS
from drill.fakes.anthropic import call, error, say, text
from drill.fakes.openai import FakeChatModel, FakeResponsesModel, wire
from state.home import Home

LOOK = call("list_memories")
HELLO = {"role": "user", "content": [text_block("hello")]}
TOOLS = [{"name": "list_memories", "input_schema": {"type": "object"}}]


@pytest.fixture
async def serve():
    async with AsyncExitStack() as stack:
        started = []

        async def serve(dialect):
            fake = FakeResponsesModel() if dialect == "responses" else FakeChatModel(dialect)
            started.append(await stack.enter_async_context(fake))
            return fake

        yield serve
        assert [refusal for fake in started for refusal in fake.refused] == []


@pytest.fixture
def ask(tmp_path):
    async def ask(fake, reply, *later, name="", **more):
        fake.script(reply)
        request = {"model": name or fake.name, "max_tokens": 99, "tools": TOOLS, "messages": [HELLO, *later]}
        return await client.ask(Home(tmp_path, fake.env).settings, request | more, print)

    return ask


def next_step(content, *joined):
    """A reply as it comes out of the ledger, and its result."""
    result = {"type": "tool_result", "tool_use_id": content[-1]["id"], "content": "None."}
    stored = json.loads(json.dumps(content))
    return {"role": "assistant", "content": stored}, {"role": "user", "content": [result, *joined]}


@pytest.mark.parametrize(
    ("dialect", "wanted"),
    [
        ("responses", '"encrypted_content": "gAAAA'),
        ("gemini", '"thought_signature": "sig_'),
        ("openrouter", '"signature": "sig_'),
        ("deepseek", f'"reasoning_content": "{wire.THOUGHT}"'),
    ],
)
async def test_reasoning_goes_back_from_what_was_stored(serve, ask, dialect, wanted):
    fake = await serve(dialect)
    first = await ask(fake, LOOK, output_config={"effort": "max"})
    assert not (await ask(fake, say("Done."), *next_step(first.content))).fault
    assert json.dumps(fake.requests[1].body).count(wanted) == 1


async def test_a_reply_that_the_first_release_stored_goes_back_with_its_reasoning(serve, ask):
    fake = await serve("gemini")
    use = (await ask(fake, LOOK)).content[-1]
    signed = {use["id"]: {"extra_content": fake.requests[0].answer["calls"][0]["extra_content"]}}
    thought = {
        "type": "thinking",
        "thinking": "",
        "of_message": {"reasoning_content": "Hm."},
        "of_calls": signed,
    }
    assert not (await ask(fake, say("Done."), *next_step([thought, use]))).fault
    assert fake.requests[1].body["messages"][1]["reasoning_content"] == "Hm."


@pytest.mark.parametrize("dialect", ["responses", "gemini", "mistral", "openrouter", "deepseek"])
async def test_a_turn_is_taken_over_from_another_model_while_the_person_writes(serve, ask, dialect):
    fake, use = (
        await serve(dialect),
        {"type": "tool_use", "id": "toolu_1", "name": "list_memories", "input": {}},
    )
    assert not (await ask(fake, say("Done."), *next_step([use], text_block("and one more thing")))).fault
    assert "and one more thing" in fake.requests[0].last_text


async def test_a_gateway_that_sends_us_to_the_responses_api_is_followed(serve, ask):
    fake = await serve("responses")
    first = await ask(fake, LOOK, name=(name := fake.name.replace("-responses", "")))
    assert not (await ask(fake, say("Done."), *next_step(first.content), name=name)).fault
    assert [request.body["store"] for request in fake.requests] == [False, False]


@pytest.mark.parametrize("prefix", SERVERS)
async def test_every_prefix_has_a_model_in_the_library(prefix):
    """Nothing is sent."""
    url = SERVERS[prefix].url or "http://localhost/v1"
    async with asking.Client(api_key="k", base_url=url) as unused:
        chosen = asking._model(prefix, unused, "maker/name")
    by_responses = prefix in ("openai", "openai-responses", "azure-responses", "meta")
    assert chosen.base_url.startswith(url)
    assert isinstance(chosen, asking.OpenAIResponsesModel) == by_responses


async def test_the_library_never_asks_twice_and_a_stated_cost_is_used(serve, ask):
    fake = await serve("openrouter")
    assert (await ask(fake, error(503))).fault.kind == "outage" and len(fake.requests) == 1
    assert (await ask(fake, text("Hi."))).usage["charged_usd"] == 0.002


async def test_two_models_on_two_servers_and_a_refusal_that_fails_one_turn(serve, strix):
    first, second = await serve("openrouter"), await serve("deepseek")
    strix.configure(**second.env | first.env, STRIX_FALLBACK_MODEL=second.name)
    first.script(error(403, message="This model requires moderation."), LOOK, error(503))
    (told,) = await strix.say("one")
    assert "moderation" in told and "key" not in told
    second.script(say("From the second."))
    assert await strix.say("two") == ["From the second."]


async def test_a_prompt_that_is_cut_in_silence_is_noticed(serve, strix):
    fake = await serve("local")
    strix.configure(**fake.env)
    fake.context, fake.truncates = 4096, True
    (told,) = await strix.say("hi")
    assert "read only 4,096 tokens" in told and "OLLAMA_CONTEXT_LENGTH" in told


async def test_a_provider_of_ones_own_wins_over_the_librarys(tmp_path, monkeypatch, model, ask):
    (tmp_path / "mine.py").write_text(
        "from activities.model.providers.messages_api import MessagesApi\nPROVIDER = MessagesApi('groq:')"
    )
    monkeypatch.setattr(providers, "__path__", [*providers.__path__, str(tmp_path)])
    monkeypatch.setattr(providers, "_all", providers._all.__wrapped__)
    assert (await ask(model, text("Mine."), name="groq:claude-opus-5-6")).content[-1]["text"] == "Mine."


def test_a_model_under_a_private_name_is_free():
    hosts = (
        "box.tail1234.ts.net",
        "nas.home.arpa",
        "pc.fritz.box",
        "PC.lan.",
        "hosts.net",
        "ts.net.example.org",
    )
    sources = [prices.rates("openai:mine", {}, f"http://{host}:8080/v1").source for host in hosts]
    assert sources == ["local"] * 4 + ["unknown"] * 2


def test_what_is_missing_is_named_for_each_prefix():
    settings = Settings(openai_api_key="sk-for-openai")
    assert "under Set-up" in settings.missing_for("deepseek:chat")
    assert "DEEPSEEK_API_KEY" in settings.missing_for("deepseek:chat")
    assert "OLLAMA_BASE_URL" in settings.missing_for("ollama:qwen3:8b")
    assert provider_for("deepseek:chat").options(settings)["api_key"] == "none"
    assert provider_for("qwen3:8b").name == provider_for("anthropic:mistral:7b").name == "anthropic"
