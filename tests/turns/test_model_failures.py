"""Every stop reason and error of the model ends in an answer, a wait or a plain cause."""

import json
import time

import pytest

from activities.context import opening
from activities.model import arguments
from activities.tools import registry
from core.when import When
from drill.fakes.anthropic import (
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
)
from drill.stage import until
from state.memory import event_log
from state.reminders import open_reminders, reminders

WRITE = call("write", path="state/notes.md", content="half of something")


@pytest.mark.parametrize(
    "failure",
    [
        cut_off(WRITE),
        cut_stream(WRITE),
        stop("schema_enforcement_failed", WRITE),
        drop_connection(),
        stream_error(),
        error(529),
        error(500),
        error(408),
        error(429, headers={"retry-after": "0.2"}),
        error(400, headers={"x-should-retry": "true"}),
    ],
    ids=lambda reply: f"{reply.fault}-{reply.status}-{reply.stop_reason}",
)
async def test_a_passing_failure_runs_nothing_and_is_tried_again_in_silence(strix, model, failure):
    notes = strix.home.workspace / "state/notes.md"
    model.script(failure, say("Here."))
    assert await strix.say("hi") == ["Here."]
    assert not notes.exists()


@pytest.mark.parametrize(
    "overflow",
    [
        stop("model_context_window_exceeded", WRITE),
        error(400, message="prompt is too long: 2 tokens > 1 maximum"),
        error(413),
    ],
    ids=["in the answer", "400", "413"],
)
async def test_an_overflow_runs_nothing_and_is_tried_again_smaller(strix, model, overflow):
    (strix.home.workspace / "state/long.md").write_text("A line of words.\n" * 400)
    model.script(call("read", path="state/long.md"), overflow, say("Here."))
    assert await strix.say("hi") == ["Here."]
    assert model.requests[2].size < model.requests[1].size - 4000
    assert not (strix.home.workspace / "state/notes.md").exists()


async def test_a_hung_connection_times_out_and_delays_no_reminder(strix, model):
    strix.configure(STRIX_MODEL_IDLE_SECONDS=4)
    model.script(hang(), say("Here."))
    number = strix.send("hi")
    await until(lambda: model.requests)
    reminders.add(strix.home, "tea", When.at(time.time()))
    await strix.handled(number)
    reminder, told, answer = strix.said()
    assert (reminder, answer) == ("⏰ tea (r1)", "Here.")
    assert "did not answer in time" in told


async def test_each_message_in_an_outage_gets_the_notice_and_is_answered_after_it(strix, model):
    model.respond = lambda request: error(529)
    strix.send("first")
    await until(strix.said)
    strix.send("second")
    model.respond = lambda request: say("Back.")
    await strix.idle()
    told, told_again, answer = strix.said()
    assert "HTTP 529" in told and "kept and unread" in told and told_again == told
    assert answer == "Back."
    assert "\nfirst" in model.requests[-1].last_text and "\nsecond" in model.requests[-1].last_text


async def test_retry_after_is_honoured(strix, model):
    model.script(error(429, headers={"retry-after": "2"}))
    await strix.say("hi")
    assert model.requests[1].at - model.requests[0].at >= 2


@pytest.mark.parametrize(
    ("failure", "named"),
    [
        (error(400, message="Your credit balance is too low to access the API"), "no credit"),
        (error(400, message="You have reached your specified API usage limits"), "spending limit"),
        (error(429, error_code="enforced_spend_limit_reached"), "spending limit"),
        (error(402), "no credit"),
    ],
)
async def test_an_empty_account_is_named_and_the_message_kept(strix, model, failure, named):
    model.script(failure)
    told, answer = await strix.say("hi")
    assert named in told
    assert answer == "ok"


@pytest.mark.parametrize(
    ("variable", "wrong"),
    [("ANTHROPIC_API_KEY", "sk-ant-wrong-1"), ("ANTHROPIC_API_KEY", ""), ("STRIX_MODEL", "claude-9")],
)
async def test_a_wrong_setting_is_named_and_the_message_answered_once_it_is_fixed(
    strix, model, variable, wrong
):
    right = strix.env.get(variable, "")
    strix.configure(**{variable: wrong})
    number = strix.send("hi")
    (told,) = await until(strix.said)
    assert variable in told
    strix.configure(**{variable: right})
    await strix.handled(number)
    assert strix.said() == [told, "ok"]


@pytest.mark.parametrize(
    ("failures", "cause"),
    [
        ([stop("refusal", WRITE)], "declined"),
        ([error(400, message="something odd")], "something odd"),
        ([cut_off(WRITE)] * 3, "cut off"),
        ([error(413)], "too long"),
    ],
)
async def test_a_lasting_failure_is_told_and_can_be_retried(strix, model, failures, cause):
    model.script(*failures)
    (told,) = await strix.say("hi")
    assert cause in told and "retry chat-1" in told
    assert strix.last_run()["status"] == "failed"
    assert cause in event_log.last(strix.home, 1)[0]["message"]
    await strix.say("retry chat-1")
    await strix.idle()
    assert strix.said()[-1] == "ok"
    assert not (strix.home.workspace / "state/notes.md").exists()


async def test_a_paused_search_is_sent_back_as_it_came(strix, model):
    model.script(
        calls(text("Looking."), web_search("owls", ["https://example.org/"], pause=True)), say("Found.")
    )
    assert await strix.say("look up owls") == ["Found."]
    assert model.requests[1].body["messages"][-1]["content"] == model.requests[0].answer["content"]
    assert strix.last_run()["untrusted"]


async def test_refused_thinking_is_stripped_and_later_thinking_kept(strix, model):
    rebound = error(400, message="Invalid `signature`: it is bound to a different conversation")
    model.script(call("list_memories"), rebound, call("glob", pattern="*"), say("Fine."))
    assert await strix.say("hi") == ["Fine."]
    assert json.dumps(model.requests[-1].body["messages"]).count('"type": "thinking"') == 1


async def test_an_edit_to_memory_in_mid_turn_leaves_the_transcript_alone(strix, model):
    model.script(call("set_memory", label="patterns", value="Up at six."), call("list_memories"), say("Ok."))
    assert await strix.say("I get up at six") == ["Ok."]
    assert model.requests[0].body["system"] == model.requests[2].body["system"]


async def test_a_bug_in_a_step_fails_that_turn_and_frees_the_conversation(strix, model, monkeypatch):
    def broken(*arguments):
        raise ValueError(f"odd, and it names {model.key}")

    with monkeypatch.context() as patch:
        patch.setattr(opening, "build", broken)
        (told,) = await strix.say("hi")
    assert "ValueError: odd" in told
    history = await (await strix.client()).get_workflow_handle(strix.last_run()["id"]).fetch_history()
    assert model.key not in told + "".join(map(str, history.events))
    assert await strix.say("again") == ["ok"]


async def test_a_question_that_ends_in_hidden_thinking_gets_one_more_step(strix, model):
    noted = call("journal", topics=["inbox"], user_stated="asked", my_intent="answer")
    model.script(call("read", path="state/inbox.md"), noted, silence(), say("Nothing is in it."))
    assert await strix.say("what is in my inbox") == ["Nothing is in it."]
    assert "seen nothing" in model.requests[3].last_text

    for words, script in [
        ("anything new?", [noted, silence(), silence()]),  # it is told once, and may still keep silent
        ("the boiler man comes on Friday", [noted, silence()]),
        ("who knows?", [silence()]),
    ]:
        model.requests.clear()
        model.script(*script)
        assert (await strix.say(words), len(model.requests)) == ([], len(script))


async def test_a_key_with_no_workspace_is_named_and_the_message_kept(strix, model):
    model.workspace = "wrkspc_1"
    number = strix.send("hi")
    (told,) = await until(strix.said)
    assert "ANTHROPIC_WORKSPACE_ID" in told and "kept" in told
    strix.configure(ANTHROPIC_WORKSPACE_ID="wrkspc_1")
    await strix.handled(number)
    assert strix.said() == [told, "ok"]


async def test_search_that_is_off_for_the_organisation_is_left_out_with_one_notice(strix, model):
    model.search_is_on = False
    told, answer = await strix.say("hi")
    assert "Web search is off" in told and answer == "ok"
    assert await strix.say("again") == ["ok"]
    assert "web_search" not in model.requests[-1].tools


async def test_a_tool_that_the_provider_refuses_is_left_out_by_name(strix, model, monkeypatch):
    async def with_one_more(home, usual=registry.definitions):
        return [{"name": "odd", "input_schema": {"type": "object"}}, *await usual(home)]

    monkeypatch.setattr(registry, "definitions", with_one_more)
    model.script(error(400, message="tools.0.custom.input_schema: JSON schema is invalid"))
    told, answer = await strix.say("hi")
    assert "without the tool odd" in told and answer == "ok"
    assert model.requests[1].tools == model.requests[0].tools[1:]


async def test_odd_text_goes_back_as_it_came_and_half_an_emoji_costs_one_character(strix, model):
    model.script(calls(text("\n\n"), call("list_memories")), text("Done \ud83d!"))
    assert await strix.say("hi") == ["Done \ufffd!"]
    assert model.requests[1].body["messages"][1]["content"] == model.requests[0].answer["content"]


async def test_slips_in_arguments_are_put_right_or_refused(strix, model):
    spilled = call("set_reminder", text='tea</parameter>\n<parameter name="when">at 5', when="in 1 hour")
    model.script(spilled, say("Caf\\u00e9:\\n- one\\n- two"))
    assert await strix.say("hi") == ["Café:\n- one\n- two"]
    assert "markup" in model.requests[1].last_text and not open_reminders.listing(strix.home)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"items": '[{"text": "a\\u00e9"}]', "when": "null"}, {"items": [{"text": "aé"}]}),
        ({"text": "null"}, None),
        ({"text": "[1, 2]"}, None),
        ({"text": r"It is in C:\notes\new"}, None),
        ({"text": r"Write `\u00e9\n\n` or `</parameter>`"}, None),
        ({"content": r"print('\u00e9\n\n') </parameter>"}, None),
    ],
)
def test_only_what_has_one_reading_is_changed(given, meant):
    schema = {"properties": {"items": {"type": "array"}, "text": {"type": "string"}}, "required": ["text"]}
    assert arguments.repaired(given, schema) == (meant or given)
    assert not arguments.refusal(given)
