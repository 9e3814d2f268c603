"""The record and trackers through the real commands and `strix run`."""

import json
import time

from core import clock
from drill.fakes.anthropic import call
from drill.stage import until


async def test_a_dose_its_correction_a_refill_and_a_trip(stage, model):
    async def rows(*words):
        return json.loads((await stage.cli(*words, "--json")).stdout)

    async def hears(words):
        async def arrived():
            return any(words in text for text in await stage.said())

        await until(arrived)

    await stage.start()
    await stage.cli("remind", "in 1s", "pills")
    await stage.cli("track", "pills", "--for", "r1", "--gap", "6h", "--stock", "1")
    await hears("⏰ pills")
    taken = clock.local(time.time() - 7200, stage.home.zone()).replace(second=0, microsecond=0)
    model.respond = lambda _: call(
        "update_reminder", id="r1", action="done", when=f"{taken:%I:%M%p}", done=True
    )
    await stage.http("POST", "/messages", json={"text": "I had those two hours back"})
    await hears(f"at {taken:%H:%M}: pills")
    (entry,) = await rows("record", "pills")
    assert (entry["at"], entry["status"], entry["amount"]) == (taken.isoformat(), "logged", 1)

    assert "sooner than your gap" in (await stage.cli("log", "pills", "--amount", "0,5")).stdout
    assert (await stage.cli("log", "pils")).returncode == 2
    await stage.cli("track", "drops", "--stock", "0")
    await hears("Time to refill drops")
    assert [row["stock"] for row in await rows("trackers")] == [-0.5, 0]
    assert "k2" in [row["id"] for row in await rows("today")]

    await stage.cli("travel", "Asia/Tokyo", "--from", "in 2s")
    await until(lambda: stage.home.zone().key == "Asia/Tokyo")
