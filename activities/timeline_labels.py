"""Activities whose names are made up on the spot, since the Temporal UI labels a local activity only by its name."""

from collections.abc import Sequence

from temporalio import activity
from temporalio.common import RawValue

from activities.run_tool import run_tool
from core.payloads import NEWS, News, ToolCall, ToolResult


@activity.defn(dynamic=True)
async def labelled(given: Sequence[RawValue]) -> ToolResult | News:
    """Answers to "run_tool NAME", and to a line of a story, which does nothing."""
    name, read = activity.info().activity_type, activity.payload_converter().from_payload
    if name.startswith(NEWS):
        return read(given[0].payload, News)
    if not name.startswith("run_tool "):
        raise NotImplementedError(f"There is no activity {name}.")
    request = read(given[0].payload, ToolCall)
    return (await run_tool(request)).model_copy(update={"arguments": request.arguments})
