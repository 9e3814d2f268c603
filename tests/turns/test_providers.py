"""The contract of a provider. Each test runs against every protocol and dialect, through the real SDKs."""

import base64
import io
import json
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from PIL import Image

from activities.model import client
from activities.tools import registry
from drill.fakes.anthropic import (
    FakeModel,
    call,
    calls,
    cut_off,
    cut_stream,
    drop_connection,
    error,
    hang,
    raw_call,
    say,
    stop,
    stream_error,
    text,
    thinking,
    with_usage,
)
from drill.fakes.openai import FakeChatModel, FakeResponsesModel
from state.runs import spend

WRITE = call("write", path="state/notes.md", content="half of something")
HELLO = [{"role": "user", "content": [{"type": "text", "text": "hello " * 400}]}]
LM_STUDIO = "Trying to keep the first 9000 tokens when context overflows."
every_protocol = pytest.mark.parametrize("model", ["anthropic", "responses", "openai"], indirect=True)


@pytest.fixture(
    params=["anthropic", "responses", "openai", "gemini", "mistral", "openrouter", "deepseek", "local"]
)
async def model(request):
    other_protocols = {"anthropic": FakeModel, "responses": FakeResponsesModel}
    async with other_protocols.get(request.param, lambda: FakeChatModel(request.param))() as fake:
        yield fake
    assert fake.refused == []


@pytest.fixture
def settings(model):
    return model.env


@pytest.fixture
def ask(home, model):
    async def ask(reply, **changed):
        model.script(reply)
        settings = replace(home.settings, **changed)
        request = {"model": settings.model, "max_tokens": 1000, "messages": HELLO}
        return await client.ask(settings, request, on_cancel=print)

    return ask


def picture():
    file = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(file, "PNG")
    return file.getvalue()


async def test_a_turn_with_parallel_calls_an_error_and_a_picture(strix, model):
    (strix.home.workspace / "state/red.png").write_bytes(picture())
    first = calls(text("Looking."), call("read", path="state/red.png"), call("read", path="state/none.md"))
    model.script(first, calls(WRITE, call("list_memories")), say("It is red. 🦉"))
    assert await strix.say("what colour is it?") == ["It is red. 🦉"]
    assert [status for _, status, _ in strix.results()] == ["ok", "error", "ok", "ok", "ok"]
    second = model.requests[1]
    assert "none.md" in second.text
    assert base64.b64encode(b"\x89PNG\r\n").decode() in json.dumps(second.body)
    assert "You are Strix" in second.text and "set_reminder" in second.tools
    assert (spend.today(strix.home) > 0) == (strix.home.settings.model != "openai:small-local")


async def test_text_calls_and_usage_come_back_in_one_form(ask):
    reply = calls(text("Hm."), call("a", x="é"), call("a", x=[1]), call("b"))
    answer = await ask(with_usage(reply, input_tokens=7, output_tokens=5, cache_read_input_tokens=90))
    shown = [block for block in answer.content if block["type"] != "thinking"]
    assert [block.get("text") or (block["name"], block["input"]) for block in shown] == [
        "Hm.",
        ("a", {"x": "é"}),
        ("a", {"x": [1]}),
        ("b", {}),
    ]
    assert len({block["id"] for block in shown[1:]}) == 3
    assert (answer.stop_reason, answer.fault) == ("tool_use", None)
    counts = [answer.usage[f"{name}_tokens"] for name in ("input", "output", "cache_read_input")]
    assert counts == [7, 5, 90]


async def test_each_failure_is_sorted_by_what_helps(ask):
    cases = [
        (error(500), "outage"),
        (error(503, message="Loading model"), "outage"),
        (error(429, message="You exceeded your current quota. Please retry in 20s"), "outage"),
        (drop_connection(), "outage"),
        (stream_error(), "outage"),
        (cut_stream(WRITE), "outage"),
        (error(401), "key"),
        (error(403, message="Your API key does not have permission to use this model"), "key"),
        (
            error(403, message='This model requires moderation. Your input was flagged for "violence"'),
            "fatal",
        ),
        (error(403, message="Forbidden: request blocked by moderation"), "fatal"),
        (error(403, message="Request blocked by a guardrail"), "fatal"),
        (error(500, message="context deadline exceeded"), "outage"),
        (error(400, message=LM_STUDIO), "shrink"),
        (replace(error(500, message=LM_STUDIO), fault="stream_error"), "shrink"),
        (error(500, message=LM_STUDIO.replace("context", "context the")), "shrink"),
        (error(402), "credit"),
        (error(429, error_code="insufficient_quota"), "credit"),
        (error(429, message="Quota exceeded for metric: free_tier_requests, limit: 0"), "credit"),
        (error(404), "model"),
        (error(400, message="gemma:2b does not support tools"), "model"),
        (error(500, message="tools param requires --jinja flag"), "model"),
        (
            error(400, message="request (5000 tokens) exceeds the available context size (4096 tokens)"),
            "shrink",
        ),
        (error(400, message="Too much input", error_code="context_length_exceeded"), "shrink"),
        (error(404, message="No endpoints found that support image input"), "shrink"),
        (error(400, message="tools.28.custom.input_schema: JSON schema is invalid"), "tool"),
        (error(500, message="Failed to parse tool call arguments as JSON"), "garbled"),
        (cut_off(WRITE), "garbled"),
        (raw_call("write", '{"path": "a", "content": "b'), "garbled"),
        (raw_call("write", "[1]"), "garbled"),
        (text('<tool_call>{"name": "send_message"}</tool_call>'), "garbled"),
        (stop("refusal", WRITE), "fatal"),
        (error(400, message="something {odd}"), "fatal"),
    ]
    assert [(await ask(reply)).fault.kind for reply, _ in cases] == [kind for _, kind in cases]
    assert (await ask(error(429, headers={"retry-after": "7"}))).fault.retry_after == 7


@every_protocol
async def test_a_wrong_key_or_address_names_its_own_setting(ask, model):
    variable = next(name for name in model.env if name.endswith("_KEY"))
    assert variable in (await ask(say("x"), **{variable.lower(): "sk-wrong"})).fault.cause
    await model.stop()
    assert (await ask(say("x"))).fault.cause == "The model cannot be reached."


@every_protocol
async def test_silence_and_endless_pings_both_run_into_a_limit(ask):
    assert (await ask(hang(), model_idle_seconds=0.2)).fault.slow
    pinging = await ask(thinking(3600, say("Never.")), model_call_seconds=0.4)
    assert pinging.fault.slow and "STRIX_MODEL_CALL_SECONDS" in pinging.fault.cause


@every_protocol
async def test_hidden_thinking_before_an_error_is_counted_by_the_time_it_took(ask, monkeypatch):
    monkeypatch.setattr(client, "TOKENS_A_SECOND", 1000)
    began = time.monotonic()
    answer = await ask(thinking(0.3, stream_error()))
    assert 300 <= answer.usage["output_tokens"] <= (time.monotonic() - began) * 1000
    assert answer.usage["input_tokens"] >= 600


async def test_half_an_emoji_is_lost_and_one_split_between_chunks_is_whole(ask):
    answer = await ask(calls(text("a\ud83e\udd89b"), raw_call("f", '{"x": "c\\ud83d", "y": "\ud83dd"}')))
    assert answer.content[-2]["text"] == "a🦉b"
    assert answer.content[-1]["input"] == {"x": "c\ufffd", "y": "\ufffdd"}


@pytest.mark.parametrize(
    "given", ['```json\n{"x": "a\\nb"}\n```', '{"x": "a\nb"}', json.dumps('{"x": "a\\nb"}')]
)
@every_protocol
async def test_arguments_that_have_one_reading_are_read(ask, given):
    assert (await ask(raw_call("f", given))).content[-1]["input"] == {"x": "a\nb"}


@pytest.mark.parametrize("model", ["local"], indirect=True)
async def test_a_local_model_gets_less_when_it_overflows_or_cannot_see(strix, model):
    await strix.say("hi")
    model.context, model.sees_pictures = model.requests.pop().tokens + 2500, False
    (strix.home.workspace / "state/long.md").write_text("a line of several words\n" * 1000)
    (strix.home.workspace / "state/red.png").write_bytes(picture())
    model.script(call("read", path="state/long.md"), call("read", path="state/red.png"), say("Read."))
    assert await strix.say("read it") == ["Read."]
    assert "[… cut …]" in model.requests[1].last_text and "left out" in model.requests[2].last_text
    assert model.requests[0].body["messages"][0]["role"] == "system"


@pytest.mark.parametrize("model", ["openai"], indirect=True)
async def test_a_parameter_that_the_server_refuses_is_left_out(ask, model):
    model.script(error(400, message="'max_completion_tokens' is too large: maximum context length is 16384"))
    assert (await ask(text("Fits."))).content[-1] == {"type": "text", "text": "Fits."}
    assert ["max_completion_tokens" in request.body for request in model.requests] == [True, False]


@pytest.mark.parametrize("model", ["openai"], indirect=True)
async def test_tools_past_the_servers_limit_are_left_out_with_one_notice(strix, model, monkeypatch):
    async def many(home, usual=registry.definitions):
        return await usual(home) + [
            {"name": f"mcp_{n}", "input_schema": {"type": "object"}} for n in range(130)
        ]

    monkeypatch.setattr(registry, "definitions", many)
    told, answer = await strix.say("hi")
    assert "more, which openai:gpt-5 cannot take" in told and answer == "ok"
    assert len(model.requests[0].tools) == 128 and "array too long" in model.refused.pop()


def test_a_turn_with_claude_loads_no_other_library_and_its_own_only_in_part():
    program = """
import asyncio, sys
from drill.evaluation import play, scenario
import cli.setup, cli.doctor_services, workers.worker
one = scenario.load(scenario.BUILT_IN / "passing-fact-is-kept.yaml")
assert asyncio.run(play.play(one, play.Player({}), one.right)).calls
assert "anthropic" in sys.modules and not {"openai", "pydantic_ai"} & sys.modules.keys()
assert not [name for name in sys.modules if name.startswith("anthropic.resources.")]
import anthropic
assert anthropic.types.Model and all(hasattr(anthropic, name) for name in ("BaseModel", "RateLimitError"))
"""
    subprocess.run([sys.executable, "-c", program], check=True)


HEAD = {"id": "c", "created": 0, "model": "m"}
PIECE = HEAD | {
    "object": "chat.completion.chunk",
    "choices": [{"index": 0, "delta": {"content": "At five."}}],
}
LAST = HEAD | {
    "object": "chat.completion.chunk",
    "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}],
}
SAID = {"index": 0, "message": {"role": "assistant", "content": "At five."}, "finish_reason": "stop"}


@pytest.mark.parametrize(
    ("body", "is_whole"),
    [
        (f"data: {json.dumps(PIECE)}\n\ndata: [DONE]\n", True),
        (f"data: {json.dumps(PIECE)}\n\ndata: [DONE]", True),
        (f"data: {json.dumps(PIECE)}\n\ndata: {json.dumps(LAST)}\n", True),
        (json.dumps(HEAD | {"object": "chat.completion", "choices": [SAID]}), True),
        (f"data: {json.dumps(PIECE)}\n\ndata: {json.dumps(LAST)[:-9]}", False),
        (f"data: {json.dumps(PIECE)}\n", False),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("model", ["local"], indirect=True)
async def test_a_whole_reply_arrives_however_its_stream_ends(ask, model, monkeypatch, body, is_whole):
    monkeypatch.setattr(model, "_events", lambda *_: [body.encode()])
    answer = await ask(text("unused"))
    if is_whole:
        assert (answer.fault, answer.content[-1]["text"]) == (None, "At five.")
    else:
        assert answer.fault.kind == "outage"


@pytest.mark.parametrize("model", ["local"], indirect=True)
async def test_what_cannot_be_made_smaller_is_not_sent_again(strix, model):
    model.respond = lambda _: error(400, message=LM_STUDIO)
    assert "16,000 tokens" in (await strix.say("hello"))[0]
    assert len(model.requests) == 1
