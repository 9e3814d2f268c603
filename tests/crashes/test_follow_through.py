"""Each way of following through outlives kill -9 and the loss of Temporal's database."""

import json

from drill.stage import until
from state.reminders import reminders
from state.runs import conversation


async def test_nagging_expiry_pauses_repeats_from_done_and_undo_carry_on(stage):
    async def strix(*words):
        done = await stage.cli(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    async def rings(text):
        return sum(f"{text} (r" in said and "Reminder" not in said for said in await stage.said())

    async def rung(text, times):
        return await rings(text) >= times

    await stage.start()
    await strix("remind", "in 1 second", "pill", "--nag", "10s")
    await strix("remind", "in 1 second", "lunch", "--no-nudge", "--expires", "1h")
    await strix("remind", "every minute", "school run")
    await strix("pause", "r3", "for 3 days")
    await strix("remind", "5 days after done", "plants")
    await strix("remind", "tomorrow", "vet")
    await strix("drop", "r5")
    await until(lambda: rung("lunch", 1))
    stage.kill()
    before = sum("pill (r" in message.text for message in conversation.after(stage.home, "local", 0))
    for path in stage.home.run.glob("temporal.db*"):
        path.unlink()
    assert (await strix("undo")).startswith("Undone: Dropped: vet")
    await strix("edit", "r2", "--expires", "2s")
    await stage.start()
    await until(lambda: rung("pill", before + 1))
    await until(lambda: reminders.get(stage.home, 2).status == "passed")
    await strix("done", "r1")
    await strix("edit", "r4", "--when", "2 seconds after done")
    await until(lambda: rung("plants", 1))
    await strix("done", "r4")
    await until(lambda: rung("plants", 2))
    assert (await rings("lunch"), await rings("school run")) == (1, 0)
    assert {item["id"] for item in json.loads(await strix("reminders", "--json"))} == {"r3", "r4", "r5"}
