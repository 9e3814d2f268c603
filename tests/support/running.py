"""Strix's worker in the test's own process, on a real Temporal server that the tests share."""

import asyncio
import json
import time
from contextlib import suppress

from bot import intake, local
from core.messages import LOCAL, Incoming
from drill.stage import until
from state.health import health
from state.home import Home
from state.runs import conversation, runs
from workers import connection, worker


class Running:
    def __init__(self, root, env):
        self.env = env
        self.home = Home.open(root, env)
        self.task = None

    def configure(self, **variables):
        """Changes settings as an edit of .env would, while it runs."""
        self.env.update({name: str(value) for name, value in variables.items()})
        with (self.home.root / ".env").open("a") as file:
            file.write("\n")

    async def start(self):
        self.task = asyncio.create_task(worker.serve(self.home))
        await until(lambda: self.task.done() or self.home.ledger.get("ready_worker"))
        assert not self.task.done(), self.task.exception()

    async def stop(self):
        if self.task:
            self.task.cancel()
            with suppress(asyncio.CancelledError):
                await self.task
            self.task = None
            health.report_worker(self.home, False)

    async def client(self):
        return await connection.connect(self.home)

    def send(self, text, *, ago=0, **fields):
        """Stores a message from the owner and returns its number, without waiting."""
        fields = {"source_id": f"test:{time.time_ns()}", "channel": LOCAL} | fields
        return intake.receive(self.home, Incoming(text=text, at=time.time() - ago, **fields))

    async def say(self, text, **fields):
        """Sends a message, waits until it is dealt with, and returns what Strix said since."""
        number = self.send(text, **fields)
        await self.handled(number)
        return self.said(after=number)

    async def handled(self, number):
        def over():
            message = self.home.ledger.one("SELECT * FROM messages WHERE id = ?", number)
            busy = message["waiting"] or (message["run"] and self.run(message["run"]).status == "running")
            return not busy

        await until(over)

    async def execute(self, prompt):
        return await self.ended(local.execute(self.home, prompt))

    async def perch(self):
        key = str(time.time_ns())
        return await self.ended(
            runs.start(self.home, "perch", key, "Perch tick", workflow="Perch", asked=False)
        )

    async def ended(self, run):
        await until(lambda: self.run(run).status != "running")
        return self.run(run)

    async def idle(self):
        """Waits until no run is running and no message is waiting."""
        waiting = "SELECT 1 FROM messages WHERE waiting UNION ALL SELECT 1 FROM runs WHERE status = 'running'"
        await until(lambda: not self.home.ledger.one(waiting))

    def run(self, run):
        return runs.get(self.home, run)

    def last_run(self):
        return self.home.ledger.one("SELECT * FROM runs ORDER BY started DESC LIMIT 1")

    def said(self, after=0):
        return [m.text for m in conversation.after(self.home, LOCAL, after) if m.author == "strix"]

    def results(self, run=None):
        """(tool, status, result) for each call of a run, by default the latest."""
        sql = "SELECT * FROM tool_calls WHERE run = ? ORDER BY step, position"
        rows = self.home.ledger.all(sql, run or self.last_run()["id"])
        return [(row["tool"], row["status"], json.loads(row["result"] or "null")) for row in rows]
