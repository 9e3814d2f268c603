"""The fake model, driven by the real SDK: it must refuse what the API refuses and fail as the API fails."""

import asyncio
import base64

import anthropic
import pytest

from drill.fakes.anthropic import (
    FakeModel,
    after,
    call,
    calls,
    cut_off,
    cut_stream,
    drop_connection,
    error,
    hang,
    say,
    silence,
    stop,
    stream_error,
    text,
    web_search,
    with_usage,
)

TOOL = {"name": "read", "input_schema": {"type": "object", "properties": {"path": {"type": "string"}}}}
HELLO = {"role": "user", "content": "hello"}
BASE = {"model": "claude-opus-5-6", "max_tokens": 1000, "messages": [HELLO]}
USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "read", "input": {}}]}
RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": "fine"}
SEARCH = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}}


def words(content, ttl=None):
    mark = {"cache_control": {"type": "ephemeral", "ttl": ttl}} if ttl else {}
    return {"type": "text", "text": content, **mark}


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def image(media_type, data):
    source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(data).decode()}
    return {"type": "image", "source": source}


def returned(message):
    return {"role": "assistant", "content": [block.to_dict() for block in message.content]}


@pytest.fixture
async def fake():
    async with FakeModel() as model:
        yield model


@pytest.fixture
async def client(fake):
    async with anthropic.AsyncAnthropic(base_url=fake.url, api_key=fake.key, max_retries=0) as client:
        yield client


@pytest.fixture
def streamed(client):
    async def ask(**changes):
        async with client.messages.stream(**BASE | changes) as stream:
            return await stream.get_final_message()

    return ask


@pytest.fixture(params=["streamed", "whole"])
def ask(request, client, streamed):
    return streamed if request.param == "streamed" else lambda **more: client.messages.create(**BASE | more)


async def test_a_tool_loop_runs_and_is_recorded(fake, ask):
    fake.script(calls(text("Looking."), call("skill", name='é "x"', n=12)))
    first = await ask(system="Be kind.", tools=[TOOL])
    assert [block.type for block in first.content] == ["thinking", "text", "tool_use"]
    assert (first.stop_reason, first.content[1].text) == ("tool_use", "Looking.")
    assert first.content[2].input == {"name": 'é "x"', "n": 12}

    result = RESULT | {"tool_use_id": first.content[2].id}
    messages = [HELLO, returned(first), user(result, words("and this"))]
    second = await ask(system="Be kind.", tools=[TOOL], messages=messages)
    assert second.content[1].input == {"text": "ok", "done": True}
    seen = fake.requests[1]
    assert (seen.step, seen.results, seen.last_text, seen.tools) == (1, [result], "fine\nand this", ["read"])
    assert seen.text == "Be kind.\nhello\nLooking.\nfine\nand this"
    assert seen.finished and seen.size > fake.requests[0].size and fake.refused == []


REFUSED = {
    "without tool_result": {"messages": [HELLO, USE, HELLO]},
    "unexpected tool_use_id": {"messages": [user(RESULT)]},
    "must come before": {"messages": [HELLO, USE, user(words("first"), RESULT)]},
    "ids must be unique": {"messages": [HELLO, USE, user(RESULT), USE, user(RESULT)]},
    "is_error": {"messages": [HELLO, USE, user(RESULT | {"content": "", "is_error": True})]},
    "unresolved": {"messages": [HELLO, {"role": "assistant", "content": [SEARCH]}, HELLO]},
    "blocks must be non-empty": {"messages": [user(words(" \n"))]},
    "system.0: text": {"system": [words("")]},
    "non-empty content": {"messages": [user()]},
    "at least one": {"messages": []},
    "prefill": {"messages": [HELLO, {"role": "assistant", "content": "The answer is"}]},
    "follow a user turn": {"messages": [HELLO, *[{"role": "system", "content": "x"}] * 2]},
    "parsed_output: Extra": {"messages": [user(words("x") | {"parsed_output": None})]},
    "temperature: Extra": {"temperature": 0},
    "adaptive": {"thinking": {"type": "enabled", "budget_tokens": 2000}},
    "forced tool use": {"tools": [TOOL], "tool_choice": {"type": "any"}},
    "effort": {"output_config": {"effort": "huge"}},
    "max_tokens": {"max_tokens": 0},
    "Found 5": {"system": [words("x", "5m")] * 4, "cache_control": {"type": "ephemeral"}},
    "must not come after": {"system": [words("x", "5m"), words("y", "1h")]},
    "bad tool name": {"tools": [TOOL | {"name": "files.read"}]},
    "names must be unique": {"tools": [TOOL, TOOL]},
    "unknown tool type": {"tools": [{"type": "web_search_20990101", "name": "web_search"}]},
    "should be 'object'": {"tools": [TOOL | {"input_schema": {"type": "string"}}]},
    "top level": {"tools": [TOOL | {"input_schema": {"type": "object", "anyOf": [{}]}}]},
    "schema is invalid": {"tools": [TOOL | {"input_schema": {"type": "object", "required": "path"}}]},
    "image/bmp is not supported": {"messages": [user(image("image/bmp", b"BM"))]},
    "does not match image/png": {"messages": [user(image("image/png", b"GIF89a"))]},
    "too long": {"system": "four" * 1_000_001},
    "malformed": {"messages": ["hello"]},
}


@pytest.mark.parametrize("complaint", REFUSED)
async def test_refuses_what_the_api_refuses(fake, client, complaint):
    with pytest.raises(anthropic.BadRequestError):
        await client.messages.create(**BASE, extra_body=REFUSED[complaint])
    assert complaint in fake.refused[0]
    assert fake.requests == []


async def test_checks_keys_and_model_ids(client):
    assert (await client.models.retrieve("claude-opus-5-6")).id == "claude-opus-5-6"
    with pytest.raises(anthropic.NotFoundError):
        await client.models.retrieve("claude-owl")
    with pytest.raises(anthropic.NotFoundError):
        await client.messages.create(**BASE | {"model": "claude-owl"})
    with pytest.raises(anthropic.AuthenticationError):
        await client.with_options(api_key="wrong").messages.create(**BASE)


async def test_thinking_is_bound_to_all_that_came_before(fake, streamed):
    fake.script(text("Hi."))
    first = returned(await streamed(system="At 09:00.", tools=[TOOL]))
    same = {"system": "At 09:00.", "tools": [TOOL], "messages": [HELLO, first, HELLO]}
    for edit in ({"system": "At 09:01."}, {"tools": []}, {"messages": [user(words("hi")), first, HELLO]}):
        with pytest.raises(anthropic.BadRequestError, match="bound to a different conversation"):
            await streamed(**same | edit)

    await streamed(**same | {"system": [words("At 09:00.", "1h")], "tools": [dict(reversed(TOOL.items()))]})
    await streamed(system="At 09:01.", messages=[HELLO, first | {"content": first["content"][1:]}, HELLO])
    assert len(fake.requests) == 3


async def test_a_paused_search_can_be_sent_back(fake, ask):
    fake.script(web_search("owls", ["https://example.org/owls"], pause=True), text("Found."))
    paused = await ask()
    assert (paused.stop_reason, paused.usage.server_tool_use.web_search_requests) == ("pause_turn", 1)
    assert paused.content[2].content[0].url == "https://example.org/owls"
    assert (await ask(messages=[HELLO, returned(paused)])).content[1].text == "Found."


@pytest.mark.parametrize(("ttl", "lifetime"), [("5m", 300), ("1h", 3600)])
async def test_the_cache_is_written_read_renewed_and_expires(fake, streamed, ttl, lifetime):
    async def usage_at(now, prompt="stable " * 1000):
        fake.clock = lambda: now
        return (await streamed(system=[words(prompt, ttl)])).usage

    first = await usage_at(0)
    size = first.cache_creation_input_tokens
    assert size > 1000 and first.cache_read_input_tokens == 0 and 0 < first.input_tokens < 50
    assert first.cache_creation.to_dict()[f"ephemeral_{ttl}_input_tokens"] == size
    for now in (lifetime - 1, 2 * lifetime - 2):
        again = await usage_at(now)
        assert (again.cache_read_input_tokens, again.cache_creation_input_tokens) == (size, 0)
    assert (await usage_at(2 * lifetime, "edited " * 1000)).cache_read_input_tokens == 0
    assert (await usage_at(3 * lifetime)).cache_read_input_tokens == 0
    assert (await usage_at(3 * lifetime, "too short")).cache_creation_input_tokens == 0


@pytest.mark.parametrize(("added", "hit"), [(19, True), (20, False)])
async def test_a_moving_breakpoint_looks_back_twenty_blocks(streamed, added, hit):
    long, moving = words("stable " * 1000), {"type": "ephemeral"}
    await streamed(messages=[user(long)], cache_control=moving)
    later = await streamed(messages=[user(long, *[words("more")] * added)], cache_control=moving)
    assert bool(later.usage.cache_read_input_tokens) is hit


async def test_stop_reasons_and_set_usage(fake, ask):
    fake.script(silence(), stop("refusal"), with_usage(say("x"), output_tokens=7))
    assert [block.type for block in (await ask()).content] == ["thinking"]
    assert (await ask()).stop_details.type == "refusal"
    usage = (await ask()).usage
    assert (usage.input_tokens, usage.output_tokens) == (0, 7)


async def test_cut_off_input_loses_its_last_key(fake, ask):
    fake.script(cut_off(call("write", path="a.md", content="a long note")))
    message = await ask()
    assert (message.stop_reason, message.content[-1].input) == ("max_tokens", {"path": "a.md"})


async def test_errors_carry_their_type_code_and_headers(fake, ask):
    fake.script(error(429, headers={"retry-after": "3"}, error_code="enforced_spend_limit_reached"))
    fake.script(drop_connection())
    with pytest.raises(anthropic.RateLimitError) as caught:
        await ask()
    assert (caught.value.type, caught.value.error_code) == (
        "rate_limit_error",
        "enforced_spend_limit_reached",
    )
    assert caught.value.response.headers["retry-after"] == "3"
    with pytest.raises(anthropic.APIConnectionError):
        await ask()


async def test_streams_fail_after_the_200(fake, streamed):
    fake.script(stream_error("overloaded_error"), cut_stream(say("never whole")))
    with pytest.raises(anthropic.APIStatusError) as caught:
        await streamed()
    assert (caught.value.status_code, caught.value.type) == (200, "overloaded_error")
    assert (await streamed()).stop_reason is None
    assert not any(request.finished for request in fake.requests)


async def test_held_replies_wait_while_others_are_served(fake, streamed):
    release = asyncio.Event()
    fake.script(after(release, text("late")))
    held = asyncio.create_task(streamed())
    while not fake.requests:
        await asyncio.sleep(0.01)
    await streamed()
    assert not held.done()
    release.set()
    assert (await held).content[1].text == "late"

    fake.script(hang())
    with pytest.raises(anthropic.APITimeoutError):
        await streamed(timeout=0.2)


async def test_respond_may_be_async_and_its_bugs_show(fake, streamed):
    async def echo(request):
        return text(request.last_text)

    fake.respond = echo
    assert (await streamed()).content[1].text == "hello"
    fake.respond = lambda request: request.results[0]
    with pytest.raises(anthropic.BadRequestError):
        await streamed()
    assert "IndexError" in fake.refused[0]
