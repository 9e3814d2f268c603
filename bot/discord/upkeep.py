"""Keeps Discord in step with the ledger: typing while a turn works, no buttons on what is settled."""

import asyncio
import time
from contextlib import suppress

from bot.discord.connection import Connection, Refused, asking
from core.errors import Undeliverable, Unreachable
from state.home import Home
from state.runs import runs

LOOK_SECONDS = 0.3
TYPING_SECONDS = 8  # Discord shows it for ten
TIDY_SECONDS = 2

_SETTLED = """
SELECT channel, message FROM discord_parts AS part
WHERE (occurrences IS NOT NULL OR approval IS NOT NULL) AND message IS NOT NULL
AND NOT EXISTS (SELECT 1 FROM approvals WHERE id = part.approval AND status = 'open')
AND NOT EXISTS (
    SELECT 1 FROM json_each(part.occurrences) AS offered JOIN occurrences ON occurrences.id = offered.value
    WHERE status IN ('open', 'snoozed')
)
"""


async def show_typing(home: Home, connection: Connection) -> None:
    shown: dict[str, float] = {}
    while True:
        working = {name for name in runs.working_channels(home) if name.startswith("discord:")}
        shown = {name: at for name, at in shown.items() if name in working and time.monotonic() < at}
        for name in working - shown.keys():
            shown[name] = time.monotonic() + TYPING_SECONDS
            with suppress(Unreachable, Undeliverable):
                async with asking(TYPING_SECONDS):
                    await (await connection.find(name)).typing()
        await asyncio.sleep(LOOK_SECONDS)


async def retire_controls(home: Home, connection: Connection) -> None:
    """For what was answered some other way: typed, from a nudge, in a terminal, or by the agent."""
    tidied = None
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        version = home.ledger.value("PRAGMA data_version")  # changes when another connection writes
        with suppress(Unreachable):
            for channel, message in home.ledger.all(_SETTLED) if version != tidied else ():
                with suppress(Refused):
                    async with asking():
                        await (
                            connection.get_partial_messageable(channel)
                            .get_partial_message(message)
                            .edit(view=None)
                        )
                sql = "UPDATE discord_parts SET occurrences = NULL, approval = NULL WHERE message = ?"
                await asyncio.to_thread(home.ledger.execute, sql, message)
            tidied = version
