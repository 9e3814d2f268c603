"""What the person sees of a turn, whatever the model does."""

import asyncio
import json

import pytest

from activities.tools import registry
from drill.fakes.anthropic import after, call, calls, say, silence, text, web_search
from drill.stage import until
from state.memory import journal


async def test_a_plain_reply_takes_one_small_model_call(strix, model):
    model.script(say("Hello."))
    assert await strix.say("hi") == ["Hello."]
    assert len(model.requests) == 1
    assert model.requests[0].size <= 28_000
    assert model.requests[0].last_text.endswith("\nhi")


async def test_a_block_written_in_one_turn_is_in_the_next_prompt(strix, model):
    model.script(calls(call("create_memory", label="pets", value="A cat, Miso."), say("Noted.")))
    await strix.say("my cat is Miso")
    await strix.say("and?")
    assert "A cat, Miso." in json.dumps(model.requests[1].body["system"])
    assert "You: Noted." in model.requests[1].text


async def test_the_cached_prefix_is_the_same_from_turn_to_turn(strix, model):
    await strix.say("one")
    await strix.execute("two")
    first, second = (json.dumps([r.body["tools"], r.body["system"]]) for r in model.requests[:2])
    assert first == second
    assert "cache_control" in model.requests[0].body["system"][-1]
    assert model.requests[1].answer["usage"]["cache_read_input_tokens"] > 3000


async def test_plain_text_reaches_a_direct_message_but_never_leaves_a_tick(strix, model):
    model.script(text("Just text."), text("Musing."), text("Working."))
    assert await strix.say("hi") == ["Just text."]
    await strix.perch()
    await strix.execute("work")
    assert len(model.requests) == 3
    assert strix.said() == ["Just text."]


async def test_text_beside_a_tool_call_is_delivered_if_nothing_else_is(strix, model):
    model.script(calls(text("It is Tuesday."), call("list_memories")), silence())
    assert await strix.say("what day is it") == ["It is Tuesday."]


async def test_text_after_a_reply_is_not_a_second_reply(strix, model):
    model.script(call("react", emoji="👍"), text("I reacted."))
    assert await strix.say("thanks") == ["👍"]


async def test_silence_is_an_answer_and_leaves_a_journal_entry(strix, model):
    model.script(silence())
    assert await strix.say("the boiler man comes on Friday") == []
    assert journal.last(strix.home, 5)[-1]["user_stated"] == "the boiler man comes on Friday"


async def test_six_fragments_get_one_answer(strix, model):
    gate = asyncio.Event()
    model.script(after(gate, say("Too early.")), say("All six."))
    strix.send("one")
    await until(lambda: model.requests)
    for fragment in ("two", "three", "four", "five", "six"):
        strix.send(fragment)
    gate.set()
    await strix.idle()
    assert strix.said() == ["All six."]
    joined = model.requests[1].last_text
    assert joined.index("\ntwo") < joined.index("\nfour") < joined.index("\nsix")


@pytest.mark.parametrize("answer", [say, text])
async def test_a_reply_is_withheld_twice_at_most(strix, model, answer):
    def interrupted(request):
        if len(model.requests) <= 3:
            strix.send(f"more {len(model.requests)}")
        return answer(f"answer {len(model.requests)}")

    model.respond = interrupted
    strix.send("start")
    await strix.idle()
    assert strix.said() == ["answer 3", "answer 4"]


async def test_a_message_from_another_channel_waits_for_its_own_turn(strix, model):
    gate = asyncio.Event()
    model.script(after(gate, say("Local.")), silence())
    strix.send("here")
    await until(lambda: model.requests)
    strix.send("elsewhere", channel="discord:42")
    gate.set()
    await strix.idle()
    assert strix.said() == ["Local."]
    assert [request.step for request in model.requests] == [0, 0]
    assert "They: here" not in model.requests[1].text  # a shared channel is not shown the private chat


async def test_stop_ends_the_turn_at_once_and_the_next_message_is_answered(strix, model):
    model.script(after(asyncio.Event(), say("Never.")), say("Here."))
    first = strix.send("write a novel")
    await until(lambda: model.requests)
    assert await strix.say("Stop!") == ["Stopped. `retry chat-1` picks it up again."]
    await strix.handled(first)
    assert strix.last_run()["status"] == "cancelled"
    assert await strix.say("hi") == ["Here."]


async def test_stop_with_nothing_running_is_for_the_agent(strix, model):
    assert await strix.say("stop") == ["ok"]


async def test_near_identical_messages_end_the_turn(strix, model):
    model.respond = lambda request: call(
        "send_message", text=f"Do not forget the milk, number {request.step}"
    )
    *posted, last = await strix.say("hi")
    assert len(posted) == 3
    assert "I stopped" in last


async def test_fifty_messages_in_one_step_post_a_few(strix, model):
    model.script(calls(*(call("send_message", text=f"Wake up {n}") for n in range(50))), silence())
    assert len(await strix.say("hi")) == 3


async def test_two_calls_in_alternation_end_the_turn(strix, model):
    model.respond = lambda request: call("list_memories") if request.step % 2 else call("glob", pattern="*")
    (said,) = await strix.say("hi")
    assert "kept repeating itself" in said
    assert len(model.requests) < 25


async def test_steps_are_capped_with_a_warning_before_the_last(strix, model):
    strix.configure(STRIX_MAX_STEPS=4)
    model.respond = lambda request: call("glob", pattern=f"{request.step}*")
    (said,) = await strix.say("hi")
    assert "limit of 4 steps" in said
    assert ["last step" in request.last_text for request in model.requests] == [False, False, False, True]


async def test_whichever_tool_raises_the_person_gets_an_answer(strix, model, monkeypatch):
    async def broken(call, arguments):
        raise RuntimeError("a bug")

    tools = await registry.available(strix.home)
    for name, tool in tools.items():
        with monkeypatch.context() as patch:
            patch.setitem(registry.built_in(), name, type(tool)(**vars(tool) | {"run": broken}))
            model.script(call(name), text(f"Sorry about {name}."), *[silence()] * (name == "send_message"))
            before = len(model.requests)
            (said,) = await strix.say("try it")
        assert model.requests[before + 1].results[0]["is_error"]
        assert said == f"Sorry about {name}." or (name == "send_message" and "could not send" in said)


async def test_an_unknown_tool_and_wrong_arguments_are_errors_that_the_model_can_read(strix, model):
    model.script(calls(call("send_mesage", text="x"), call("set_reminder", text="x")), say("Mended."))
    assert await strix.say("hi") == ["Mended."]
    unknown, wrong = (result["content"] for result in model.requests[1].results)
    assert "Did you mean send_message?" in unknown
    assert "when: Field required" in wrong


async def test_a_huge_result_is_cut_and_the_rest_can_be_read(strix, model, monkeypatch):
    async def flood(call, arguments):
        return "".join(f"line {n}\n" for n in range(500_000))

    tool = registry.built_in()["list_memories"]
    monkeypatch.setitem(registry.built_in(), tool.name, type(tool)(**vars(tool) | {"run": flood}))

    def respond(request):
        if request.step == 1:
            return call(
                "read", path=request.last_text.rpartition("is in ")[2].partition(":")[0], offset=499_990
            )
        return say("Read it.") if request.step else call("list_memories")

    model.respond = respond
    assert await strix.say("go") == ["Read it."]
    assert model.requests[1].size < 60_000
    assert "line 499999" in model.requests[2].last_text


async def test_a_huge_message_is_kept_whole_and_shown_in_part(strix, model):
    await strix.say("word " * 190_000 + "END")
    assert model.requests[0].size < 80_000
    (saved,) = (strix.home.workspace / "state/results").iterdir()
    assert saved.read_text().endswith("END")


async def test_a_final_reply_runs_last_and_only_if_the_rest_worked(strix, model):
    model.script(
        calls(say("I'll remind you."), call("set_reminder", text="vet", when="when I get home")),
        calls(call("send_message", text="Saved."), call("write", path="../outside", content="x")),
        say("When is that?"),
    )
    assert await strix.say("remind me") == ["When is that?"]


async def test_the_same_source_id_is_the_same_message(strix, model):
    assert await strix.say("hi", source_id="x") == ["ok"]
    await strix.say("hi", source_id="x")
    assert len(model.requests) == 1


async def test_the_answer_after_one_sec_is_not_lost(strix, model):
    model.script(call("send_message", text="One sec, looking."), call("list_memories"), text("It is Friday."))
    assert await strix.say("when is it") == ["One sec, looking.", "It is Friday."]


async def test_text_after_a_reply_is_sent_only_if_something_was_looked_up_since(strix, model):
    model.script(
        calls(call("send_message", text="Ich schaue nach."), call("list_memories")), text("Freitag.")
    )
    assert await strix.say("wann ist es") == ["Ich schaue nach.", "Freitag."]
    model.script(
        call("send_message", text="Let me note that."), call("write", path="a.md", content="x"), text("Done.")
    )
    assert await strix.say("the boiler man comes on Friday") == ["Let me note that."]


async def test_text_beside_a_final_reminder_is_delivered_unless_the_reminder_is_refused(strix, model):
    def setting(when):
        return calls(text(f"Friday, so {when}."), call("set_reminder", text="x", when=when, done=True))

    model.script(setting("whenever"), setting("in 2 hours"))
    (both,) = await strix.say("when is it? remind me")
    answer, receipt = both.split("\n\n")
    assert (receipt[:11], answer) == ("Reminder r1", "Friday, so in 2 hours.")


async def test_only_the_text_after_a_search_is_the_answer(strix, model):
    model.script(calls(text("I'll look."), web_search("hours"), text("It opens "), text("at 9.")))
    assert await strix.say("when does it open") == ["It opens at 9."]


async def test_a_message_that_waited_is_shown_with_the_stop_that_followed_it(strix, model):
    model.script(after(asyncio.Event(), silence()))
    strix.send("tidy up")
    await until(lambda: model.requests)
    strix.send("and delete the drafts")
    await strix.say("stop")
    shown = model.requests[-1].last_text
    assert shown.endswith("\nstop") and "\nand delete the drafts" in shown
