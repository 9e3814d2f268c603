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
from state.files.atomic import version_of
from state.home import Home
from state.ledger.connection import Row
from state.memory import prompt_budget
from state.messaging import conversation
from state.runs import runs


@activity.defn
async def load_context(turn: RunInput) -> Opening:
    home = runtime.home()
    return await durable.carry(home, turn.run, "loading the context", lambda: _load(home, turn.run))


async def _load(home: Home, name: str) -> Opening:
    run = runs.get(home, name)
    if run["context"] is None and run["status"] == "running":
        if not runs.take_lane(home, run):  # first, so that it sees what the run before it wrote
            raise durable.waiting(runs.QUEUED, 0.5)
        about = {"gen_ai.operation.name": "invoke_agent", "strix.run": name, "strix.kind": run["kind"]}
        with tracing.span("invoke_agent Strix", run["trace"], **about):
            await asyncio.to_thread(_freeze, home, run, await registry.definitions(home))
    said = "\n".join(message["text"][:4000] for message in conversation.of_run(home, name))
    trigger = results.preview(home.settings, said or run["prompt"], 4_000)
    return Opening(trigger=trigger, model=model_for(home.settings, run))


def _freeze(home: Home, run: Row, tools: list[dict[str, Any]]) -> None:
    upkeep.before_turn(home)
    blocks, files = prompt_budget.blocks(home), prompt_budget.core_files(home)
    body = json.dumps(prefix.build(home, tools, blocks))
    context = opening.build(home, run, files)
    with home.ledger.unsynced(), home.ledger.transaction():
        home.ledger.insert("prefixes", hash=version_of(body), body=body)
        home.ledger.update(
            "runs", run["id"], prefix=version_of(body), context=context, trace=tracing.current()
        )
        for shown in (*blocks, *files):
            if not shown.is_cut:
                home.ledger.insert("seen", run=run["id"], path=shown.path, version=shown.version)
