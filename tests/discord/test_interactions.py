"""Buttons, menus and slash commands, with no worker, Temporal or model running."""

import sqlite3
import time
from contextlib import closing

import pytest

from drill.fakes.discord import GENERAL, STRANGER
from drill.stage import until
from state.messaging import posts
from state.runs import approvals, runs, spend
from state.schedule import reminders

PRIVATE = 1 << 6


@pytest.fixture(autouse=True)
def patient(discord):
    """A loaded test machine may miss three seconds; the test of a slow command shows how they are kept."""
    discord.world.interaction_seconds = 60


async def answer(interaction):
    return await until(lambda: interaction.text)


def statuses(home):
    return {reminder["text"]: reminder["status"] for reminder in reminders.listing(home)}


@pytest.fixture
async def command(discord, bot):
    await bot.start()
    await until(lambda: discord.world.commands)
    return lambda name, **options: answer(discord.command(name, **options))


@pytest.mark.parametrize(
    ("button", "words", "left", "open_"),
    [
        ("Done", "Done:", [], {}),
        ("Drop", "Dropped:", [], {}),
        ("Snooze", "Snoozed until", ["Done", "Drop"], {"Pills": "snoozed"}),
    ],
)
async def test_a_button_works_in_a_bot_that_never_saw_it_sent(
    home, discord, bot, ring, button, words, left, open_
):
    message = await ring("Pills")
    await bot.start()
    await answer(discord.press(message, button))
    (text,) = discord.texts()
    assert f"\n-# {words}" in text
    assert (list(discord.controls(message)), statuses(home)) == (left, open_)


async def test_each_longer_snooze_is_understood(home, discord, bot, ring):
    await bot.start()
    for label, least, most in [
        ("1 hour", 1, 1),
        ("3 hours", 3, 3),
        ("Tomorrow morning", 0, 34),
        ("A week", 167, 169),
    ]:
        await answer(discord.press(await ring(label), "Snooze longer…", label))
        ring_at = home.ledger.value("SELECT ring_at FROM occurrences ORDER BY id DESC")
        assert least <= round((ring_at - time.time()) / 3600) <= most


async def test_a_second_tap_on_a_stale_screen_changes_nothing(home, discord, bot, ring):
    await bot.start()
    message = await ring("Pills")
    stale = discord.controls(message)
    await answer(discord.press(message, "Done"))
    tap = discord.press(message, stale["Snooze"])
    await until(lambda: "already" in tap.text.lower())
    assert statuses(home) == {}


async def test_each_reminder_of_a_digest_is_answered_from_its_menus(home, discord, bot, ring):
    message = await ring("Bins", "Pills", "Rent", "Vet")
    await bot.start()
    await answer(discord.press(message, "Done…", "Bins", "Rent"))
    await answer(discord.press(message, "Snooze…", "Vet"))
    menus = {name: [o["label"] for o in menu["options"]] for name, menu in discord.controls(message).items()}
    assert menus == {"Done…": ["Pills", "Vet"], "Snooze…": ["Pills"], "Drop…": ["Pills", "Vet"]}
    assert statuses(home) == {"Pills": "sent", "Vet": "snoozed"}
    await answer(discord.press(message, "Drop…", "Pills", "Vet"))
    assert (discord.controls(message), statuses(home), len(discord.posts())) == ({}, {}, 1)


async def test_outcomes_that_do_not_fit_under_a_digest_follow_it(home, discord, bot, ring):
    texts = [f"{n} {'word ' * 10}".strip() for n in range(25)]
    message = await ring(*texts)
    await bot.start()
    discord.press(message, "Done…", *texts)
    await until(lambda: discord.texts()[-1].count("Done:") == 25)
    assert statuses(home) == {}


async def test_buttons_leave_a_reminder_that_was_answered_another_way(discord, bot, ring):
    await bot.start()
    answered, waiting = await ring("Pills"), await ring("Bins")
    discord.say("done", reply_to=answered)
    await until(lambda: not discord.controls(answered))
    assert "Done" in discord.controls(waiting)


async def test_the_first_answer_to_an_approval_stands(home, discord, bot, deliver):
    run = runs.get(home, runs.start(home, "exec", "1", "Fetch"))
    approvals.ask(home, "key", run, "bash", {}, "Run with network: curl example.org")
    await deliver()
    await bot.start()
    message = discord.posts()[0]["id"]
    stale = discord.controls(message)
    assert "Denied a1" in await answer(discord.press(message, "Deny"))
    discord.press(message, stale["Approve"])
    await until(lambda: "that stands" in discord.texts()[-1])
    assert (approvals.get(home, "a1")["status"], discord.controls(message)) == ("denied", {})


async def test_reminder_commands(home, command):
    assert "set for" in await command("remind", when="in 2 hours", text="call @everyone", important=True)
    assert reminders.listing(home)[0]["important"]
    assert "call @everyone" in await command("reminders")
    assert "whenever" in await command("remind", when="whenever", text="never set")
    assert list(statuses(home)) == ["call @everyone"]


async def test_today_shows_the_plan(home, command):
    (home.workspace / "state/today.md").write_text("# Today\n- Post the parcel\n")
    assert "Post the parcel" in await command("today")


async def test_quiet_and_budget(home, command):
    await command("quiet", until="2h")
    assert round((home.ledger.get("quiet_until") - time.time()) / 3600) == 2
    await command("quiet", until="off")
    assert not home.ledger.get("quiet_until")
    assert "$5" in await command("budget")
    await command("budget", usd=7.5)
    assert spend.cap(home) == 7.5


async def test_commands_about_runs(home, command):
    run = runs.start(home, "exec", "1", "Sort the inbox")
    runs.end(home, run, "failed", detail="The well ran dry.")
    assert "The well ran dry." in await command("why", id=run)
    assert "The well ran dry." in await command("status")
    await command("retry", id=run)
    assert runs.get(home, run)["status"] == "running"
    chat = runs.start(home, "chat", "2", "Hello", lane=runs.CONVERSATION)
    await command("stop")
    assert runs.get(home, chat)["stopped"]
    assert "nonsense" in await command("why", id="nonsense")


async def test_a_slow_command_is_acknowledged_first_and_in_a_server_is_private(home, discord, command):
    with closing(sqlite3.connect(home.ledger.path)) as busy:
        busy.execute("BEGIN IMMEDIATE")
        interaction = discord.command("remind", channel=GENERAL, when="in 1 hour", text="tea")
        await until(lambda: interaction.seconds)
        assert interaction.text == ""
    assert "tea" in await answer(interaction)
    assert interaction.replies[0]["flags"] & PRIVATE
    assert discord.posts(GENERAL) == []


async def test_a_strangers_command_does_nothing(home, command):
    assert "only its owner" in await command(
        "remind", by=STRANGER, channel=GENERAL, when="in 1h", text="spam"
    )
    assert statuses(home) == {}


async def test_an_answer_that_comes_too_late_arrives_as_a_message(home, discord, command, deliver):
    discord.world.interaction_seconds = 0
    discord.command("remind", when="in 1 hour", text="tea")
    await until(lambda: posts.unsent(home))
    await deliver()
    assert ["set for" in text for text in discord.texts()] == [True]
