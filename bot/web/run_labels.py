"""What the screens call a run, and what they say came of it."""

from core import clock
from state.home import Home
from state.messaging import items
from state.runs import tool_calls
from state.runs.runs import Run

_KINDS = {
    "chat": "Chat",
    "perch": "Looked in by itself",
    "job": "Scheduled job",
    "exec": "From a script",
    "followup": "Follow-up",
    "command": "Background command",
}
_ENDS = {"running": "working", "failed": "could not finish", "cancelled": "stopped"}
_OUTCOMES = {"halted": "stopped before it was done", "idle": "had nothing to do"}


def describe(home: Home, run: Run) -> str:
    began = clock.friendly(run.started, clock.now(), home.zone())
    return f"{_KINDS.get(run.kind, run.kind.capitalize())}, {began} · {_fate(home, run)}"


def _fate(home: Home, run: Run) -> str:
    if run.status != "completed":
        return "waiting" if run.waiting else _ENDS[run.status]
    if run.outcome == "silent" and not _did_something(home, run):
        return "had nothing to say"
    return _OUTCOMES.get(run.outcome, "finished")


def _did_something(home: Home, run: Run) -> bool:
    used_a_tool = any(call.tool != "journal" for call in tool_calls.of_run(home, run.id))
    return used_a_tool or bool(items.of_run(home, run.id))
