"""A bare answer and a post of ours can cross. The answer must mean what was on the screen when it was sent."""

import asyncio
import time

import pytest

from bot.discord import listening
from core.when import When
from drill.stage import until
from state.messaging import deliveries, messages, outbox
from state.reminders import firing, occurrences, reminders
from state.tasks import tasks


@pytest.fixture
def say(home, discord):
    """Says it, and returns once Strix has stored it."""

    async def say(text):
        sent = str(discord.say(text))
        await until(lambda: messages.with_remote_id(home, sent))

    return say


def ring_comes_due(home):
    reminders.add(home, "pills", When.at(time.time()))
    firing.ring_due(home)
    return deliveries.unsent(home)[-1]


def statuses(home):
    return tasks.get(home, 1).status, occurrences.get(home, 1).status


@pytest.mark.parametrize("answer", ["typed", "reply", "tick"])
async def test_an_answer_to_a_ring_that_is_not_yet_noted_as_sent(
    home, discord, bot, sender, deliver, say, answer
):
    await bot.start()
    await say("task: buy stamps")
    await deliver()
    post = ring_comes_due(home)
    (shown,) = await sender.deliver(post)
    if answer == "tick":
        discord.react(shown, "✅")
    else:
        discord.say("done", reply_to=shown if answer == "reply" else None)
    await asyncio.sleep(0.5)  # the worker is slow to note it
    deliveries.mark_sent(home, post, [shown])
    await bot.heard()
    assert statuses(home) == ("open", "done")


async def test_with_the_worker_dead_after_a_send_code_does_not_guess(
    home, bot, sender, say, ring, monkeypatch
):
    monkeypatch.setattr(listening, "SEND_SECONDS", 0.1)
    await bot.start()
    await ring("pills")
    outbox.notice(home, "card", "Did you post the card?")
    await sender.deliver(deliveries.unsent(home)[0])
    await say("done")
    assert occurrences.get(home, 1).status == "open"


async def test_a_ring_that_lands_just_after_the_answer_is_not_its_subject(home, discord, bot, deliver, say):
    await bot.start()
    await say("task: buy stamps")
    await deliver()
    await bot.stop()
    discord.say("done")
    ring_comes_due(home)
    await deliver()
    await bot.start()
    await bot.heard()
    assert statuses(home) == ("done", "open")


async def test_a_ring_that_was_noted_long_after_the_answer_is_still_its_subject(
    home, discord, bot, sender, deliver, say
):
    await bot.start()
    await say("task: buy stamps")
    await deliver()
    await bot.stop()
    post = ring_comes_due(home)
    shown = await sender.deliver(post)
    discord.say("done")
    deliveries.mark_sent(home, post, shown)
    home.ledger.execute("UPDATE messages SET at = at + 60 WHERE post = ?", post.id)
    await bot.start()
    await bot.heard()
    assert statuses(home) == ("open", "done")
