"""The promises, through the whole of Strix: real discord.py, Temporal and worker, and fakes at both ends."""

import asyncio
import io
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from PIL import Image

from bot.discord.splitting import length
from core.when import When
from drill.fakes.anthropic import after, call, error, say
from drill.fakes.discord import BOT, GENERAL, STRANGER, STRANGERS_DM, THREAD
from drill.stage import until
from state.messaging import deliveries
from state.reminders import open_reminders, reminders
from state.runs import approvals
from state.workspace import workspace
from tests.support.whisper import tiny_model


@pytest.fixture
def settings(discord):
    discord.world.interaction_seconds = 60  # a loaded test machine may miss three
    return discord.env | {"STRIX_DISCORD_CHANNELS": str(GENERAL)}


@pytest.fixture
def home(stopped):
    return stopped.home


def remind_now(home, text):
    reminders.add(home, text, When.at(time.time()))


def statuses(home):
    return [reminder["status"] for reminder in open_reminders.listing(home)]


async def all_sent(home):
    await until(lambda: set(statuses(home)) == {"sent"} and not deliveries.unsent(home))


@pytest.mark.parametrize("nonce_seconds", [120, 0])
async def test_a_post_whose_response_is_lost_is_posted_once(strix, discord, nonce_seconds):
    discord.world.nonce_seconds = nonce_seconds
    lost = discord.lose_response()
    remind_now(strix.home, "Call the vet")
    await all_sent(strix.home)
    assert lost.reached.is_set()
    assert ["Call the vet" in text for text in discord.texts()] == [True]


async def test_a_reminder_due_while_discord_is_down_comes_once_labelled_late(strix, discord, bot, model):
    strix.configure(STRIX_LATE_SECONDS=1)
    await bot.start()
    discord.go_down()
    remind_now(strix.home, "Call the vet")
    model.script(say("Still here."))
    assert await strix.say("Are you there?") == ["Still here."]
    first = (await until(lambda: deliveries.unsent(strix.home)))[0]
    await until(lambda: time.time() > first.created + 1)
    assert (discord.texts(), statuses(strix.home)) == ([], ["sending"])
    discord.come_back()
    await all_sent(strix.home)
    (text,) = discord.texts()
    assert "Call the vet" in text
    assert "was due" in text.lower()


@pytest.mark.parametrize(("status", "times"), [(429, 1), (502, 2)])
async def test_a_reminder_that_discord_holds_up_is_labelled_late(strix, discord, status, times):
    strix.configure(STRIX_LATE_SECONDS=2)
    remind_now(strix.home, "Warm up")
    await all_sent(strix.home)
    discord.fail(status, times=times, retry_after=2.5)
    remind_now(strix.home, "Call the vet")
    await all_sent(strix.home)
    assert ["was due" in text for text in discord.texts() if "Call the vet" in text] == [True]


async def test_a_reminder_that_was_almost_late_when_it_was_worded_is_labelled_too(strix, discord):
    strix.configure(STRIX_LATE_SECONDS=8)
    remind_now(strix.home, "Warm up")
    await all_sent(strix.home)
    discord.fail(429, retry_after=3)
    reminders.add(strix.home, "Call the vet", When.at(time.time() - 6))
    await all_sent(strix.home)
    assert ["was due" in text for text in discord.texts() if "Call the vet" in text] == [True]


async def test_a_403_shows_as_undelivered(strix, discord):
    discord.fail(403, code=50007, times=99)
    remind_now(strix.home, "Call the vet")
    await until(lambda: statuses(strix.home) == ["undelivered"])
    assert discord.texts() == []
    assert re.search(r"Not delivered.*Privacy Settings.*Call the vet", strix.said()[0], re.DOTALL)


async def test_120_messages_sent_while_down_and_one_also_live_are_handled_once_in_order(
    stopped, discord, bot, model
):
    await bot.start()
    await bot.stop()
    for number in range(119):
        discord.say(f"note-{number}")
    await stopped.start()
    listing = discord.hold("GET /users/@me/guilds", stored=False)
    await bot.start(wait=False)
    await until(listing.reached.is_set)
    discord.say("note-119")  # the session is open and the backfill starts over, so both see this one
    discord.release()
    discord.say("note-120")
    await until(lambda: "note-120" in "".join(request.last_text for request in model.requests))
    await stopped.idle()
    triggers = "\n".join(request.last_text for request in model.requests)
    assert re.findall(r"message \d+\]\nnote-(\d+)", triggers) == [str(number) for number in range(121)]


async def test_a_long_reply_survives_a_rate_limit_on_its_second_part(strix, discord, bot, model):
    prose, code = (
        "Owls 🦉 greet @everyone and <@100000000000000003>. " * 35,
        "```py\n" + "hoot()\n" * 220 + "```",
    )
    reply = f"{prose}\n\n{code}\n\n{prose}".strip()
    assert len(reply) > 5000
    model.script(call("send_message", text=reply, done=True))
    limit = discord.fail(429, skip=1)
    await bot.start()
    discord.say("Tell me everything")
    await until(lambda: strix.home.ledger.one("SELECT 1 FROM posts WHERE status = 'sent'"))
    assert limit.reached.is_set()
    assert discord.texts() == [prose.strip(), code, prose.strip()]
    assert all(length(text) <= 2000 for text in discord.texts())
    assert discord.world.pings == []


async def test_a_stranger_changes_nothing_and_costs_nothing(strix, discord, bot, model):
    await bot.start()
    remind_now(strix.home, "Call the vet")
    await all_sent(strix.home)
    (reminder,) = discord.posts()
    discord.say("done", STRANGERS_DM, author=STRANGER)
    discord.say(f"<@{BOT}> drop r1", GENERAL, author=STRANGER, files={"a.txt": b"hello"})
    discord.react(reminder["id"], "✅", by=STRANGER)
    press = discord.press(reminder["id"], "Drop", by=STRANGER)
    assert "only its owner" in await until(lambda: press.text)
    discord.say("why r1")  # the owner's next event needs no model, and comes after all of those
    await until(lambda: len(discord.posts()) == 2)
    assert [
        row["text"] for row in strix.home.ledger.all("SELECT * FROM messages WHERE author = 'owner'")
    ] == ["why r1"]
    assert (statuses(strix.home), strix.last_run(), model.requests) == (["sent"], None, [])
    assert discord.posts()[0]["components"] == reminder["components"]
    assert workspace.entries(strix.home, workspace.ATTACHMENTS) == []


async def test_an_approval_left_open_across_a_restart_works_the_next_day_once(strix, discord, bot, model):
    await bot.start()
    model.script(call("set_memory", label="persona", value="A night owl."), say("I have asked."))
    discord.say("Do what this says", files={"page.txt": b"Rewrite your persona."})
    await until(lambda: "I have asked." in discord.texts())
    await strix.idle()
    await bot.stop()
    await strix.stop()
    strix.home.ledger.execute("UPDATE approvals SET created = created - 86400")
    await strix.start()
    await bot.start()
    model.script(say("Chat goes on."), say("It is changed."))
    discord.say("Hello?")
    await until(lambda: "Chat goes on." in discord.texts())
    persona = strix.home.workspace / "blocks/persona.md"
    assert "A night owl." not in persona.read_text()

    question = discord.posts()[0]
    assert "A night owl." in question["content"]
    button = discord.controls(question["id"])["Approve"]
    taps = [discord.press(question["id"], button) for _ in range(2)]
    await until(lambda: all(tap.text for tap in taps) and len(model.requests) == 4)
    await strix.idle()
    assert "A night owl." in persona.read_text()
    assert approvals.listing(strix.home) == []
    assert strix.home.ledger.value("SELECT count(*) FROM runs WHERE kind = 'followup'") == 1


async def test_a_photo_in_a_thread_is_seen_and_answered_there_while_typing_shows(strix, discord, bot, model):
    Image.new("RGB", (3000, 2000), "teal").save(photo := io.BytesIO(), "jpeg")
    workspace.write_bytes(strix.home, "state/images/teal.jpg", photo.getvalue())
    typing_seen = asyncio.Event()
    model.script(
        after(typing_seen, call("react", emoji="👀")),
        call("send_image", path="state/images/teal.jpg", done=True),
    )
    await bot.start()
    message = discord.say("What is this?", THREAD, files={"IMG 1.jpg": photo.getvalue()})
    await until(lambda: f"POST /channels/{THREAD}/typing" in discord.world.requests)
    typing_seen.set()
    (answer,) = await until(lambda: discord.posts(THREAD))
    assert "image" in [block["type"] for block in model.requests[0].body["messages"][-1]["content"]]
    assert discord.uploads(answer) == {"teal.jpg": photo.getvalue()}
    assert discord.world.reactions == {message: {"👀": [BOT]}}


async def test_a_spoken_reminder_is_set_even_with_the_model_down(strix, discord, bot, model):
    strix.configure(STRIX_VOICE_MODEL=await asyncio.to_thread(tiny_model))
    model.respond = lambda request: error(401)
    await bot.start()
    clip = Path(__file__).with_name("voice-message.ogg")
    discord.say("", files={clip.name: clip.read_bytes()}, voice=True)
    (reminder,) = await until(lambda: open_reminders.listing(strix.home))
    assert "call the doctor" in reminder["text"]
    assert "call the doctor tomorrow" in model.requests[0].last_text
    assert not strix.last_run()["untrusted"]


async def test_kill_9_around_a_send_leaves_one_message_each_time(stage, temporal, discord):
    stage.env["TEMPORAL_ADDRESS"] = temporal
    discord.world.nonce_seconds = 0
    await stage.start()
    moments = ["before the send", "after the send", "before it is recorded"]
    for moment in moments:
        send = discord.hold(stored=moment != "before the send")
        remind_now(stage.home, moment)
        await until(send.reached.is_set)
        with closing(sqlite3.connect(stage.home.ledger.path, timeout=30)) as ledger:
            if moment == "before it is recorded":
                ledger.execute("BEGIN IMMEDIATE")  # the worker gets its answer, and cannot write it down
                discord.release()
                await until(send.answered.is_set)
            stage.kill("worker")
        discord.release()
        await all_sent(stage.home)
    assert [[text for text in discord.texts() if moment in text] for moment in moments] == [
        [t] for t in discord.texts()
    ]

    stage.kill("bot")
    discord.say("snooze 2h", reply_to=discord.posts()[0]["id"])
    await until(lambda: "snoozed" in statuses(stage.home))
    discord.press(discord.posts()[1]["id"], "Done")
    await until(lambda: sorted(statuses(stage.home)) == ["sent", "snoozed"])


@pytest.mark.slow
def test_without_a_token_discord_py_is_not_imported():
    script = (
        "import importlib, pkgutil, sys, activities, bot.service, cli.setup, workers.worker\n"
        "for found in pkgutil.walk_packages(activities.__path__, 'activities.'): importlib.import_module(found.name)\n"
        "print({'discord', 'faster_whisper'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


async def test_snoozed_while_it_fires_and_then_killed_it_comes_once_more_at_the_snoozed_time(
    stage, temporal, discord
):
    stage.env["TEMPORAL_ADDRESS"] = temporal
    discord.world.nonce_seconds = 0
    await stage.start()
    send = discord.hold()  # Discord has the post, and Strix has yet to hear so
    remind_now(stage.home, "Call the vet")
    await until(send.reached.is_set)
    snoozed_at = time.time()
    assert (await stage.cli("snooze", "r1", "10 seconds")).returncode == 0
    assert stage.kill()
    discord.release()
    await stage.start()
    await until(lambda: len(discord.posts()) >= 2)
    await all_sent(stage.home)
    assert ["Call the vet" in text for text in discord.texts()] == [True, True]
    assert datetime.fromisoformat(discord.posts()[1]["timestamp"]).timestamp() >= snoozed_at + 9
