"""Memory as whole turns use it, on a real Temporal server."""

import asyncio
import re
import time

from core.when import When
from drill.fakes.anthropic import after, call, calls, say, silence
from drill.stage import until
from state.home import Home
from state.jobs import jobs
from state.memory import forget
from state.memory.git import history
from state.memory.sentences import Phrase
from state.reminders import reminders
from state.transfer import backup
from state.transfer.restore import restore
from tests.support.memory import edit_in_letta, entry, lines, put, text
from tests.support.running import Running


async def test_what_was_said_is_committed_journalled_and_recalled_without_the_models_help(strix, model):
    model.script(calls(call("set_memory", label="current_focus", value="The move."), say("Noted.")))
    await strix.say("The spare key is under the geranium")
    change = history.log(strix.home, with_logs=True)[0]
    assert (change.run, change.by) == (strix.last_run()["id"], "Strix")
    assert [path.partition("-")[0] for path in change.files] == [
        "blocks/current_focus.md",
        "state/logs/journal",
    ]
    model.script(call("recall", query="where is the spare key"), say("Under the geranium."))
    await strix.say("Where did I put it?")
    assert time.strftime("%Y-", time.gmtime(change.at)) in strix.results()[0][2]
    assert "under the geranium" in strix.results()[0][2]


async def test_the_prompt_spans_files_and_has_what_bears_on_the_message(strix, model):
    old = [entry(f"2024-0{1 + n // 30}-01T10:{n:02}:00Z", f"filler {n}.") for n in range(50)]
    put(strix.home, "state/logs/journal.jsonl", lines(entry("2023-05-01", "Harker serviced the boiler")))
    put(strix.home, "state/logs/journal-2024-01.jsonl", lines(*old[:30]))
    put(strix.home, "state/logs/journal-2024-02.jsonl", lines(*old[30:]) + '{"t": "2024-02-01T11')
    put(strix.home, "state/people/ines.md", "Allergic to sesame.")
    await strix.say("Ines says the boiler is rattling")
    prompt = model.requests[-1].text
    assert [words for words in ("filler 11.", "filler 49.", "Harker", "sesame") if words not in prompt] == []
    assert "filler 10." not in prompt
    assert prompt.count("is rattling") == 1


async def test_a_corrupt_block_stops_no_turn_and_is_mentioned_once(strix, model):
    put(strix.home, "blocks/persona.md", "I am a barn owl.")
    await strix.say("one")
    put(strix.home, "blocks/persona.md", b"\0\xff")
    await strix.say("two")
    await strix.say("three")
    assert "I am a barn owl." in model.requests[-1].text
    await until(lambda: sum("persona.md" in said for said in strix.said()) == 1)


async def test_a_background_turns_stale_write_is_refused(strix, model):
    chatted = asyncio.Event()
    model.script(after(chatted, call("set_memory", label="patterns", value="From the background.")))
    background = asyncio.create_task(strix.execute("Tidy up"))
    await until(lambda: model.requests)
    model.script(calls(call("set_memory", label="patterns", value="From the chat."), say("Done.")), silence())
    await strix.say("I work best at night")
    chatted.set()
    ((_, status, result),) = strix.results((await background).id)
    assert (status, "changed since" in result) == ("error", True)
    assert text(strix.home, "blocks/patterns.md") == "From the chat."


async def test_an_edit_in_letta_shows_in_the_next_turn_and_an_outage_stops_none(
    strix, model, letta_url, relay
):
    strix.configure(LETTA_BASE_URL=relay.url)
    await strix.say("one")
    edit_in_letta(letta_url, strix.home, "persona", "Edited in Letta.")
    await strix.say("two")
    assert "Edited in Letta." in model.requests[-1].text
    relay.state = "cut"
    model.script(calls(call("set_memory", label="patterns", value="Night owl."), say("Noted.")))
    assert await strix.say("three") == ["Noted."]
    assert "Edited in Letta." in model.requests[-1].text


async def test_a_restored_home_rings_and_runs_jobs_with_no_temporal_data(stopped, model, tmp_path):
    """The first home's worker never ran, so Temporal has never heard of it."""
    reminders.add(stopped.home, "Feed the cat", When.at(time.time()))
    jobs.schedule(stopped.home, "digest", "Sum up the week", When.at(time.time()))
    stopped.home.ledger.execute("DELETE FROM wakes")  # as if another Temporal had taken them
    backup.backup(stopped.home, tmp_path / "b.tar.gz")
    restore(Home(tmp_path / "new", {}), tmp_path / "b.tar.gz")
    new = Running(tmp_path / "new", stopped.env)
    try:
        await new.start()
        await until(lambda: any("Feed the cat" in said for said in new.said()))
        await until(lambda: any("Sum up the week" in request.text for request in model.requests))
    finally:
        await new.stop()


async def test_forgetting_reaches_transcripts_and_spares_later_prompts(strix, model):
    await strix.say("My therapist is Quillfeather")
    system = model.requests[-1].body["system"]
    word = max(re.findall("[a-z]+", system[0]["text"][:2000]), key=len)  # one that only the prompt has
    for words in ("Quillfeather", word):
        forget.forget(strix.home, Phrase(words))
    assert b"Quillfeather" not in b"".join(file.read_bytes() for file in strix.home.run.glob("*.db*"))
    await strix.say("Hello again")
    assert "Quillfeather" not in model.requests[-1].text
    assert word in model.requests[-1].body["system"][0]["text"]
