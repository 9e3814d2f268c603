"""Forgetting from chat, and the weekly note, through real turns."""

from core import clock
from drill.fakes.anthropic import call, calls, say, silence, text
from drill.stage import until
from state.memory.summaries import condensing
from state.runs import approvals, runs
from tests.support.memory import entry, lines, put


def holders(home):
    files = [*home.workspace.rglob("*.*"), *home.run.glob("strix.db*"), *home.run.glob("recall.db*")]
    return [path.name for path in files if b"quillfeath" in path.read_bytes().lower()]


async def test_forget_that_shows_what_would_go_and_it_goes_on_one_tap(strix, model):
    await strix.say("Nice day. I see Dr. Quillfeather on Fridays.")
    model.script(calls(call("forget", words="Quillfeather"), say("Gone.")), silence())
    (request,) = await strix.say("forget that")
    assert "- I see Dr. Quillfeather on Fridays." in request and "Nice day" not in request
    assert holders(strix.home)
    asked = len(model.requests)
    approvals.answer(strix.home, "a1", True)
    await until(lambda: approvals.get(strix.home, "a1").settled)
    await strix.idle()
    assert strix.said()[-1].startswith("Forgotten.")
    assert (holders(strix.home), len(model.requests)) == ([], asked)


async def test_a_week_is_condensed_in_one_silent_call_and_reaches_the_next_prompt(strix, model):
    home = strix.home
    put(
        home,
        "state/logs/journal.jsonl",
        lines(entry(clock.iso(clock.now() - 7 * 86_400), "Lent Ana the ladder")),
    )
    model.script(text("Still open: Ana has the ladder."))
    condensing.advance(home)
    await strix.ended(runs.latest(home)[0].id)
    condensing.advance(home)
    assert (len(model.requests), strix.said()) == (1, [])
    await strix.say("hi")
    assert "Still open: Ana has the ladder." in model.requests[-1].last_text
