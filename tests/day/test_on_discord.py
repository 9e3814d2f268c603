"""What reaches their phone: each new message is a notification, and a change in place is none."""

import asyncio
import time
from datetime import UTC, datetime

import pytest

from bot.discord import store
from bot.discord.gateway import DiscordBot
from core import clock
from drill.fakes.anthropic import call
from drill.fakes.discord import FakeDiscord
from drill.stage import until
from state import commands
from state.messaging import channels, deliveries
from state.tasks import tasks


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        fake.world.interaction_seconds = 60
        yield fake
        assert (fake.world.refused, fake.world.pings) == ([], [])


@pytest.fixture
def settings(discord):
    return discord.env


@pytest.fixture(autouse=True)
async def bot(strix, discord):
    bot = DiscordBot(strix.home)
    running = asyncio.create_task(bot.run())
    await until(lambda: bot.ready and discord.world.commands)
    yield
    await bot.close()
    await running


async def showing(discord, words):
    """The id of the newest message, once it has these words."""
    await until(lambda: discord.posts() and words in discord.texts()[-1], 30)
    return discord.posts()[-1]["id"]


async def redrawn(strix, message):
    """Has the worker draw a message again, as it does whenever one of its cards changes."""
    await until(lambda: not deliveries.stale(strix.home))
    post = store.part_in(strix.home, int(message)).post
    strix.home.ledger.update("posts", post, stale=1)
    channels.wake(strix.home, "discord")
    await until(lambda: not deliveries.stale(strix.home))


async def test_a_routine_is_one_message_and_needs_no_model_after_its_start(strix, discord, model):
    (strix.home.workspace / "state/routines").mkdir()
    (strix.home.workspace / "state/routines/morning.md").write_text("- Shower (10m)\n- @everyone\n- Eat\n")
    model.script(call("start_routine", name="morning", by="in 40m", done=True))
    discord.say("walk me through my morning")
    message = await showing(discord, "step 1 of 3: Shower")
    await strix.idle()
    assert "<t:" in discord.texts()[0]
    discord.press(message, "Next")
    await showing(discord, "step 2 of 3")
    discord.say("next")
    await showing(discord, "step 3 of 3: Eat")
    discord.press(message, "Skip")
    await showing(discord, "the last step")
    assert (len(discord.posts()), len(model.requests)) == (1, 1)


async def test_from_what_now_to_done_takes_two_messages(strix, discord, model):
    entries = [{"text": "taxes"}, {"text": "fold", "minutes": 15}]
    commands.call(commands.Request(strix.home), "add-tasks", entries=entries)
    discord.say("what now?")
    offer = await showing(discord, "taxes (t1)")
    discord.press(offer, "Not now")
    await showing(discord, "fold (t2)")
    discord.press(offer, "Start")
    session = await showing(discord, "🎯 fold")
    discord.say("task: buy a card for gran")
    await until(lambda: "📝 1 on your list" in discord.texts()[1])
    discord.press(session, "Done")
    await until(lambda: "✅ Done: fold (t2)" in discord.texts()[1])
    await until(lambda: "What now?" in discord.controls(offer))
    discord.press(offer, "What now?")
    await until(lambda: discord.texts()[0].startswith("buy a card for gran (t3)"))
    assert (len(discord.posts()), model.requests) == (3, [])  # the third is the receipt for the task


async def test_a_focus_from_a_slash_command_changes_in_place_and_rings_once(discord):
    answer = discord.command("focus", duration="3s", text="essay")
    await until(lambda: answer.text)
    await until(lambda: sum("Time is up" in text for text in discord.texts()) == 2)  # the first, and the ring
    discord.press(await showing(discord, "Time is up"), "Ten more minutes")
    await showing(discord, "🎯 essay")


async def test_a_replan_is_shown_accepted_with_one_tap_and_undone(strix, discord, model):
    answer = discord.command("task", text="form", at="tomorrow 8:00", important=True)
    await until(lambda: answer.text)
    model.script(call("replan", on="tomorrow", start="14:00", done=True))
    discord.say("I can't start before two tomorrow")
    plan = await showing(discord, "14:00-14:30 form")
    await strix.idle()
    before = tasks.get(strix.home, 1).slot
    discord.press(plan, "Use this plan")
    await until(lambda: tasks.get(strix.home, 1).slot == before + 6 * 3600)
    await showing(discord, "is set")
    await redrawn(strix, plan)
    discord.press(await showing(discord, "is set"), "Undo")
    await until(lambda: tasks.get(strix.home, 1).slot == before)
    await until(lambda: list(discord.controls(plan)) == ["Use this plan"])
    answer = discord.command("replan", **{"from": "tomorrow 15:00"})
    await until(lambda: "15:00-15:30 form" in (answer.text or ""))
    assert len(model.requests) == 1


async def test_a_plan_that_replaces_an_outdated_one_stays_in_sight_with_its_button(strix, discord):
    request = commands.Request(strix.home)
    commands.call(request, "task", text="form", at="tomorrow 8:00")
    answer = discord.command("replan", **{"from": "tomorrow 15:00"})
    await until(lambda: answer.text and strix.home.ledger.one("SELECT 1 FROM discord_parts"))
    plan = discord.posts()[-1]["id"]
    commands.call(request, "task", text="letter", on="tomorrow")
    discord.press(plan, "Use this plan")
    await showing(discord, "have another look")
    await redrawn(strix, plan)
    assert "letter (t2)" in discord.texts()[-1]
    button = discord.controls(plan)["Use this plan"]
    for _ in range(2):  # a double tap
        answer = discord.press(plan, button)
        await until(lambda answer=answer: answer.text)
    await redrawn(strix, plan)
    assert discord.controls(plan).keys() & {"Use this plan", "Undo"} == {"Undo"}
    commands.call(request, "undo")
    await until(lambda: discord.controls(plan).keys() & {"Use this plan", "Undo"} == {"Use this plan"})
    assert "is set" not in discord.texts()[-1]


async def test_the_days_message_comes_in_a_lapse_and_one_press_starts_fresh(strix, discord):
    home, hours = strix.home, (datetime.now(UTC).hour - 12 + 14) % 24 - 14  # a zone in which it is about noon
    commands.call(commands.Request(home), "travel", zone=f"Etc/GMT{hours:+d}")
    with home.ledger.transaction(), clock.using(lambda: time.time() - 5 * 86_400):
        commands.call(commands.Request(home), "task", text="Tidy the shed", on="today")
        commands.call(commands.Request(home), "task", text="Pay the gas bill", due="in 4 days")
        home.ledger.put("matters_looked", clock.now())
    message = await showing(discord, "Pay the gas bill")
    assert {"Pay the gas bill", "Done", "Start fresh"} <= discord.controls(message).keys()
    discord.press(message, "Start fresh")
    await until(lambda: "Undo" in discord.controls(message))
    assert (tasks.get(home, 1).planned, len(discord.posts())) == (None, 1)
    discord.press(message, "Undo")
    await until(lambda: tasks.get(home, 1).planned)
