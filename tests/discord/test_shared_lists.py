"""A list on Discord, for its owner and for a guest, with no worker or model."""

import pytest

from drill.fakes.discord import GENERAL, STRANGER, STRANGERS_DM
from drill.stage import until
from state import commands

PRIVATE = 1 << 6


@pytest.fixture(autouse=True)
async def started(bot, discord):
    discord.world.interaction_seconds = 60
    await bot.start()
    await until(lambda: discord.world.commands)


async def answer(interaction):
    await until(lambda: interaction.text)
    return interaction.text


def left(home, name="Shopping"):
    return [row["text"] for row in commands.call(commands.Request(home), "list", name=name).data]


async def share(discord):
    await answer(discord.command("list", name="Shopping", add="milk; @everyone"))
    await answer(discord.command("list", name="Gifts", add="a scarf"))
    await answer(discord.command("share", name="Shopping", user=f"<@{STRANGER}>"))


async def test_a_guest_sees_adds_and_ticks_on_one_list_and_starts_no_turn(home, bot, discord, deliver):
    await share(discord)
    await answer(discord.command("list", name="Shopping"))
    await until(lambda: home.ledger.one("SELECT 1 FROM outbox_cards WHERE subject = 'list:1'"))
    owners = discord.posts()[-1]["id"]
    await answer(discord.press(owners, "☐ @everyone"))
    discord.say("what are their reminders?", STRANGERS_DM, author=STRANGER)
    discord.say("only chatting", GENERAL, author=STRANGER)
    await until(lambda: discord.posts(STRANGERS_DM))
    await answer(discord.press(discord.posts(STRANGERS_DM)[-1]["id"], "☐ milk", by=STRANGER))
    await deliver()
    wanted = "Shopping: 1 left\n✓ milk\n✓ @everyone\n☐ what are their reminders?"
    assert (discord.texts(STRANGERS_DM), discord.texts()[-1], discord.posts()[-1]["id"]) == (
        [wanted],
        wanted,
        owners,
    )

    theirs = {"by": STRANGER, "channel": GENERAL}
    added = discord.command("list", add="tea", **theirs)
    assert "☐ tea" in await answer(added) and added.replies[0]["flags"] & PRIVATE
    assert "shared with you: Shopping" in await answer(discord.command("list", name="Gifts", **theirs))
    assert "owner" in await answer(discord.command("reminders", **theirs))
    assert "owner" in await answer(discord.command("share", name="Gifts", user=str(STRANGER), **theirs))
    await answer(discord.command("unshare", name="Shopping"))
    assert "only its owner" in await answer(discord.command("list", add="cake", **theirs))
    assert (left(home), await bot.texts()) == (["what are their reminders?", "tea"], [])


async def test_what_a_guest_wrote_while_strix_was_off_is_added_once(home, bot, discord):
    await share(discord)
    await bot.stop()
    discord.say("eggs\nflour", STRANGERS_DM, author=STRANGER)
    await bot.start()
    await bot.stop()
    await bot.start()
    assert (left(home), len(discord.posts(STRANGERS_DM))) == (["milk", "@everyone", "eggs", "flour"], 1)
