"""The yardstick: one ordinary activity each for context, model call and tool, on an untuned dev server."""

import subprocess
import tempfile
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from drill.stage import free_port, until
from state.host import programs


@activity.defn
async def nothing() -> float:
    return time.time()


@workflow.defn
class Bare:
    @workflow.run
    async def run(self, steps: int) -> list[float]:
        """When each step's tool ran."""
        times = [
            await workflow.execute_activity(nothing, start_to_close_timeout=timedelta(minutes=1))
            for _ in range(1 + 2 * steps)
        ]
        return times[2::2]


@asynccontextmanager
async def bare() -> AsyncIterator[Callable[[int], Awaitable[list[float]]]]:
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        command = [programs.find("temporal"), "server", "start-dev", "--headless", "--port", str(port)]
        server = subprocess.Popen(
            [*command, "--db-filename", f"{folder}/db"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        try:
            client = await until(lambda: _connect(port))
            runner = UnsandboxedWorkflowRunner()
            async with Worker(
                client, task_queue="bare", workflows=[Bare], activities=[nothing], workflow_runner=runner
            ):
                yield lambda steps: client.execute_workflow(
                    Bare.run, steps, id=str(uuid.uuid4()), task_queue="bare"
                )
        finally:
            server.kill()
            server.wait()


async def _connect(port: int) -> Client | None:
    try:
        return await Client.connect(f"127.0.0.1:{port}")
    except RuntimeError:
        return None
