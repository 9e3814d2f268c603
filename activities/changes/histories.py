"""The histories of a home's open workflows, as files that `workers.replay` reads."""

import json
from pathlib import Path

from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from state.home import Home


async def export(client: Client, home: Home, folder: Path) -> int:
    """Returns how many there are."""
    count = 0
    query = f"TaskQueue = '{home.task_queue}' AND ExecutionStatus = 'Running'"
    async for execution in client.list_workflows(query):
        try:
            history = await client.get_workflow_handle(execution.id).fetch_history()
        except RPCError as error:
            if error.status == RPCStatusCode.NOT_FOUND:  # the list lags behind
                continue
            raise
        count += 1
        (folder / f"{count}.json").write_text(json.dumps({"id": execution.id, "history": history.to_json()}))
    return count
