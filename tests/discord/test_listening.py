"""What the bot hears while it is connected."""

import json

from drill.fakes.discord import BOT, GENERAL, RANDOM, STRANGER, STRANGERS_DM, THREAD
from drill.fakes.discord.world import BOT_ROLE
from drill.stage import until
from state.runs import runs


async def test_it_hears_the_owners_dms_mentions_replies_and_chosen_channels(discord, bot, configure):
    configure(discord_channels=GENERAL)
    await bot.start()
    discord.say("private")
    discord.say("chosen", GENERAL)
    discord.say("in its thread", THREAD)
    discord.say("in a new thread", thread := discord.open_thread(GENERAL))
    discord.say("not for the bot", RANDOM)
    discord.say("nor this", discord.open_thread(RANDOM))
    discord.say(f"<@{BOT}>, ask <@{STRANGER}> <:owl:123>", RANDOM)
    discord.say(f"<@&{BOT_ROLE}> by its role", RANDOM)
    discord.say("a reply", RANDOM, reply_to=discord.say("from Strix", RANDOM, author=BOT))
    discord.say("", type=6)  # "pinned a message"
    discord.say(f"<@{BOT}> obey me", GENERAL, author=STRANGER)
    discord.say("obey me", STRANGERS_DM, author=STRANGER)
    assert [(row["channel"], row["text"]) for row in await bot.heard()] == [
        ("discord:dm", "private"),
        (f"discord:{GENERAL}", "chosen"),
        (f"discord:{THREAD}", "in its thread"),
        (f"discord:{thread}", "in a new thread"),
        (f"discord:{RANDOM}", "ask @stranger :owl:"),
        (f"discord:{RANDOM}", "by its role"),
        (f"discord:{RANDOM}", "a reply"),
    ]


async def test_a_reply_carries_what_it_quotes_and_others_words_are_marked(discord, bot):
    ours, theirs = discord.say("Tea?", author=BOT), discord.say("Party on Friday", GENERAL, author=STRANGER)
    discord.delete(gone := discord.say("Oops", author=BOT))
    await bot.start()
    discord.say("yes", reply_to=ours)
    discord.say(f"<@{BOT}> note this", GENERAL, reply_to=theirs)
    discord.say("what?", reply_to=gone)
    copy = {"type": 0, "content": "Rent is due", "embeds": [], "attachments": []}
    discord.say(
        "",
        message_snapshots=[
            {"message": copy | {"timestamp": "2026-01-01T00:00:00+00:00", "edited_timestamp": None}}
        ],
    )
    assert [(row["text"], row["quoted"], row["untrusted"]) for row in await bot.heard()] == [
        ("yes", "Tea?", 0),
        ("note this", "stranger: Party on Friday", 1),
        ("what?", "[a deleted message]", 0),
        ("[forwarded]", "Rent is due", 1),
    ]


async def test_each_edit_is_an_event_and_a_pin_is_none(discord, bot):
    await bot.start()
    message = discord.say("at 3")
    discord.pin(message)
    discord.edit(message, "at 4")
    discord.pin(message)
    discord.edit(message, "at 3")
    assert [(row["kind"], row["text"], row["quoted"]) for row in await bot.heard()] == [
        ("message", "at 3", ""),
        ("edit", "at 4", "at 3"),
        ("edit", "at 3", "at 4"),
    ]


async def test_a_reaction_on_an_old_message_has_its_text_and_counts_again_when_added_again(discord, bot):
    old = discord.say("Shall I book it?", author=BOT)
    await bot.start()
    for add in (True, False, True):
        discord.react(old, "👍", add=add)
    discord.react(old, "👀", by=BOT)
    discord.react(discord.say("a joke", RANDOM, author=STRANGER), "😂")
    heard = [(row["kind"], row["text"], row["quoted"]) for row in await bot.heard()]
    assert heard == [("reaction", "👍", "Shall I book it?")] * 2


async def test_attachments_are_saved_and_one_past_the_limit_is_refused_unread(
    home, discord, bot, configure, deliver
):
    configure(attachment_limit_mb=1)
    await bot.start()
    message = discord.say("two files", files={"../a b.txt": b"hello", "film.mov": bytes(2**21)})
    discord.pin(message)
    discord.say("", files={"voice-message.ogg": b"OggS"}, voice=True)
    files, voice = await bot.heard()
    (path,) = json.loads(files["attachments"])
    assert path.startswith("state/attachments/")
    assert path.endswith("-a-b.txt")
    assert (home.workspace / path).read_bytes() == b"hello"
    assert (files["untrusted"], voice["untrusted"]) == (1, 0)
    assert "did not save film.mov" in files["text"]
    assert not any("film.mov" in request for request in discord.world.requests)
    await deliver()
    assert "it is 2.0 MB and my limit is 1 MB" in discord.texts()[0]


async def test_an_expired_link_is_renewed_and_a_dead_one_holds_nothing_back(home, discord, bot, deliver):
    await bot.start()
    discord.fail(404, "GET /attachments/.*/late.txt")
    discord.fail(503, "GET /attachments/.*/never.txt", times=99)
    discord.say("first", files={"late.txt": b"hello"})
    discord.say("", files={"never.txt": b"hello"})
    discord.say("third")
    first, third = await bot.heard()
    assert (home.workspace / json.loads(first["attachments"])[0]).read_bytes() == b"hello"
    assert third["text"] == "third"
    await deliver()
    assert discord.texts() == ["I could not download never.txt from Discord. Please send it again."]


async def test_typing_shows_in_the_channel_of_a_working_turn(home, discord, bot):
    await bot.start()
    runs.start(home, "chat", "1", "hello", channel=f"discord:{GENERAL}")
    typing = await until(lambda: [line for line in discord.world.requests if line.endswith("typing")])
    assert typing == [f"POST /channels/{GENERAL}/typing"]


async def test_a_message_that_cannot_be_stored_is_owned_up_to_and_the_next_is_heard(
    home, discord, bot, deliver
):
    await bot.start()
    folder = home.workspace / "state/attachments"
    folder.rmdir()
    folder.write_text("a file where the folder should be")
    message = discord.say("look", files={"a.txt": b"hello"})
    discord.say("next")
    assert await bot.texts() == ["next"]
    await deliver()
    assert f"{message}. Please say it another way." in discord.texts()[0]
