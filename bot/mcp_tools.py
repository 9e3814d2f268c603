"""What `strix mcp` offers the person's other agents. Nothing here can tell what those have been reading."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Any, Literal

from core.errors import BadInput
from state import commands
from state.commands import Arg
from state.commands.arguments import REQUIRED, Argument, checked, declared, json_schema
from state.day import choice
from state.home import Home
from state.memory import blocks
from state.memory import recall as memory
from state.memory.blocks.base import label_key
from state.reminders import open_reminders
from state.tasks import task_fields, tasks
from state.trust import exposure

MOST_TASKS = 200
_GUARDED = (*blocks.IDENTITY, "limitations", "time_zone")
# A command is offered only if it is named here. Others, such as capture, job and watch, would let outside
# words reach Strix's own agent as the person's, or have Strix fetch an address.
_COMMANDS = {"set_reminder": "remind", "add_task": "task", "update_list": "list"}
# These tools change one kind of thing, whose ids have this letter. Each action is a command.
_UPDATES = {
    "update_reminder": ("r", {"done": "done", "snooze": "snooze", "move": "edit", "drop": "drop"}),
    "update_task": ("t", {name: name for name in ("done", "drop", "snooze", "edit", "someday", "keep")}),
}


@dataclass(frozen=True)
class Tool:
    description: str
    schema: dict[str, Any]
    run: Callable[[Home, dict[str, Any]], Any]
    reads: bool = False


def offered() -> dict[str, Tool]:
    reading = (recall, list_memories, get_memory, list_reminders, list_tasks, what_now)
    return {
        **{function.__name__: _of_function(function, reads=True) for function in reading},
        "set_memory": _of_function(set_memory, reads=False),
        **{tool: _of_command(commands.find(name)) for tool, name in _COMMANDS.items()},
        **{tool: _of_actions(letter, actions) for tool, (letter, actions) in _UPDATES.items()},
    }


def _of_function(function: Callable[..., Any], reads: bool) -> Tool:
    def run(home: Home, given: dict[str, Any]) -> Any:
        return function(home, **checked(function.__name__, function, given))

    return Tool(inspect.getdoc(function) or "", json_schema(declared(function)), run, reads)


def _of_command(command: commands.Command) -> Tool:
    return Tool(command.description, json_schema(command.arguments), partial(_give, command), command.reads)


def _of_actions(letter: str, names: dict[str, str]) -> Tool:
    actions = {action: commands.find(name, f"{letter}1") for action, name in names.items()}

    def run(home: Home, given: dict[str, Any]) -> Any:
        command = actions.get(str(given.get("action")))
        if command is None:
            raise BadInput(f"action must be one of: {', '.join(actions)}.")
        return _give(command, home, {k: v for k, v in given.items() if k != "action" and v != ""})

    action = Argument("action", Literal[*actions], REQUIRED, False)  # pyright: ignore[reportInvalidTypeForm]
    schema = json_schema([action, *commands.arguments_of(list(actions.values()))])
    takes = (f"{name}({', '.join(a.name for a in command.arguments)})" for name, command in actions.items())
    return Tool(f"Change one, such as {letter}7. What each action takes: {'; '.join(takes)}.", schema, run)


def _give(command: commands.Command, home: Home, given: dict[str, Any]) -> Any:
    with home.ledger.transaction():
        if not command.reads:
            exposure.expose(home, "message")
        reply = commands.execute(commands.Request(home, by="agent"), command, given)
    return reply.plain if reply.data is None else reply.data


def recall(home: Home, query: str, limit: Annotated[int, Arg("From 1 to 50")] = 10) -> list[dict[str, str]]:
    """Search the person's journal, conversations, reminders and notes; best first."""
    if not 1 <= limit <= 50:
        raise BadInput("limit must be from 1 to 50.")
    return [asdict(hit) for hit in memory.search(home, query, limit=limit)]


def list_memories(home: Home) -> list[dict[str, str]]:
    """Every memory block, with its label, value and version."""
    return [asdict(block) for block in blocks.open_blocks(home).all()]


def get_memory(home: Home, label: str) -> dict[str, str]:
    """One memory block, with its version."""
    return asdict(blocks.open_blocks(home).get(label))


def set_memory(home: Home, label: str, value: str, version: str = "") -> dict[str, str]:
    """Replace a block, giving the version that you read; without a version, create one."""
    if label_key(label).startswith(_GUARDED):
        raise BadInput(f"{label_key(label)} can be changed only by the person, or by Strix itself.")
    exposure.expose(home, "message")
    store = blocks.open_blocks(home)
    return asdict(store.set(label, value, version) if version else store.create(label, value))


def list_reminders(home: Home) -> list[dict[str, Any]]:
    """Open reminders, soonest first."""
    return open_reminders.listing(home)


def list_tasks(home: Home, words: str = "", someday: bool = False, offset: int = 0) -> list[dict[str, Any]]:
    """Open tasks, or those retired to "someday", that hold the words. 200 at a time, from offset."""
    found = tasks.page(home, offset, MOST_TASKS, words, "someday" if someday else "open")
    return [task.as_json(home.zone()) for task in found]


def what_now(
    home: Home, minutes: int | None = None, energy: Literal["low", "high"] | None = None
) -> dict[str, Any]:
    """The one task that fits best now, and why."""
    chosen = choice.what_now(home, task_fields.minutes(minutes or ""), energy)
    return {"task": chosen.task and chosen.task.as_json(home.zone()), "reason": chosen.reason}
