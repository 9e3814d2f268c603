"""Beside a session: shows that Strix is typing while a turn works, and prunes the record of old messages."""

import asyncio
import sqlite3
import time
from contextlib import suppress
from datetime import UTC, datetime

import discord

from bot.discord import store
from bot.discord.connection import Connection, asking
from core import clock
from core.errors import StrixError, Undeliverable, Unreachable
from state.home import Home
from state.runs import retention, runs

LOOK_SECONDS, REST_SECONDS = 0.5, 3.0
PRUNE_SECONDS = 3600
TYPING_SECONDS = 8  # Discord shows it for ten


async def show_typing(home: Home, connection: Connection, heard: asyncio.Event) -> None:
    """A turn nearly always follows something that was `heard`, so between those it seldom looks."""
    shown: dict[str, float] = {}
    while True:
        stamp = home.ledger.stamp()
        channels = await asyncio.to_thread(runs.working_channels, home)
        working = {name for name in channels if name.startswith("discord:")}
        shown = {name: at for name, at in shown.items() if name in working and time.monotonic() < at}
        for name in working - shown.keys():
            shown[name] = time.monotonic() + TYPING_SECONDS
            with suppress(Unreachable, Undeliverable):
                async with asking(TYPING_SECONDS):
                    await (await connection.find(name)).typing()
        await asyncio.sleep(LOOK_SECONDS)
        while not working and stamp is not None and home.ledger.stamp() == stamp:
            with suppress(TimeoutError):
                async with asyncio.timeout(REST_SECONDS):
                    await heard.wait()
            heard.clear()


async def prune(home: Home) -> None:
    while True:
        await asyncio.sleep(PRUNE_SECONDS)
        cutoff = datetime.fromtimestamp(clock.now() - retention.DAYS * 86_400, UTC)
        with suppress(StrixError, sqlite3.OperationalError):  # a full or busy disk
            await asyncio.to_thread(store.prune, home, discord.utils.time_snowflake(cutoff))
