"""On a year-old home: how long the daily backup takes, what it stores, and how late reminders are meanwhile."""

import asyncio
import json
import os
import random
import time

from benchmarks.memory import corpus
from benchmarks.rig import percentile, rig, seconds_late
from core.messages import LOCAL, Incoming
from core.when import When
from drill.stage import Stage, until
from state.home import Home
from state.memory.git.commits import commit_all
from state.messaging import messages
from state.reminders import reminders
from state.runs import runs, tool_calls
from state.transfer import backups, daily

TURNS = 365 * 30
TURN_BYTES = 7000  # as measured by benchmarks.footprint
PHOTOS, PHOTO_BYTES = 100, 1_000_000
COMMITS = 52
RING_EVERY = 0.5


def live_a_year(home: Home) -> None:
    dice, entries = random.Random(1), list(corpus.everyday(TURNS, 1, rare_words=True))
    said = [entry["user_stated"] for entry in entries]
    with home.ledger.transaction():
        for number, text in enumerate(said):
            messages.store(home, Incoming(f"old:{number}", LOCAL, text, time.time() - 60 * (TURNS - number)))
            filler = " ".join(dice.choices(said, k=TURN_BYTES // len(text)))
            tool_calls.plan(home, f"old-{number}", 0, 0, "read_file", json.dumps(filler[:TURN_BYTES]))
    for week in range(1, COMMITS + 1):
        corpus.write_journal(home, entries[: TURNS * week // COMMITS])
        commit_all(home, f"Week {week}")
    for number in range(PHOTOS):
        (home.workspace / f"state/attachments/{number}.jpg").write_bytes(dice.randbytes(PHOTO_BYTES))


async def measure(stage: Stage, title: str, *, with_backup: bool) -> None:
    """Reminders come due one after another, until the backup has ended or for ten seconds."""
    home, began, dues = stage.home, time.time(), {}
    if with_backup:
        daily.try_again(home, began)
        await until(lambda: runs.running(home))
    while runs.running(home) or time.time() < began + (0 if with_backup else 10):
        due = time.time() + 1
        dues[reminders.add(home, "Measured", When.at(due), nudge=False)] = due
        await asyncio.sleep(RING_EVERY)
    took = time.time() - began
    await asyncio.sleep(5)
    late = seconds_late(home, dues)
    stored = sum(path.stat().st_size for path in backups.folder(home).rglob("*") if path.is_file())
    print(
        f"{title}: {took:.0f} s, {len(backups.listing(home, home.id))} backups in {stored / 1e6:.0f} MB; "
        f"{len(late)} reminders, median {percentile(late, 0.5):.3f} s late, most {max(late):.3f} s; "
        f"load {os.getloadavg()[0]:.1f}",
        flush=True,
    )


async def main() -> None:
    async with rig(STRIX_PERCH_MINUTES="0") as (stage, _):
        await stage.stop()
        daily.try_again(stage.home, time.time() + daily.HOUR)
        live_a_year(stage.home)
        stage.home.ledger.close()
        began = time.time()
        await stage.start()
        size = stage.home.ledger.path.stat().st_size
        print(f"a ledger of {size / 1e6:.0f} MB; started in {time.time() - began:.0f} s", flush=True)
        await measure(stage, "no backup", with_backup=False)
        for title in ("the first backup", "the next"):
            await measure(stage, title, with_backup=True)


if __name__ == "__main__":
    asyncio.run(main())
