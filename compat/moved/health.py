"""Retired when the bot came to listen on every channel."""

MOVED = {"bot.service:Service": "compat.retired.service:Service"}
