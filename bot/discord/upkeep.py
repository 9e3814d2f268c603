"""Keeps Discord in step with the ledger: typing while a turn works, no buttons on what is settled."""

import asyncio
import time
from contextlib import suppress

from bot.discord import store
from bot.discord.connection import Connection, Refused, asking
from core.errors import Undeliverable, Unreachable
from state.home import Home
from state.runs import approvals, runs

LOOK_SECONDS = 0.3
TYPING_SECONDS = 8  # Discord shows it for ten
TIDY_SECONDS = 2


async def show_typing(home: Home, connection: Connection) -> None:
    shown: dict[str, float] = {}
    while True:
        channels = await asyncio.to_thread(runs.working_channels, home)
        working = {name for name in channels if name.startswith("discord:")}
        shown = {name: at for name, at in shown.items() if name in working and time.monotonic() < at}
        for name in working - shown.keys():
            shown[name] = time.monotonic() + TYPING_SECONDS
            with suppress(Unreachable, Undeliverable):
                async with asking(TYPING_SECONDS):
                    await (await connection.find(name)).typing()
        await asyncio.sleep(LOOK_SECONDS)


async def retire_controls(home: Home, connection: Connection) -> None:
    """For what was answered some other way: typed, from a nudge, in a terminal, or by the agent."""
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        with suppress(Unreachable):
            for sent in await asyncio.to_thread(_settled, home):
                assert sent.message
                message = connection.get_partial_messageable(sent.channel).get_partial_message(sent.message)
                with suppress(Refused):
                    async with asking():
                        await message.edit(view=None)
                await asyncio.to_thread(store.note_controls_gone, home, sent.message)


def unanswered(home: Home) -> list[store.SentPart]:
    """The messages whose reminders are still open, newest first."""
    return [sent for sent in store.with_controls(home) if _offers_a_reminder(home, sent)]


def _settled(home: Home) -> list[store.SentPart]:
    return [
        sent
        for sent in store.with_controls(home)
        if not _offers_a_reminder(home, sent)
        and not (sent.approval and approvals.get(home, f"a{sent.approval}")["status"] == "open")
    ]


def _offers_a_reminder(home: Home, sent: store.SentPart) -> bool:
    sql = "SELECT 1 FROM occurrences WHERE id = ? AND status IN ('open', 'snoozed')"
    return any(home.ledger.one(sql, number) for number in sent.offered)
