"""The first activity of a chat turn and of a tick: is there anything to do?"""

import asyncio

from temporalio import activity

from activities import runtime
from activities.durable import threaded_activity
from core import tracing
from core.payloads import RunInput, Subject, Tick
from state.day import perch
from state.home import Home
from state.messaging import presence
from state.runs import conversation, runs, spend

TICK_PROMPT = "Load the perch-time skill, then do this one thing:\n"


@activity.defn
async def open_turn(inbox: Subject) -> RunInput | None:
    run = await asyncio.to_thread(conversation.open_turn, runtime.home())
    if run is None:
        return None
    return RunInput(run=run.id, title=run.title, prompt=run.prompt, kind=run.kind)


@threaded_activity
def open_tick(tick: RunInput) -> Tick:
    home = runtime.home()
    with tracing.span("perch tick"), home.ledger.transaction():
        runs.create(home, tick.run, "perch", "Perch tick", workflow="Perch", asked=False)
        run = runs.get(home, tick.run)
        if not run.prompt and run.status == "running":
            _decide(home, tick.run)
    run = runs.get(home, tick.run)
    return Tick(work=bool(run.prompt), why=run.title if run.prompt else run.detail)


def _decide(home: Home, run: str) -> None:
    obstacle = _obstacle(home, run)
    agenda = None if obstacle else perch.plan(home, run=run)
    if agenda is None:
        runs.end(home, run, "completed", "idle", obstacle or "Nothing is waiting, so no model was called.")
        return
    prompt = TICK_PROMPT + "\n".join(f"- {point}" for point in agenda.points)
    runs.set_task(home, run, agenda.title, prompt)


def _obstacle(home: Home, run: str) -> str:
    if not home.settings.has_model:
        return "There is no model key."
    if presence.is_lapsed(home):
        return "They have been away for some days, so no model was called."
    if not spend.allows(home, background=True):
        return f"The budget for background work is spent. {spend.summary(home)}"
    if any(other.kind == "perch" and other.prompt for other in runs.running(home) if other.id != run):
        return "Another tick is still at work."
    return ""
