"""How long a poll of a large, unchanged mail folder takes, against a real Dovecot."""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from activities.sources import polling
from activities.sources.kinds import mailbox
from drill import dovecot
from drill.fakes.anthropic import FakeModel
from state.home import Home
from state.mail.mailboxes import Folder
from state.runs import runs

POLLS = 20
MAIL = "From: a@example.org\nSubject: Letter {0}\nMessage-ID: <{0}@example.org>\n\nSee you on Friday.\n"


async def main(count: int) -> None:
    async with dovecot.running() as server, FakeModel() as model:
        for number in range(count):
            server.deliver(MAIL.format(number).encode())
        with tempfile.TemporaryDirectory() as folder:
            home, began = Home.open(Path(folder) / "home", model.env), time.perf_counter()
            source = await mailbox.add(home, "home", Folder.read(server.address, dovecot.PASSWORD))
            print(f"Adding a folder of {count:,} mails took {time.perf_counter() - began:.1f} s.")
            took = []
            for _ in range(POLLS):
                began = time.perf_counter()
                if trouble := (await polling.poll(home, source.id)).trouble:
                    sys.exit(trouble)
                took.append(time.perf_counter() - began)
            print(f"A poll: median {statistics.median(took):.3f} s, slowest of {POLLS} {max(took):.3f} s.")
            print(f"Turns started: {len(runs.latest(home))}. Load average: {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 50_000))
