"""Records a small home, and histories of every workflow type: `python -m tests.upgrades.record NAME`."""

import asyncio
import json
import re
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from temporalio import activity
from temporalio.client import WorkflowExecutionStatus
from temporalio.common import RawValue
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from core.payloads import RunInput
from drill.fakes.anthropic import FakeModel, after, call, calls, error, hang, say, silence
from drill.ntfy import Phone, PushServer
from drill.stage import Stage, until
from workers import connection
from workflows.backup import Backup
from workflows.change import PrepareChange, ProposeChange

KEPT = ("config.toml", "workspace", "memory.git", "run/strix.db")
LONG_LIVED = ("Approval", "Day", "Focus", "Inbox", "Job", "Outbox", "Poll", "Reminder", "Routine", "Standby")
QUICKLY = {"STRIX_NUDGE_MINUTES": "0.03", "STRIX_CALENDAR_MINUTES": "0.05"}
EVENT = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Eye test\nDTSTART:{:%Y%m%dT%H%M%SZ}\nEND:VEVENT\nEND:VCALENDAR\n"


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
    await stage.cli("task", "file the taxes", "--due", "2099-04-15", "--minutes", "90")
    await stage.cli("pause", "r1", "2099-01-01")
    await stage.cli("quiet", "2099-01-01 9am")
    await stage.cli("remind", "in 1 second", "held")
    await until(lambda: stage.home.ledger.one("SELECT 1 FROM outbox WHERE held != ''"))
    model.script(call("send_message", text="Half way."), hang())
    await stage.http("POST", "/messages", json={"text": "half done"})
    await until(lambda: model.requests[-1].step == 1 and "half done" in model.requests[-1].text)


async def tell(stage, text):
    await stage.http("POST", "/messages", json={"text": text})


async def answer_approvals_and_fire_a_job(stage, model):
    def ended(kind):
        return stage.home.ledger.value("SELECT count(*) FROM runs WHERE kind = ? AND ended", kind)

    for name, verb in (("a1", "deny"), ("a2", "approve")):
        model.script(call("bash", command=f"echo {verb}", network=True))
        await stage.cli("say", "try the network")
        await stage.cli(verb, name)
    await until(lambda: ended("followup"))
    job = call("schedule_job", name="once", prompt="Look.", when="in 3 seconds")
    model.script(calls(job, say("Set.")))
    await stage.cli("say", "look in a moment")
    await until(lambda: ended("job"))


async def make_a_message_wait(stage, model):
    """It comes during a turn that then fails, so the inbox has to start the next."""
    gate = asyncio.Event()
    model.script(after(gate, error(400)), say("Here."))
    await tell(stage, "the first")
    await until(lambda: "the first" in model.requests[-1].last_text)
    await tell(stage, "the second")
    gate.set()
    await heard(stage, "Here.")


async def heard(stage, words, times=1):
    async def often_enough():
        return sum(words in said for said in await stage.said()) >= times

    await until(often_enough)


async def answer_reminders(stage, client):
    """r1 is snoozed and done, r2 is nudged and left open, r3 is snoozed until it continues as new."""
    await stage.cli("remind", "--no-nudge", "in 1 second", "kettle")
    await heard(stage, "⏰ kettle")
    await stage.cli("snooze", "r1", "in 2 seconds")
    await heard(stage, "⏰ kettle", 2)
    await stage.cli("done", "r1")
    await stage.cli("remind", "in 1 second", "laundry")
    await until(
        lambda: stage.home.ledger.one("SELECT 1 FROM outbox WHERE kind = 'nudge' AND post IS NOT NULL")
    )
    await stage.cli("remind", "--no-nudge", "in 1 second", "forms")
    await heard(stage, "⏰ forms")
    (first,) = [run async for run in client.list_workflows() if run.id.endswith("reminder-r3")]
    handle = client.get_workflow_handle(first.id, run_id=first.run_id)
    for hours in range(1, 500):
        if (await handle.describe()).status == WorkflowExecutionStatus.CONTINUED_AS_NEW:
            return
        await tell(stage, f"snooze r3 {hours}h")
        await asyncio.sleep(0.3)  # snoozes that come together would be one wake
    raise RuntimeError("r3 never continued as new.")


async def hold_the_day(stage, phone):
    """A session and a routine from start to end, a task, a calendar, and a copy on the push server."""

    async def strix(*words):
        done = await stage.cli(*words)
        assert done.returncode == 0, done.stderr

    await strix("task", "post the letter", "--due", "in 9 days")
    await strix("focus", "10m", "the letter")
    await tell(stage, "/done s1")
    routine = stage.home.workspace / "state/routines/morning.md"
    routine.parent.mkdir(exist_ok=True)
    routine.write_text("- Shower (10m)\n- Keys\n")
    for words in (["routine", "morning"], ["next"], ["next"]):
        await strix(*words)
    calendar = stage.root.with_name("calendar.ics")
    calendar.write_text(EVENT.format(datetime.now(UTC) + timedelta(days=1)))
    await strix("calendar", "add", "work", str(calendar))
    await strix("remind", "--important", "30m before e1", "leave")
    await until(phone.parked)
    await asyncio.sleep(4)  # for the calendar's schedule


async def run_changes(client):
    """Their histories depend only on the workflows' code, so stand-ins do for git, GitHub and the disk."""

    @activity.defn(dynamic=True)
    async def anything(arguments: Sequence[RawValue]) -> str:
        return "done"

    kinds = [PrepareChange, ProposeChange, Backup]
    runner = UnsandboxedWorkflowRunner()
    async with Worker(
        client, task_queue="changes", workflows=kinds, activities=[anything], workflow_runner=runner
    ):
        for kind in kinds:
            await client.execute_workflow(
                kind.run, RunInput(run="change"), id=kind.__name__, task_queue="changes"
            )


async def save_histories(client, folder, kinds=None):
    await asyncio.sleep(2)  # for the list of workflows to catch up
    async for run in client.list_workflows():
        if kinds and run.workflow_type not in kinds:
            continue
        text = (await client.get_workflow_handle(run.id, run_id=run.run_id).fetch_history()).to_json()
        history = json.loads(re.sub(r"\b\d+@[\w.-]+", "worker", text))  # process ids and the host's name
        name = re.sub(r"[^\w-]", "", run.id)
        if run.status == WorkflowExecutionStatus.CONTINUED_AS_NEW:
            name += f"-until-{run.run_id[-4:]}"
        (folder / f"{name}.json").write_text(json.dumps({"id": run.id, "history": history}) + "\n")


async def record_stories(folder):
    """Long-lived workflows past their first sleep. They get a home of their own, which is not kept."""
    with tempfile.TemporaryDirectory() as scratch:
        async with (
            FakeModel() as model,
            PushServer(Path(scratch) / "push") as push,
            Stage(Path(scratch) / "home", model.env | QUICKLY | (phone := Phone(push)).env) as stage,
        ):
            await stage.start()
            client = await connection.connect(stage.home)
            await answer_approvals_and_fire_a_job(stage, model)
            await make_a_message_wait(stage, model)
            await answer_reminders(stage, client)
            await hold_the_day(stage, phone)
            await save_histories(client, folder, LONG_LIVED)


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
            await save_histories(client, folder / "histories")
        stage.home.ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with tarfile.open(folder / "home.tar.gz", "w:gz") as archive:
            for name in KEPT:
                archive.add(stage.root / name, name)
    await record_stories(folder / "histories")


if __name__ == "__main__":
    asyncio.run(main(Path(__file__).parent / sys.argv[1]))
