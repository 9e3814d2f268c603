"""`strix mcp`: recall, blocks, reminders and tasks for the person's other agents, over standard input and output."""

import functools
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

import click

from core.errors import BadInput, StrixError
from state import commands
from state.day import choice
from state.home import Home
from state.memory import blocks
from state.memory import recall as memory
from state.memory.blocks.base import label_key
from state.reminders import open_reminders
from state.tasks import task_fields, tasks
from state.trust import exposure

if TYPE_CHECKING:
    from mcp.server import MCPServer

INSTRUCTIONS = (
    "Strix is this person's assistant. Use recall before asking what they may have told it, "
    "set_reminder for anything that must reach them later, and add_task for what they have to do."
)
# Nothing here can tell what the other agent has been reading.
_GUARDED = (*blocks.IDENTITY, "limitations", "time_zone")
MOST_TASKS = 200


class Offer:
    """Each method is a tool, and its docstring is what the other agent reads."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def recall(self, query: str, limit: int = 10) -> list[dict[str, str]]:
        """Search the person's journal, conversations, reminders and notes; best first."""
        if not 1 <= limit <= 50:
            raise BadInput("limit must be from 1 to 50.")
        return [asdict(hit) for hit in memory.search(self._home, query, limit=limit)]

    def list_memories(self) -> list[dict[str, str]]:
        """Every memory block, with its label, value and version."""
        return [asdict(block) for block in blocks.open_blocks(self._home).all()]

    def get_memory(self, label: str) -> dict[str, str]:
        """One memory block, with its version."""
        return asdict(blocks.open_blocks(self._home).get(label))

    def list_reminders(self) -> list[dict[str, Any]]:
        """Open reminders, soonest first."""
        return open_reminders.listing(self._home)

    def set_memory(self, label: str, value: str, version: str = "") -> dict[str, str]:
        """Replace a block, giving the version that you read; without a version, create one."""
        if label_key(label).startswith(_GUARDED):
            raise BadInput(f"{label_key(label)} can be changed only by the person, or by Strix itself.")
        exposure.expose(self._home, "message")
        store = blocks.open_blocks(self._home)
        return asdict(store.set(label, value, version) if version else store.create(label, value))

    def set_reminder(self, text: str, when: str, important: bool = False, leave: bool = False) -> str:
        """Have Strix remind the person. when: "in 20m", "every weekday at 8", ISO 8601 or cron.

        leave: it is when they must set off, so a focus session ends for it.
        """
        return self._give("remind", when=when, text=text, important=important, leave=leave)

    def update_reminder(
        self, id: str, action: Literal["done", "snooze", "move", "drop"], when: str = ""
    ) -> str:
        """Answer a reminder, such as r12. snooze and move take when."""
        return self._give("edit" if action == "move" else action, id=id, when=when or None)

    def list_tasks(self, words: str = "", someday: bool = False, offset: int = 0) -> list[dict[str, Any]]:
        """Open tasks, or those retired to "someday", that hold the words. 200 at a time, from offset."""
        found = tasks.page(self._home, offset, MOST_TASKS, words, "someday" if someday else "open")
        return [task.as_json(self._home.zone()) for task in found]

    def what_now(
        self, minutes: int | None = None, energy: Literal["low", "high"] | None = None
    ) -> dict[str, Any]:
        """The one task that fits best now, and why."""
        chosen = choice.what_now(self._home, task_fields.minutes(minutes or ""), energy)
        return {"task": chosen.task and chosen.task.as_json(self._home.zone()), "reason": chosen.reason}

    def add_task(
        self,
        text: str,
        first_step: str | None = None,
        minutes: int | None = None,
        energy: Literal["low", "high"] | None = None,
        project: str | None = None,
        on: str | None = None,
        due: str | None = None,
    ) -> str:
        """Put something on their list. on: the day that it is planned for. due: a real deadline."""
        how = {"first_step": first_step, "minutes": minutes, "energy": energy, "project": project}
        return self._give("task", text=text, on=on, due=due, **how)

    def update_task(
        self,
        id: str,
        action: Literal["done", "drop", "snooze", "edit", "someday", "keep"],
        when: str | None = None,
        text: str | None = None,
    ) -> str:
        """Change a task, such as t7. snooze takes when; edit takes text or when; keep brings one back."""
        return self._give(action, id=tasks.get(self._home, id).name, when=when or None, text=text or None)

    def _give(self, command: str, **arguments: Any) -> str:
        with self._home.ledger.transaction():
            exposure.expose(self._home, "message")
            return commands.call(commands.Request(self._home, by="agent"), command, **arguments).text


@click.command()
@click.option("--read-only", is_flag=True, help="Offer no tool that changes anything.")
def mcp(read_only: bool) -> None:
    """Serve recall, memory blocks, reminders and tasks over MCP. Give this command to an MCP client."""
    from mcp.types import ToolAnnotations

    offer, server = Offer(Home.open()), _server()
    memories = (offer.recall, offer.list_memories, offer.get_memory)
    writing = (offer.set_memory, offer.set_reminder, offer.update_reminder, offer.add_task, offer.update_task)
    for method in (*memories, offer.list_reminders, offer.list_tasks, offer.what_now):
        server.add_tool(_explaining(method), annotations=ToolAnnotations(read_only_hint=True))
    for method in () if read_only else writing:
        server.add_tool(_explaining(method))
    server.run()


def _server() -> "MCPServer":
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    class Strict(MCPServer):
        """The SDK ignores an argument that a tool lacks, so a time would be lost without a word."""

        async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
            known = {tool.name: tool.input_schema["properties"] for tool in await self.list_tools()}
            if unknown := arguments.keys() - known.get(name, arguments).keys():
                raise ToolError(f"{name} takes no {', '.join(sorted(unknown))}. Nothing was changed.")
            return await super().call_tool(name, arguments, context)

    return Strict("strix", instructions=INSTRUCTIONS, log_level="WARNING")


def _explaining(method: Callable[..., Any]) -> Callable[..., Any]:
    """The SDK hides the text of any error but its own kind."""
    from mcp.server.mcpserver.exceptions import ToolError

    @functools.wraps(method)
    def explained(**arguments: Any) -> Any:
        try:
            return method(**arguments)
        except StrixError as error:
            raise ToolError(str(error)) from None

    return explained
