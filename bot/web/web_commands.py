"""Runs the commands that every channel shares, once for each request."""

import re
from typing import Any

from bot.web.views import Answer, Visit
from state import commands
from state.messaging import channels


def _request(visit: Visit) -> commands.Request:
    """On the main channel, so that a timer started here still rings once the app is closed."""
    return commands.Request(visit.home, visit.key, visit.at, "button", channels.main(visit.home))


def _answer(reply: commands.Reply, go: str) -> Answer:
    if re.fullmatch(r"s\d+", reply.about):  # a session speaks for itself, on Now
        return Answer(go=go)
    return Answer(without_ids(reply.text), undo=reply.undo and f"undo {reply.undo}", go=go)


def without_ids(text: str) -> str:
    """An id such as (t7) is for typing a command, and here there are buttons."""
    return re.sub(r" \([rtw]\d+\)|(?<=^Reminder) r\d+", "", text)


def run(visit: Visit, line: str, go: str = "") -> Answer:
    return _answer(commands.run(_request(visit), line), go)


def call(visit: Visit, name: str, /, go: str = "", **arguments: Any) -> Answer:
    return _answer(commands.call(_request(visit), name, **arguments), go)


def changed(visit: Visit, *names: str) -> dict[str, str]:
    """The fields that the person changed. The others may have changed elsewhere, and are left alone."""
    return {name: visit.get(name) for name in names if visit.get(name) != visit.get(f"was_{name}")}
