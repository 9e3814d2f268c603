"""What a person can do without the model. Every channel, the command line and the agent's tools call these.

A command is a `@command` function in the `commands.py` of any folder of state/, or in any module of this package.
"""

from state.commands.arguments import Arg
from state.commands.base import Command, Origin, Reply, Request, command
from state.commands.running import call, every, find, recorded, run, variants

__all__ = [
    "Arg",
    "Command",
    "Origin",
    "Reply",
    "Request",
    "call",
    "command",
    "every",
    "find",
    "recorded",
    "run",
    "variants",
]
