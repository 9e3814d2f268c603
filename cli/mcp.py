"""`strix mcp`: recall, blocks and reminders for the person's other agents, over standard input and output."""

import functools
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal

import click

from core import clock
from core.errors import BadInput, StrixError
from core.when import parse
from state.home import Home
from state.memory import blocks
from state.memory import recall as memory
from state.memory.blocks.base import label_key
from state.schedule import actions, reminders

INSTRUCTIONS = (
    "Strix is this person's assistant. Use recall before asking what they may have told it, "
    "and set_reminder for anything that must reach them later."
)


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
        return reminders.listing(self._home)

    def set_memory(self, label: str, value: str, version: str = "") -> dict[str, str]:
        """Replace a block, giving the version that you read; without a version, create one."""
        if label_key(label) in blocks.IDENTITY:  # nothing here can tell what the other agent has been reading
            raise BadInput(f"{label_key(label)} can be changed only by the person, or by Strix itself.")
        store = blocks.open_blocks(self._home)
        return asdict(store.set(label, value, version) if version else store.create(label, value))

    def set_reminder(self, text: str, when: str, important: bool = False) -> str:
        """Have Strix remind the person. when: "in 20m", "every weekday at 8", ISO 8601 or cron."""
        due = parse(when, clock.now(), self._home.zone())
        return reminders.receipt(self._home, reminders.add(self._home, text, due, important=important))

    def update_reminder(
        self, id: str, action: Literal["done", "snooze", "move", "drop"], when: str = ""
    ) -> str:
        """Answer a reminder, such as r12. snooze and move take when."""
        return actions.answer(self._home, id, action, when)


@click.command()
@click.option("--read-only", is_flag=True, help="Offer no tool that changes anything.")
def mcp(read_only: bool) -> None:
    """Serve recall, memory blocks and reminders over MCP. Give this command to an MCP client."""
    from mcp.server import MCPServer
    from mcp.types import ToolAnnotations

    offer, server = Offer(Home.open()), MCPServer("strix", instructions=INSTRUCTIONS, log_level="WARNING")
    for method in (offer.recall, offer.list_memories, offer.get_memory, offer.list_reminders):
        server.add_tool(_explaining(method), annotations=ToolAnnotations(read_only_hint=True))
    for method in () if read_only else (offer.set_memory, offer.set_reminder, offer.update_reminder):
        server.add_tool(_explaining(method))
    server.run()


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
