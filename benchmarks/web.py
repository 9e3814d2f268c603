"""How fast the web app serves each screen of a very full home, and how much a first visit downloads.

    python -m benchmarks.web [--scale 1] [--visits 20]

Only the bot process runs, since a page needs nothing else.
"""

import argparse
import asyncio
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import aiohttp
import psutil

from benchmarks.rig import percentile
from core import clock
from core.messages import LOCAL, Incoming
from core.when import When, parse
from drill.stage import Stage, until
from state.home import Home
from state.memory.git.commits import commit_all
from state.messaging import messages, outbox
from state.reminders import firing, reminders
from state.runs import runs, spend
from state.tasks import tasks
from state.workspace import workspace

SCREENS = (
    *("/", "/chat", "/chat?before=500", "/lists", "/lists?q=letter", "/lists/reminder?id=r1", "/lists/tasks"),
    *("/lists/task?id=t1", "/lists/routines", "/lists/jobs", "/lists/watches", "/memory", "/memory/changes"),
    *("/memory/note?path=state/inbox.md", "/activity", "/setup"),
)
WORDS = ("call", "post", "the", "letter", "dentist", "about", "water", "plants", "before", "lunch", "train")
DAY = 86_400


def fill(home: Home, scale: float) -> None:
    """A tenth of the reminders are daily and one in twenty has rung; a tenth of the tasks are planned for today."""
    chance, now = random.Random(1), clock.now()

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count))

    daily = parse("every day at 23:58", now, home.zone())
    today = clock.local(now, home.zone()).date().isoformat()
    with home.ledger.transaction():
        for n in range(int(100_000 * scale) // 2):
            messages.store(home, Incoming(f"benchmark:{n}", LOCAL, words(15), now - DAY))
            messages.store_ours(home, f"benchmark{n}", LOCAL, words(40), [])
        for n in range(int(10_000 * scale)):
            ahead = -60 if n % 20 == 1 else chance.uniform(60, 365 * DAY)
            reminders.add(home, words(5), daily if n % 10 == 0 else When.at(now + ahead))
            due = now + chance.uniform(DAY, 365 * DAY) if n % 3 == 0 else None
            tasks.insert(home, text=f"{words(5)} {n}", due=due, planned=today if n % 10 == 0 else None)
            with clock.using(lambda n=n: now - n * 600):
                runs.create(
                    home, run := home.workflow_id("chat", str(n)), "chat", words(8), status="completed"
                )
                spend.record(home, runs.get(home, run), "model", {}, 0.01)
    firing.ring_due(home)
    for n in range(40):
        outbox.send(home, f"benchmark/{n}", LOCAL, "reply", f"**{words(3)}**\n\n- {words(20)}\n- {words(20)}")
    for n in range(int(500 * scale)):
        workspace.write_bytes(home, f"state/research/{n}.md", words(400).encode())
        if n % 10 == 0:
            commit_all(home, "A change")


async def first_load(client: aiohttp.ClientSession, path: str) -> int:
    """The bytes, before compression, of a page and all that it makes a browser with an empty cache fetch."""
    sizes: dict[str, int] = {}
    pending = [path, "/worker.js"]
    while pending:
        if (address := pending.pop()) not in sizes:
            body = await (await client.get(address)).read()
            sizes[address] = len(body)
            pending += re.findall(
                r'"(/static/[^"#]+|/manifest\.json|/offline)["#]', body.decode(errors="replace")
            )
    return sum(sizes.values())


async def measure(client: aiohttp.ClientSession, visits: int) -> None:
    print(f"{'screen':36}{'first':>8}{'median':>8}{'p95':>8} ms{'first load':>14}")
    for path in SCREENS:
        times = []
        for _ in range(visits + 1):
            began = time.perf_counter()
            await (await client.get(path)).read()
            times.append((time.perf_counter() - began) * 1000)
        figures = (times[0], statistics.median(times[1:]), percentile(times[1:], 0.95))
        print(
            f"{path:36}{''.join(f'{ms:8.0f}' for ms in figures)}   {await first_load(client, path) / 1000:11.0f} KB"
        )


async def main(scale: float, visits: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(Path(folder) / "home", {})
        fill(stage.home, scale)
        bot = subprocess.Popen([*stage.command, "bot"], env=stage.env, cwd=folder, stderr=subprocess.DEVNULL)
        try:
            process = psutil.Process(bot.pid)
            await until(lambda: any(socket.status == "LISTEN" for socket in process.net_connections()))
            before = process.memory_info().rss
            began = time.perf_counter()
            async with stage.signed_in() as client:
                print(
                    f"The first visit, which loads the app's code: {(time.perf_counter() - began) * 1000:.0f} ms"
                )
                await measure(client, visits)
            print(
                f"The bot holds {before / 2**20:.0f} MiB before that, {process.memory_info().rss / 2**20:.0f} after."
            )
        finally:
            bot.terminate()
            bot.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scale", type=float, default=1, help="1 is 10,000 reminders and tasks, 100,000 messages"
    )
    parser.add_argument("--visits", type=int, default=20)
    options = parser.parse_args()
    asyncio.run(main(options.scale, options.visits))
