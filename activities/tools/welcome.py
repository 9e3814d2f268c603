"""Code cannot tell whether a reply is about an emergency, so the agent says when the welcome may go with one."""

import asyncio

from activities.tools.base import Call, Tool, tool
from core.errors import BadInput
from state.day import welcome
from state.home import Home
from state.messaging import presence


def welcome_back(call: Call) -> str:
    """Have code put its welcome after days away under your reply: the few things that matter now, and a button to
    start fresh. It changes nothing, and comes once. Never call it when they write of something urgent or painful."""
    if not call.turn.chatting:
        raise BadInput("The welcome only goes with a reply to them.")
    with call.home.ledger.transaction():
        welcome.add(call.home, call.turn.channel)
    return "Code shows them what matters, if it has not yet. Do not repeat it."


async def offered(home: Home) -> list[Tool]:
    """It stays for the whole day of a return, so that it does not vanish from the turn that calls it."""
    return [tool("keyed")(welcome_back)] if await asyncio.to_thread(presence.is_just_back, home) else []
