"""A strict stand-in for Discord's REST API, gateway and CDN, for unmodified discord.py.

    with FakeDiscord() as discord:
        start_strix(env=discord.env)
        discord.say("hello")
        discord.texts()  # what the bot has posted in the owner's DM, oldest first

It serves from its own thread, so synchronous and asynchronous callers can both use it. Nothing waits: poll.

    What arrived     posts(channel), texts(channel), uploads(post), controls(message)
    What people do   say(text, channel, author=, files=, reply_to=, voice=) -> id, edit, pin, delete,
                     react(message, emoji), open_thread(parent, on=), command("remind", when=, text=),
                     press(message, "Done"), press(message, "Done…", *labels)
    What goes wrong  fail(status, times=, skip=), lose_response(), hold(stored=) and release(),
                     expire_nonces(), disconnect(resumable=), go_down() and come_back()
    world            refused (broken rules), pings, requests, identifies, resumes; and switches such as
                     token, content_intent, in_guild and nonce_seconds (0: only history prevents a double)

As on Discord, what is said before the bot's first start is history, and is not answered.
"""

from drill.fakes.discord.fake import FakeDiscord
from drill.fakes.discord.world import (
    BOT,
    DM,
    GENERAL,
    GUILD,
    OWNER,
    RANDOM,
    STRANGER,
    STRANGERS_DM,
    THREAD,
    TOKEN,
)

__all__ = [
    "BOT",
    "DM",
    "GENERAL",
    "GUILD",
    "OWNER",
    "RANDOM",
    "STRANGER",
    "STRANGERS_DM",
    "THREAD",
    "TOKEN",
    "FakeDiscord",
]
