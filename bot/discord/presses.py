"""What a press on a button or a pick from a menu does."""

from functools import partial
from typing import Any, cast

import discord

from bot import commands
from bot.discord import controls
from bot.discord.interactions import attempt, in_time, is_from, say
from bot.discord.splitting import LIMIT, length
from state.home import Home


async def handle(home: Home, owner: int, interaction: discord.Interaction) -> None:
    """Acts, then writes the outcome under the message in small print and takes the used controls away."""
    choice, message = controls.read(cast(dict[str, Any], interaction.data or {})), interaction.message
    if not (choice and message and await is_from(interaction, owner)):
        return

    def act() -> dict[str, tuple[bool, str]]:
        return {s: attempt(partial(_act, home, choice, s, interaction.id)) for s in choice.subjects}

    outcomes = await in_time(interaction, act)
    answered = [subject for subject, (worked, _) in outcomes.items() if worked]
    lines = [line for _, text in outcomes.values() for line in text.splitlines() if line.strip()]
    shown = message.content.splitlines()
    content = "\n".join([*shown, *(f"-# {line}" for line in lines if f"-# {line}" not in shown)])
    fits = len(answered) == len(outcomes) and length(content) <= LIMIT
    response = interaction.response
    edit = interaction.edit_original_response if response.is_done() else response.edit_message
    view = controls.remaining(message, answered, choice.action)
    await edit(content=content if fits else message.content, view=view)
    if not fits:
        await say(interaction, "\n".join(lines))


def _act(home: Home, choice: controls.Choice, subject: str, interaction: int) -> str:
    if choice.action == "approve" or choice.action == "deny":
        return commands.consent(home, subject, choice.action == "approve")
    key = f"discord:{interaction}:{subject}"
    return commands.press(home, int(subject), choice.action, key=key, when=choice.when)
