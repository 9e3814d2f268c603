"""Work that outlives the turn that asked for it: starting it, and waking the agent when it ends."""

from activities.durable import threaded_activity
from activities.runtime import home as current_home
from activities.tools.base import Call
from core.payloads import Ending
from state.files.atomic import version_of
from state.home import Home
from state.runs import runs


def start(call: Call, kind: str, workflow: str, title: str, prompt: str) -> str:
    """The run inherits where the turn speaks, whether it was asked for, and whether it read outside words."""
    turn = call.turn
    origin = {"channel": turn.channel, "asked": turn.asked, "untrusted": turn.untrusted}
    key = version_of(call.key)[:10]
    return runs.start(
        call.home, kind, key, title, workflow=workflow, prompt=prompt, source=call.run, **origin
    )


def wake_agent(home: Home, run: str, prompt: str) -> None:
    """Starts a turn with the prompt. The same run and prompt start only one."""
    stored = runs.get(home, run)
    origin = {"channel": stored.channel, "asked": stored.asked, "untrusted": stored.untrusted}
    key = f"{runs.short(home, run)}-{version_of(prompt)[:4]}"
    runs.start(home, "followup", key, f"After: {stored.title}", prompt=prompt, source=run, **origin)


@threaded_activity
def close_run(ending: Ending) -> None:
    """Ends a run that did not reach its own end. Unless it was stopped, the agent hears why."""
    home = current_home()
    with home.ledger.transaction():
        stored = runs.get(home, ending.run)
        if stored.status != "running":
            return
        status = "cancelled" if stored.stopped or ending.status == "cancelled" else "failed"
        runs.flag_stopped(home, ending.run)  # a command that lost its heartbeats may still be running
        cause = home.settings.redact(ending.cause) if status == "failed" else ""
        runs.end(home, ending.run, status, "stopped" if status == "cancelled" else "failed", cause)
        if status == "failed" and stored.rules.tells_of_failure:
            advice = "If the person must act, tell them; Retry, under Activity in the web app, resumes it."
            wake_agent(home, ending.run, f"This failed: {stored.title}\n{cause}\n{advice}")
