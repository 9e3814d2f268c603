"""Starting work that the person asked for, in the background."""

from activities.tools import receipts
from activities.tools.base import Call, tool
from core.errors import BadInput


@tool("keyed", promises=True)
def start_work(call: Call, goal: str, done: bool = False) -> str:
    """Start research, a draft or a comparison that they asked for, now, in the background. They get a receipt with
    Stop, and later one report. goal: what to find or make, with every detail and link that they gave."""
    if not (call.turn.chatting or call.turn.kind == "exec"):
        raise BadInput("Only they can start work. Do it in this turn, or put it in state/backlog.md.")
    call.guard_schedule(f"Start this work in the background:\n{goal}")
    return receipts.start(call, "start-work", goal=goal)
