"""Records a small home, and a history of every workflow type: `python -m tests.upgrades.record NAME`."""

import asyncio
import json
import re
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

from temporalio import activity
from temporalio.common import RawValue
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from core.payloads import RunInput
from drill.fakes.anthropic import FakeModel, call, calls, error, hang, say, silence
from drill.stage import Stage, until
from workers import connection
from workflows.change import PrepareChange, ProposeChange

KEPT = ("config.toml", "workspace", "memory.git", "run/strix.db")


async def live_a_day(stage, model):
    leads = [{"text": "leave", "when": "30m before"}]
    model.script(
        calls(
            call("create_memory", label="pets", value="A cat called Miso."),
            call("journal", topics=["boiler"], user_stated="The boiler was serviced.", my_intent=""),
            call("set_reminder", text="meds", when="every day at 9am", important=True),
            call("set_reminder", text="dentist", when="2099-03-20 15:00", leads=leads),
            call("schedule_job", name="review", prompt="Review the week.", when="0 16 1 1 *"),
            call("bash", command="echo done", background=True),
            say("Noted."),
        ),
        silence(),
    )
    await stage.cli("say", "some things")
    await until(lambda: stage.home.ledger.one("SELECT 1 FROM runs WHERE kind = 'followup' AND ended"))
    model.script(call("bash", command="echo hello", network=True), silence(), error(400), hang())
    await stage.cli("say", "try the network")
    await stage.cli("perch")
    await stage.http("POST", "/messages", json={"text": "never mind this"})
    await until(lambda: "never mind this" in model.requests[-1].last_text)
    await stage.cli("say", "stop")
    await stage.cli("remind", "in 1 second", "tea")
    await until(lambda: stage.home.ledger.one("SELECT 1 FROM occurrences WHERE sent_at"))
    await stage.cli("quiet", "2099-01-01 9am")
    await stage.cli("remind", "in 1 second", "held")
    await until(lambda: stage.home.ledger.one("SELECT 1 FROM outbox WHERE held != ''"))
    model.script(call("send_message", text="Half way."), hang())
    await stage.http("POST", "/messages", json={"text": "half done"})
    await until(lambda: model.requests[-1].step == 1 and "half done" in model.requests[-1].text)


async def run_changes(client):
    """Their histories depend only on the workflows' code, so stand-ins do for git and GitHub."""

    @activity.defn(dynamic=True)
    async def anything(arguments: Sequence[RawValue]) -> str:
        return "done"

    kinds = [PrepareChange, ProposeChange]
    runner = UnsandboxedWorkflowRunner()
    async with Worker(
        client, task_queue="changes", workflows=kinds, activities=[anything], workflow_runner=runner
    ):
        for kind in kinds:
            await client.execute_workflow(
                kind.run, RunInput(run="change"), id=kind.__name__, task_queue="changes"
            )


async def save_histories(client, folder):
    async for execution in client.list_workflows():
        text = (await client.get_workflow_handle(execution.id).fetch_history()).to_json()
        history = json.loads(re.sub(r"\b\d+@[\w.-]+", "worker", text))  # process ids and the host's name
        name = re.sub(r"[^\w-]", "", execution.id)
        (folder / f"{name}.json").write_text(json.dumps({"id": execution.id, "history": history}) + "\n")


async def main(folder):
    (folder / "histories").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        async with (
            FakeModel() as model,
            Stage(Path(scratch) / "home", model.env | {"STRIX_TIME_ZONE": "Europe/Berlin"}) as stage,
        ):
            await stage.start()
            await live_a_day(stage, model)
            client = await connection.connect(stage.home)
            await run_changes(client)
            await asyncio.sleep(2)  # for the list of workflows to catch up
            await save_histories(client, folder / "histories")
        stage.home.ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with tarfile.open(folder / "home.tar.gz", "w:gz") as archive:
            for name in KEPT:
                archive.add(stage.root / name, name)


if __name__ == "__main__":
    asyncio.run(main(Path(__file__).parent / sys.argv[1]))
