"""`strix replan`. A terminal has no button to accept the plan, so it names the flag."""

from typing import Any

from cli import declared
from cli.output import json_option, print_json, print_text
from state import commands
from state.home import Home


@declared.extending("replan")
@json_option
def replan(as_json: bool, **given: Any) -> None:
    reply = commands.call(commands.Request(Home.open()), "replan", **given)
    if as_json:
        return print_json(reply.rows)
    is_offer = reply.cards and not reply.undo
    return print_text(reply.text + (" To use this plan, add --yes." if is_offer else ""))
