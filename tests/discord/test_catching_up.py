"""What happened while the bot was not listening, and a gateway that goes wrong."""

import logging

import pytest

from bot.discord import gateway
from drill.fakes.discord import BOT, DM, GENERAL, RANDOM, STRANGER, THREAD
from drill.stage import until
from state.messaging import deliveries, outbox
from state.reminders import open_reminders


async def test_a_first_start_replays_nothing(discord, bot, configure):
    configure(discord_channels=GENERAL)
    discord.react(old := discord.say("from last year"), "👍")
    discord.edit(old, "from long ago")
    discord.say("also old", GENERAL)
    await bot.start()
    await bot.stop()
    await bot.start()
    assert await bot.texts() == []


async def test_an_answer_to_a_post_from_before_the_first_start_is_heard(discord, bot, ring):
    discord.say("old")
    await ring("A test")
    discord.say("it came!")
    await bot.start()
    assert await bot.texts() == ["it came!"]


async def test_missed_messages_of_every_kind_of_channel_come_in_the_order_written(discord, bot, configure):
    configure(discord_channels=GENERAL)
    await bot.start()
    await bot.stop()
    new, idle = discord.open_thread(GENERAL), discord.open_thread(GENERAL)
    discord.world.archived.add(idle)
    for number, channel in enumerate([GENERAL, DM, new, THREAD, idle, DM]):
        discord.say(str(number), channel)
    for _ in range(110):
        discord.say("chatter", RANDOM, author=STRANGER)
    discord.say(f"<@{BOT}> 6", RANDOM)
    await bot.start()
    assert await bot.texts() == list("0123456")


async def test_a_server_joined_later_is_not_replayed(discord, bot, configure):
    configure(discord_channels=GENERAL)
    discord.world.in_guild = False
    await bot.start()
    await bot.stop()
    discord.say("before the bot was invited", GENERAL)
    discord.world.in_guild = True
    await bot.start()
    assert await bot.texts() == []


async def test_a_live_message_does_not_move_the_cursor_past_an_unfinished_backfill(discord, bot):
    await bot.start()
    await bot.stop()
    missed = [str(n) for n in range(120)]
    for text in missed:
        discord.say(text)
    second_page = discord.hold(f"GET /channels/{DM}/messages$", skip=2)
    await bot.start(wait=False)
    await until(second_page.reached.is_set)
    discord.say("live")
    press = discord.command("today", by=STRANGER)  # once this is answered, "live" has reached the bot
    await until(lambda: press.text)
    assert not bot.bot.ready
    await bot.stop()
    await bot.start()
    assert await bot.texts() == [*missed, "live"]


async def test_a_failing_backfill_is_tried_again_and_a_forbidden_channel_is_left_out(discord, bot, configure):
    configure(discord_channels=GENERAL)
    await bot.start()
    await bot.stop()
    discord.say("hidden", RANDOM)
    discord.say("missed", GENERAL)
    discord.fail(403, f"GET /channels/{RANDOM}/messages", code=50001, times=99)
    discord.fail(503, f"GET /channels/{GENERAL}/messages", times=2)
    await bot.start()
    assert await bot.texts() == ["missed"]


async def test_edits_and_reactions_made_meanwhile_are_found_once(discord, bot):
    await bot.start()
    message = discord.say("at 3")
    discord.react(message, "👀")
    await bot.heard()
    await bot.stop()
    discord.edit(message, "at 4")
    discord.react(message, "👀", add=False)
    discord.react(message, "👍")
    discord.react(message, "👎", by=STRANGER)
    for _ in range(2):
        await bot.start()
        await bot.stop()
    await bot.start()
    discord.react(message, "👀")
    assert await bot.texts() == ["at 3", "👀", "at 4", "👍", "👀"]


async def test_a_reaction_seen_by_the_backfill_and_live_counts_once(discord, bot):
    await bot.start()
    message = discord.say("hello")
    await bot.heard()
    await bot.stop()
    listing = discord.hold("GET /users/@me/guilds")
    await bot.start(wait=False)
    await until(listing.reached.is_set)
    discord.react(message, "👍")
    discord.release()
    # The catching up may find a marker among the messages, before it has looked for reactions.
    await until(lambda: bot.home.ledger.one("SELECT 1 FROM messages WHERE kind = 'reaction'"), 20)
    assert await bot.texts() == ["hello", "👍"]


async def test_a_tick_on_an_open_reminder_far_up_the_chat_is_found(home, discord, bot, ring):
    await bot.start()
    message = await ring("Water the plants")
    await bot.stop()
    for _ in range(101):
        discord.say("later", author=BOT)
    discord.react(message, "✅")
    await bot.start()
    assert open_reminders.listing(home) == []


@pytest.mark.parametrize(("resumable", "sessions"), [(True, (1, 1)), (False, (2, 0))])
async def test_a_broken_gateway_loses_and_doubles_nothing(discord, bot, resumable, sessions):
    await bot.start()
    discord.say("before")
    await bot.heard()
    discord.disconnect(resumable=resumable)
    discord.say("during")
    await until(lambda: discord.world.resumes or discord.world.identifies > 1)
    discord.say("after")
    assert await bot.texts() == ["before", "during", "after"]
    assert (discord.world.identifies, discord.world.resumes) == sessions


async def test_an_outage_at_the_start_or_later_is_waited_out(home, discord, bot):
    discord.go_down()
    await bot.start(wait=False)
    for text in ("one", "two"):
        await until(lambda: "cannot be reached" in (home.ledger.get("discord_trouble") or ""))
        assert not bot.bot.ready
        discord.say(text)
        discord.come_back()
        await until(lambda: bot.bot.ready and not home.ledger.get("discord_trouble"))
        if text == "one":
            discord.go_down()
    assert await bot.texts() == ["two"]  # "one" came before the first start


def errors(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize("at_the_gateway", [False, True])
async def test_a_bad_token_is_named_once_and_not_tried_again(
    home, discord, bot, configure, caplog, at_the_gateway
):
    discord.world.close_code = 4004
    discord.world.token = discord.world.token if at_the_gateway else "new"
    await bot.start(wait=False)
    await until(lambda: home.ledger.get("discord_trouble"))
    discord.world.close_code, discord.world.token = None, "new"
    configure(discord_token="new")
    await until(lambda: bot.bot.ready)
    (message,) = errors(caplog)
    assert "rejected DISCORD_TOKEN" in message
    assert discord.world.identifies == 1 + at_the_gateway


async def test_without_the_intent_dms_work_and_chosen_channels_are_read_once_it_is_on(
    discord, bot, configure, deliver, caplog, monkeypatch
):
    monkeypatch.setattr(gateway, "PORTAL_SECONDS", 0.1)
    configure(discord_channels=GENERAL)
    discord.world.content_intent = False
    await bot.start()
    discord.say("unreadable for now", GENERAL)
    discord.say("private")
    assert await bot.texts() == ["private"]
    await until(lambda: deliveries.unsent(bot.home))
    await deliver()
    assert discord.texts() == errors(caplog) == [gateway.NO_INTENT]
    assert discord.world.identifies == 2
    discord.world.content_intent = True
    await until(lambda: discord.world.identifies == 3)
    assert await bot.texts() == ["private", "unreadable for now"]


def test_a_flapping_gateway_stays_under_discords_daily_limit():
    times = [0.0]
    while times[-1] < 86_400:
        times.append(times[-1] + 0.1 + gateway.identify_gap(sum(t > times[-1] - 3600 for t in times[-200:])))
    assert len(times) < 1000


async def test_a_thread_that_strix_wrote_in_is_read_even_if_it_was_archived_meanwhile(
    home, discord, bot, deliver
):
    await bot.start()
    outbox.send(home, "key", f"discord:{THREAD}", "reply", "Which one?")
    await deliver()
    await bot.stop()
    discord.say("the second", THREAD, reply_to=discord.posts(THREAD)[0]["id"])
    discord.world.archived.add(THREAD)
    await bot.start()
    assert await bot.texts() == ["the second"]
