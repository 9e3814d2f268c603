"""Buttons, menus and slash commands, with no worker, Temporal or model running."""

import random
import re
import sqlite3
import time
from contextlib import closing

import pytest

from bot.discord import store
from core.messages import DISCORD_DM, Button, Card, Post
from core.when import When
from drill.fakes.discord import GENERAL, STRANGER
from drill.stage import until
from state import commands
from state.messaging import cards, deliveries, outbox
from state.reminders import open_reminders, reminders
from state.runs import approvals, runs, spend

PRIVATE = 1 << 6


@pytest.fixture(autouse=True)
def patient(discord):
    """A loaded test machine may miss three seconds; the test of a slow command shows how they are kept."""
    discord.world.interaction_seconds = 60


async def answer(interaction):
    return await until(lambda: interaction.text)


def statuses(home):
    return {reminder["text"]: reminder["status"] for reminder in open_reminders.listing(home)}


@pytest.fixture
async def command(discord, bot):
    await bot.start()
    await until(lambda: discord.world.commands)
    return lambda name, **options: answer(discord.command(name, **options))


@pytest.mark.parametrize(
    ("button", "words", "left", "open_"),
    [
        ("Done", "Done, ", ["Undo"], {}),
        ("Drop", "Dropped.", ["Undo"], {}),
        ("Snooze", "Snoozed until", ["Done", "Drop", "Undo"], {"Pills": "snoozed"}),
    ],
)
async def test_a_button_works_in_a_bot_that_never_saw_it_sent_and_can_be_undone(
    home, discord, bot, ring, button, words, left, open_
):
    message = await ring("Pills")
    before = discord.texts(), discord.controls(message)
    await bot.start()
    await answer(discord.press(message, button))
    (text,) = discord.texts()
    assert f"\n-# {words}" in text
    assert (list(discord.controls(message)), statuses(home)) == (left, open_)
    await answer(discord.press(message, "Undo"))
    assert (discord.texts(), discord.controls(message), statuses(home)) == (*before, {"Pills": "sent"})


async def test_each_longer_snooze_is_understood(home, discord, bot, ring):
    await bot.start()
    for label, least, most in [("In 1 hour", 1, 1), ("Tomorrow morning", 0, 34), ("In a week", 167, 169)]:
        await answer(discord.press(await ring(label), "More…", label))
        ring_at = home.ledger.value("SELECT ring_at FROM occurrences ORDER BY id DESC")
        assert least <= round((ring_at - time.time()) / 3600) <= most


async def test_a_second_tap_on_a_stale_screen_changes_nothing(home, discord, bot, ring):
    await bot.start()
    message = await ring("Pills")
    stale = discord.controls(message)
    await answer(discord.press(message, "Done"))
    tap = discord.press(message, stale["Snooze"])
    await until(lambda: "already" in tap.text.lower())
    assert (statuses(home), len(discord.posts())) == ({}, 1)


async def test_each_reminder_of_a_digest_is_answered_from_its_menus(home, discord, bot, ring):
    message = await ring("Bins", "Pills", "Rent", "Vet")
    await bot.start()
    await answer(discord.press(message, "Done…", "Bins", "Rent"))
    await answer(discord.press(message, "Snooze…", "Vet"))
    menus = {name: [o["label"] for o in menu["options"]] for name, menu in discord.controls(message).items()}
    both = ["Pills", "Vet"]
    assert menus == {"Done…": both, "Snooze…": ["Pills"], "Drop…": both, "Undo…": ["Bins", "Rent", "Vet"]}
    assert list(menus) == ["Done…", "Snooze…", "Drop…", "Undo…"]
    assert statuses(home) == {"Pills": "sent", "Vet": "snoozed"}
    await answer(discord.press(message, "Drop…", "Pills", "Vet"))
    assert (list(discord.controls(message)), statuses(home), len(discord.posts())) == (["Undo…"], {}, 1)
    assert "-# Pills, Vet: Dropped." in discord.texts()[0]


async def test_the_outcomes_of_a_full_digest_stay_within_its_message(home, discord, bot, ring):
    texts = [f"{n} {'word ' * 10}".strip() for n in range(25)]
    message = await ring(*texts)
    await bot.start()
    await answer(discord.press(message, "Done…", *texts))
    assert (statuses(home), len(discord.posts())) == ({}, 1)
    assert "\n-# Done, " in discord.texts()[0]


async def test_a_reminder_that_was_answered_another_way_changes_in_place(home, discord, ring, deliver):
    answered, waiting = await ring("Pills"), await ring("Bins")
    commands.run(commands.Request(home), "done r1")
    await deliver()
    assert (list(discord.controls(answered)), len(discord.posts())) == (["Undo"], 2)
    assert "Done" in discord.controls(waiting)


async def test_a_card_replaces_its_words_and_counts_down(home, discord, deliver):
    cards.show(home, "s1", "Taxes", [Button("Stop", "stop")], text="Focus: taxes", until=1_900_000_000)
    outbox.send(home, "focus", DISCORD_DM, "reply", "Focus: taxes", cards=["s1"])
    await deliver()
    assert discord.texts() == ["Focus: taxes\n-# Ends <t:1900000000:R>."]
    cards.show(home, "s1", "Taxes", text="That was 25 minutes.")
    await deliver()
    assert [(post["content"], post["components"]) for post in discord.posts()] == [
        ("That was 25 minutes.", [])
    ]


async def test_any_number_of_cards_buttons_and_letters_is_drawn_within_discords_limits(home, discord, sender):
    chance = random.Random(0)
    for number in range(40):
        drawn = [
            Card(f"t{n}", "🦉" * chance.choice([0, 3, 80]), buttons, "🦉 " * chance.choice([0, 2, 400]))
            for n in range(chance.choice([1, 2, 5, 30]))
            for buttons in [
                tuple(
                    Button(
                        f"{'é' * chance.choice([1, 99])}{b}",
                        f"do {n} {b} {'x' * chance.choice([0, 99])}",
                        style,
                    )
                    for b, style in enumerate(
                        chance.choices(["plain", "more"], k=chance.choice([0, 1, 7, 40]))
                    )
                )
            ]
        ]
        text = "word " * chance.choice([1, 398, 500])
        assert await sender.deliver(Post(str(number), DISCORD_DM, text, time.time(), cards=drawn))


async def test_a_command_that_is_too_long_for_a_button_is_still_run(home, discord, bot, deliver):
    text = "Call the vet " * 12 + "today"
    cards.show(home, "q1", "Offer", [Button("Yes", f"remind 5m {text}")])
    outbox.send(home, "offer", DISCORD_DM, "reply", "Shall I?", cards=["q1"])
    await deliver()
    await bot.start()
    assert "set for" in await answer(discord.press(discord.posts()[0]["id"], "Yes"))
    assert list(statuses(home)) == [text]


async def test_the_controls_that_the_first_release_posted_still_work(home, discord, bot, ring):
    message = await ring("Bins", "Pills", "Rent")
    await bot.start()
    menu = {"type": 3, "options": [{"label": "x", "value": "in 3 hours"}, {"label": "Rent", "value": "3"}]}
    await answer(discord.press(message, {"type": 2, "custom_id": "strix:done:1"}))
    await answer(discord.press(message, menu | {"custom_id": "strix:snooze:2:later"}, "x"))
    await answer(discord.press(message, menu | {"custom_id": "strix:drop:"}, "Rent"))
    assert statuses(home) == {"Pills": "snoozed"}
    run = runs.get(home, runs.start(home, "exec", "1", "Fetch"))
    approvals.ask(home, "key", run, "bash", {}, "Run with network")
    await answer(discord.press(message, {"type": 2, "custom_id": "strix:deny:a1"}))
    assert approvals.get(home, "a1").status == "denied"


async def test_the_first_answer_to_an_approval_stands(home, discord, bot, deliver):
    run = runs.get(home, runs.start(home, "exec", "1", "Fetch"))
    approvals.ask(home, "key", run, "bash", {}, "Run with network: curl example.org")
    await deliver()
    await bot.start()
    message = discord.posts()[0]["id"]
    stale = discord.controls(message)
    assert "Denied" in await answer(discord.press(message, "Deny"))
    discord.press(message, stale["Approve"])
    await until(lambda: "that stands" in discord.texts()[-1])
    assert (approvals.get(home, "a1").status, discord.controls(message)) == ("denied", {})


async def test_a_long_list_turns_its_pages_in_one_message(home, discord, command):
    for number in range(45):
        reminders.add(home, f"Thing {number}.", When.at(time.time() + 60 * (number + 1)))
    pages = [await command("reminders")]
    message = discord.posts()[0]["id"]
    while discord.controls(message):
        pages.append(await answer(discord.press(message, "More")))
    assert re.findall(r"Thing (\d+)", "".join(pages)) == [str(number) for number in range(45)]
    assert (len(pages), len(discord.posts())) == (3, 1)


async def test_the_answer_to_a_command_can_be_undone_where_it_stands(home, discord, command):
    await command("remind", when="in 2 hours", text="Tea")
    await answer(discord.press(discord.posts()[0]["id"], "Undo"))
    (post,) = discord.posts()
    assert (statuses(home), post["components"], "\n-# Undone" in post["content"]) == ({}, [], True)


async def test_the_answer_to_a_command_changes_when_its_task_is_done_elsewhere(
    home, discord, command, deliver
):
    await command("task", text="Taxes")
    await command("now")
    message = discord.posts()[-1]["id"]
    await until(lambda: store.part_in(home, int(message)))
    commands.run(commands.Request(home), "done t1")
    await deliver()
    assert (list(discord.controls(message)), len(discord.posts())) == (["What now?"], 2)


async def test_reminder_commands(home, command):
    assert "set for" in await command("remind", when="in 2 hours", text="call @everyone", important=True)
    assert open_reminders.listing(home)[0]["important"]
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
    assert runs.get(home, run).status == "running"
    chat = runs.start(home, "chat", "2", "Hello")
    await command("stop")
    assert runs.get(home, chat).stopped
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
    await until(lambda: deliveries.unsent(home))
    await deliver()
    assert ["set for" in text for text in discord.texts()] == [True]
