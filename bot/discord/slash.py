"""Slash commands. None needs the model, the worker or Temporal."""

import asyncio
from collections.abc import Callable

import discord
from discord import Interaction, app_commands
from discord.app_commands import describe

from bot import commands
from bot.discord.connection import Connection, asking
from bot.discord.interactions import attempt, in_time, is_from, say
from core.errors import Undeliverable, Unreachable
from state.home import Home
from state.messaging import outbox
from state.reports import status


class Slash(app_commands.CommandTree[Connection]):
    def __init__(self, home: Home, connection: Connection) -> None:
        super().__init__(connection)
        self.home = home
        for command in COMMANDS:
            self.add_command(command)

    async def interaction_check(self, interaction: Interaction[Connection]) -> bool:
        interaction.extras["home"] = self.home
        return await is_from(interaction, self.client.owner_id)


async def _answer(interaction: discord.Interaction, command: Callable[[Home], str]) -> None:
    home = interaction.extras["home"]
    _, text = await in_time(interaction, lambda: attempt(lambda: command(home)))
    try:
        async with asking():
            await say(interaction, home.settings.redact(text))
    except (Unreachable, Undeliverable):
        # Discord has told them that it failed, and they would set the reminder a second time.
        await asyncio.to_thread(outbox.notice, home, f"discord:{interaction.id}", text)


@app_commands.command(description="Set a reminder")
@describe(
    when="in 20 min, tomorrow at 9, every weekday at 8",
    text="What to remind you of",
    important="Nudge twice, and come through /quiet",
)
async def remind(interaction: Interaction, when: str, text: str, important: bool = False) -> None:
    key, at = f"discord:{interaction.id}", interaction.created_at.timestamp()
    await _answer(
        interaction, lambda home: commands.remind(home, when, text, key=key, at=at, important=important)
    )


@app_commands.command(description="List open reminders")
async def reminders(interaction: Interaction) -> None:
    await _answer(interaction, commands.reminders)


@app_commands.command(description="Show what is on today")
async def today(interaction: Interaction) -> None:
    await _answer(interaction, commands.today)


@app_commands.command(description="Hold all but important reminders for a while")
@describe(until="4pm, 2h, tomorrow, or off (1 hour)")
async def quiet(interaction: Interaction, until: str = "1h") -> None:
    await _answer(interaction, lambda home: commands.quiet(home, until))


@app_commands.command(description="Stop what Strix is doing")
async def stop(interaction: Interaction) -> None:
    await _answer(interaction, commands.stop)


@app_commands.command(name="status", description="Show health, what is next and what is stuck")
async def show_status(interaction: Interaction) -> None:
    await _answer(interaction, status.report)


@app_commands.command(description="Tell the story of a run, reminder or job")
@describe(id="A run's id, a reminder such as r12, or a job's name (the latest runs)")
async def why(interaction: Interaction, id: str = "") -> None:
    await _answer(interaction, lambda home: commands.why(home, id))


@app_commands.command(description="Carry a failed run on from its failed step")
@describe(id="The run's id")
async def retry(interaction: Interaction, id: str) -> None:
    await _answer(interaction, lambda home: commands.retry(home, id))


@app_commands.command(description="Show or raise today's spending cap")
@describe(usd="Today's cap in dollars")
async def budget(interaction: Interaction, usd: float | None = None) -> None:
    await _answer(interaction, lambda home: commands.budget(home, usd))


COMMANDS = (remind, reminders, today, quiet, stop, show_status, why, retry, budget)
