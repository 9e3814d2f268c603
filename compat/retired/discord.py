"""Discord's first controls and slash commands. The bot still understands the controls that these draw."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

import discord
from discord import Interaction, SelectOption, app_commands, ui

from bot.discord import controls
from bot.discord.connection import Connection
from bot.discord.interactions import outcome
from bot.discord.slash import Slash
from bot.discord.splitting import head
from core.messages import Answerable
from state.commands import Reply
from state.home import Home
from state.schedule.ring_cards import LATER as LATER

Action = Literal["done", "snooze", "drop", "approve", "deny"]
TIDY_SECONDS = 2


@dataclass(frozen=True)
class Choice:
    action: Action
    subjects: list[str]
    when: str = ""


def for_reminder(occurrence: int) -> ui.View:
    later = [SelectOption(label=label, value=phrase) for label, phrase in LATER.items()]
    menu = ui.Select(
        placeholder="Snooze longer…", options=later, custom_id=f"strix:snooze:{occurrence}:later"
    )
    return _view([*_buttons(str(occurrence), "Done", "Snooze", "Drop"), menu])


def for_digest(reminders: Sequence[Answerable]) -> ui.View:
    options = [
        SelectOption(label=head(r.label, 100) or "Reminder", value=str(r.occurrence)) for r in reminders
    ]
    return _view(
        [
            ui.Select(
                placeholder=f"{a}…", options=options, max_values=len(options), custom_id=f"strix:{a.lower()}:"
            )
            for a in ("Done", "Snooze", "Drop")
        ]
    )


def for_approval(approval: str) -> ui.View:
    return _view(_buttons(approval, "Approve", "Deny"))


def read(data: dict[str, Any]) -> Choice | None:
    if not (found := controls.FIRST_RELEASE.match(data.get("custom_id", ""))):
        return None
    action, values = cast(Action, found[1]), data.get("values") or []
    return Choice(action, [found[2]], "".join(values)) if found[2] else Choice(action, values)


def remaining(message: discord.Message, answered: Collection[str], action: Action = "done") -> ui.View | None:
    kept: list[ui.Item[ui.View]] = []
    for item in ui.View.from_message(message, timeout=None).children:
        choice = read({"custom_id": getattr(item, "custom_id", None) or ""})
        if not choice or (action == "snooze" and choice.action != "snooze"):
            kept.append(item)
        elif isinstance(item, ui.Select) and not choice.subjects:
            item.options = [option for option in item.options if option.value not in answered]
            item.max_values = len(item.options)
            kept += [item] if item.options else []
        elif choice.subjects[0] not in answered:
            kept.append(item)
    return _view(kept) if kept else None


def _buttons(subject: str, *labels: str) -> list[ui.Item[ui.View]]:
    return [ui.Button(label=label, custom_id=f"strix:{label.lower()}:{subject}") for label in labels]


def _view(items: Sequence[ui.Item[ui.View]]) -> ui.View:
    view = ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()
    return view


def attempt(command: Callable[[], str]) -> tuple[bool, str]:
    reply = outcome(lambda: Reply(command(), shown=True))
    return reply.shown, reply.text


async def retire_controls(home: Home, connection: Connection) -> None:
    """It ran beside the session until cancelled. The outbox now does its work."""
    await asyncio.Future()


async def _handle(interaction: Interaction) -> None:
    await Slash(interaction.extras["home"], cast(Connection, interaction.client)).handle(interaction)


@app_commands.command(description="Set a reminder")
async def remind(interaction: Interaction, when: str, text: str, important: bool = False) -> None:
    await _handle(interaction)


@app_commands.command(description="Hold all but important reminders for a while")
async def quiet(interaction: Interaction, until: str = "1h") -> None:
    await _handle(interaction)


@app_commands.command(description="Tell the story of a run, reminder or job")
async def why(interaction: Interaction, id: str = "") -> None:
    await _handle(interaction)


@app_commands.command(description="Carry a failed run on from its failed step")
async def retry(interaction: Interaction, id: str) -> None:
    await _handle(interaction)


@app_commands.command(description="Show or raise today's spending cap")
async def budget(interaction: Interaction, usd: float | None = None) -> None:
    await _handle(interaction)


reminders = app_commands.command(name="reminders", description="List open reminders")(_handle)
today = app_commands.command(name="today", description="Show what is on today")(_handle)
stop = app_commands.command(name="stop", description="Stop what Strix is doing")(_handle)
show_status = app_commands.command(name="status", description="Show health and what is next")(_handle)
COMMANDS = (remind, reminders, today, quiet, stop, show_status, why, retry, budget)
