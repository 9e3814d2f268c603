"""Runs the commands that every channel shares, once for each request."""

from typing import Any

from bot.web.views import Answer, Visit
from state import commands


def _request(visit: Visit) -> commands.Request:
    return commands.Request(visit.home, visit.key, visit.at, by="button")


def _answer(reply: commands.Reply, go: str) -> Answer:
    return Answer(reply.text, undo=reply.undo and f"undo {reply.undo}", go=go)


def run(visit: Visit, line: str, go: str = "") -> Answer:
    return _answer(commands.run(_request(visit), line), go)


def call(visit: Visit, name: str, /, go: str = "", **arguments: Any) -> Answer:
    return _answer(commands.call(_request(visit), name, **arguments), go)


def changed(visit: Visit, *names: str) -> dict[str, str]:
    """The fields that the person changed. The others may have changed elsewhere, and are left alone."""
    return {name: visit.get(name) for name in names if visit.get(name) != visit.get(f"was_{name}")}
