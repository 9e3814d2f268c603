"""Buttons and menus. All that a press needs is in its id, so they outlive any restart."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

import discord
from discord import ButtonStyle, SelectOption, ui

from bot.discord.splitting import head
from core.messages import Answerable
from core.text import one_line

Action = Literal["done", "snooze", "drop", "approve", "deny"]
MENU_SIZE = 25
LATER = {
    "1 hour": "in 1 hour",
    "3 hours": "in 3 hours",
    "Tomorrow morning": "tomorrow at 9:00",
    "A week": "in 7 days",
}
_ID = re.compile(r"strix:(done|snooze|drop|approve|deny):(\w*)")


@dataclass(frozen=True)
class Choice:
    action: Action
    subjects: list[str]  # occurrences, or one approval
    when: str = ""


def for_reminder(occurrence: int) -> ui.View:
    later = [SelectOption(label=label, value=phrase) for label, phrase in LATER.items()]
    return _view(
        ui.Button(label="Done", style=ButtonStyle.success, custom_id=f"strix:done:{occurrence}"),
        ui.Button(label="Snooze", custom_id=f"strix:snooze:{occurrence}"),
        ui.Button(label="Drop", custom_id=f"strix:drop:{occurrence}"),
        ui.Select(placeholder="Snooze longer…", options=later, custom_id=f"strix:snooze:{occurrence}:later"),
    )


def for_digest(reminders: Sequence[Answerable]) -> ui.View:
    def menu(action: Action, placeholder: str) -> ui.Select[ui.View]:
        options = [
            SelectOption(label=head(one_line(r.label, 100), 100) or "Reminder", value=str(r.occurrence))
            for r in reminders
        ]
        name = f"strix:{action}:"
        return ui.Select(placeholder=placeholder, options=options, max_values=len(options), custom_id=name)

    return _view(menu("done", "Done…"), menu("snooze", "Snooze…"), menu("drop", "Drop…"))


def for_approval(approval: str) -> ui.View:
    return _view(
        ui.Button(label="Approve", style=ButtonStyle.primary, custom_id=f"strix:approve:{approval}"),
        ui.Button(label="Deny", custom_id=f"strix:deny:{approval}"),
    )


def read(data: dict[str, Any]) -> Choice | None:
    """What an interaction asks for; None if the control is not one of these."""
    found = _ID.match(data.get("custom_id", ""))
    if not found:
        return None
    action, values = cast(Action, found[1]), data.get("values") or []
    return Choice(action, [found[2]], "".join(values)) if found[2] else Choice(action, values)


def remaining(message: discord.Message, answered: Collection[str], action: Action = "done") -> ui.View | None:
    """The message's controls without those that have been used. What is snoozed can still be done."""
    kept: list[ui.Item[ui.View]] = []
    for item in ui.View.from_message(message, timeout=None).children:
        found = _ID.match(getattr(item, "custom_id", None) or "")
        if not found or (action == "snooze" and found[1] != "snooze"):
            kept.append(item)
        elif isinstance(item, ui.Select) and not found[2]:
            item.options = [option for option in item.options if option.value not in answered]
            item.max_values = len(item.options)
            kept += [item] if item.options else []
        elif found[2] not in answered:
            kept.append(item)
    return _view(*kept) if kept else None


def _view(*items: ui.Item[ui.View]) -> ui.View:
    view = ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()  # or discord.py would keep it in memory for ever, to route presses that `presses` handles
    return view
