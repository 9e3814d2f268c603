"""All that the person sees in what they point at reaches the model, and tables reach them as lists."""

import json
import time

import pytest

from bot.discord.tables import as_lists
from core.messages import DISCORD_DM, Post
from drill.fakes.discord import BOT, GENERAL, RANDOM, STRANGER
from drill.stage import until

CARD = {
    "author": {"name": "School office"},
    "title": "Parents' evening",
    "url": "https://school.example/evening",
    "fields": [{"name": "Date", "value": "<t:1804874400:F>"}, {"name": "Room", "value": "4B"}],
    "footer": {"text": "Reply by Friday"},
    "timestamp": "2027-03-01T09:00:00+00:00",
}
CARD_WORDS = """School office
Parents' evening
https://school.example/evening
Date: 2027-03-12T18:00:00+00:00
Room: 4B
Reply by Friday
2027-03-01T09:00:00+00:00"""
LINK = {"type": 2, "style": 5, "label": "Tickets", "url": "https://gig.example"}
MENU = {"type": 3, "custom_id": "m", "placeholder": "Seats", "options": [{"label": "Stalls", "value": "s"}]}
LAYOUT = {
    "type": 17,
    "components": [
        {"type": 9, "components": [{"type": 10, "content": "Doors at 19:00"}], "accessory": LINK},
        {"type": 14},
        {"type": 12, "items": [{"media": {"url": "https://gig.example/a.png"}, "description": "The map"}]},
        {"type": 1, "components": [MENU]},
    ],
}
POLL = {
    "question": {"text": "Which night?"},
    "answers": [{"answer_id": 1, "poll_media": {"text": "Friday"}}],
    "results": {"is_finalized": False, "answer_counts": [{"id": 1, "count": 3, "me_voted": False}]},
    "expiry": "2099-03-01T09:00:00+00:00",
    "allow_multiselect": False,
    "layout_type": 1,
}
STICKER = {"id": "5", "name": "Party owl", "format_type": 1}


def forwarded(**fields):
    empty = {"type": 0, "content": "", "embeds": [], "attachments": [], "edited_timestamp": None}
    return [{"message": empty | {"timestamp": "2026-01-01T00:00:00+00:00"} | fields}]


async def test_cards_layouts_polls_and_stickers_give_up_their_words(discord, bot):
    await bot.start()
    discord.say("", message_snapshots=forwarded(embeds=[CARD]))
    discord.say("", message_snapshots=forwarded(components=[LAYOUT], flags=1 << 15))
    discord.say("", message_snapshots=forwarded(sticker_items=[STICKER]))
    discord.say(f"<@{BOT}> this", GENERAL, reply_to=discord.say("", GENERAL, author=STRANGER, poll=POLL))
    discord.say(f"<@{BOT}> this", GENERAL, reply_to=discord.say("my link", GENERAL, embeds=[CARD]))
    heard = await bot.heard()
    assert [row["quoted"] for row in heard] == [
        CARD_WORDS,
        "Doors at 19:00\n[Tickets https://gig.example]\n[file: The map]\n[Seats]\n[Stalls]",
        "[sticker: Party owl]",
        "stranger: [poll, closes 2099-03-01T09:00:00+00:00] Which night?\n- Friday (votes: 3)",
        f"my link\n{CARD_WORDS}",
    ]
    assert all(row["untrusted"] for row in heard)


async def test_the_message_that_a_thread_was_opened_on_is_seen_with_its_files(home, discord, bot):
    top = discord.say("Party on the 12th", RANDOM, author=STRANGER, files={"invite.txt": b"At 7"})
    await bot.start()
    discord.say(f"<@{BOT}> remind me the day before this", discord.open_thread(RANDOM, on=top))
    discord.say(f"<@{BOT}> on no message", discord.open_thread(RANDOM))
    on_it, alone = await bot.heard()
    assert (on_it["quoted"], on_it["untrusted"]) == ("stranger: Party on the 12th\n[file: invite.txt]", 1)
    assert [(home.workspace / path).read_bytes() for path in json.loads(on_it["attachments"])] == [b"At 7"]
    assert (alone["quoted"], alone["untrusted"]) == ("", 0)


async def test_a_message_that_may_not_be_read_is_said_to_be_so(discord, bot):
    discord.world.content_intent = False
    await bot.start()
    discord.say(f"<@{BOT}> this", GENERAL, reply_to=discord.say("", GENERAL, author=STRANGER, embeds=[CARD]))
    assert "Message Content Intent" in (await bot.heard())[0]["quoted"]


async def test_a_bot_that_starts_before_it_is_invited_says_so_and_carries_on_after(home, discord, bot):
    discord.world.in_guild = discord.world.has_met = False
    await bot.start(wait=False)
    await until(lambda: "share no server" in (home.ledger.get("discord_trouble") or ""))
    discord.world.in_guild = True
    await until(lambda: bot.bot.ready)


async def test_a_table_arrives_as_a_list(discord, sender):
    table = "Your week:\n| Day | What | Where |\n|:--|---|--:|\n| **Mon** | Dentist \\| 3pm | |\n| Tue | Gym | Town |"
    await sender.deliver(Post("1", DISCORD_DM, f"{table}\n\nOK?", time.time()))
    assert discord.texts() == [
        "Your week:\n**Day: Mon**\n- What: Dentist | 3pm\n**Day: Tue**\n- What: Gym\n- Where: Town\n\nOK?"
    ]


def test_two_columns_take_a_line_a_row():
    assert as_lists("Bill | Due\r\n--|--\r\nRent | 1st") == "**Bill: Due**\n- Rent: 1st"


@pytest.mark.parametrize("text", ["a | b\nc | d", "||spoiler||", "```\n| a | b |\n|---|---|\n| 1 | 2 |\n```"])
def test_other_pipes_are_left_alone(text):
    assert as_lists(text) == text
