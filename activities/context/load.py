"""The load_context activity: builds a turn's context once, and freezes it."""

import asyncio
import json
from typing import Any

from temporalio import activity

from activities import durable, results, runtime, upkeep
from activities.context import opening, prefix
from activities.model.call import model_for
from activities.tools import registry
from core import tracing
from core.payloads import Opening, RunInput
from state.home import Home
from state.memory import prompt_budget
from state.runs import conversation, runs, transcripts
from state.runs.runs import Run
from state.workspace import store


@activity.defn
async def load_context(turn: RunInput) -> Opening:
    home = runtime.home()
    return await durable.carry(home, turn.run, "loading the context", lambda: _load(home, turn.run))


async def _load(home: Home, name: str) -> Opening:
    run = await asyncio.to_thread(runs.get, home, name)
    if run.context is None and run.status == "running":
        # First, so that it sees what the run before it wrote.
        if not await asyncio.to_thread(runs.take_lane, home, run):
            raise durable.waiting(runs.QUEUED, 0.5)
        about = {"gen_ai.operation.name": "invoke_agent", "strix.run": name, "strix.kind": run.kind}
        with tracing.span("invoke_agent Strix", run.trace, **about):
            if run.rules.shut_in:
                from activities.mail import shut_in

                await asyncio.to_thread(shut_in.freeze, home, run)
            else:
                await asyncio.to_thread(_freeze, home, run, await registry.definitions(home))
    said = "\n".join(m.text[:4000] for m in await asyncio.to_thread(conversation.of_run, home, name))
    trigger = results.preview(home.settings, said or run.prompt, 4_000)
    return Opening(trigger=trigger, model=model_for(home.settings, run))


def _freeze(home: Home, run: Run, tools: list[dict[str, Any]]) -> None:
    upkeep.before_turn(home)
    blocks, files = prompt_budget.blocks(home), prompt_budget.core_files(home)
    body = json.dumps(prefix.build(home, tools, blocks))
    context = opening.build(home, run, files)
    with home.ledger.unsynced(), home.ledger.transaction():
        runs.freeze(home, run.id, transcripts.store_prefix(home, body), context)
        for shown in (*blocks, *files):
            if shown.version and not shown.is_cut:
                store.note_seen(home, run.id, shown.path, shown.version)
