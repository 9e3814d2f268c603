"""A strict stand-in for Discord's REST API, gateway and CDN, for unmodified discord.py.

    with FakeDiscord() as discord:
        start_strix(env=discord.env)
        discord.say("hello")
        discord.posts()  # what the bot has posted

It serves from its own thread, so synchronous and asynchronous callers can both use it.
"""

from drill.fakes.discord.fake import FakeDiscord
from drill.fakes.discord.world import BOT, DM, GENERAL, GUILD, OWNER, RANDOM, STRANGER, THREAD, TOKEN

__all__ = ["BOT", "DM", "GENERAL", "GUILD", "OWNER", "RANDOM", "STRANGER", "THREAD", "TOKEN", "FakeDiscord"]
