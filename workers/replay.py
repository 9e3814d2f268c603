"""Replays saved histories against the code in the working directory: `python -m workers.replay FOLDER`.

It prints `ID: cause` for each workflow that this code could not carry on, and needs no server or network.
"""

import asyncio
import json
import logging
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from core.text import one_line
from workers import registry


async def failures(folder: Path) -> dict[str, str]:
    async def saved() -> AsyncIterator[WorkflowHistory]:
        for path in sorted(folder.glob("*.json")):
            entry = json.loads(path.read_text())
            history = WorkflowHistory.from_json(entry["id"], entry["history"])
            # With no finished task, no code has left a mark on it yet.
            if any(event.HasField("workflow_task_completed_event_attributes") for event in history.events):
                yield history

    replayer = Replayer(
        workflows=registry.workflows(),
        data_converter=pydantic_data_converter,
        workflow_runner=UnsandboxedWorkflowRunner(),
        runtime=Runtime(telemetry=TelemetryConfig(logging=None)),
    )
    async with replayer.workflow_replay_iterator(saved()) as results:
        return {r.history.workflow_id: str(r.replay_failure) async for r in results if r.replay_failure}


def main(folder: str) -> int:
    logging.disable()
    failed = asyncio.run(failures(Path(folder)))
    for identity, cause in failed.items():
        print(f"{identity}: {one_line(cause, 400)}")
    if failed:
        print(
            "These open workflows would be stuck. Keep their old steps, with the new behind workflow.patched."
        )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
