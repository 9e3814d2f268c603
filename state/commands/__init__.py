"""What a person can do without the model. Every channel, the command line and the agent's tools call these.

A command is a `@command` function in the `commands.py` or `kind.py` of any folder of state/, or in a file here.
"""

from state.commands.arguments import Arg
from state.commands.base import Command, Origin, Reply, Request, command
from state.commands.running import arguments_of, call, every, execute, find, recorded, run, variants

__all__ = [
    "Arg",
    "Command",
    "Origin",
    "Reply",
    "Request",
    "arguments_of",
    "call",
    "command",
    "every",
    "execute",
    "find",
    "recorded",
    "run",
    "variants",
]
