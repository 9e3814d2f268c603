"""A model that failed set-up's scenarios may claim to have stored what it has not. Code then tells the truth."""

from activities.model import transcript
from activities.tools import registry
from activities.tools.base import Call
from state.host import trials
from state.runs import tool_calls


def with_caveat(call: Call, text: str) -> str:
    """The text of a reply, with a last line if such a model wrote it and the turn has stored nothing."""
    step = transcript.result(call.home, call.run, call.step)
    if not (step and call.turn.chatting and trials.has_failed(call.home, step.model)):
        return text
    text = text.replace(trials.NOTHING_STORED, "").rstrip()  # it copies the line from earlier replies
    made = tool_calls.of_run(call.home, call.run)
    stored = any(one.status in ("ok", "planned", "begun") and _stores(one.tool) for one in made)
    return text if stored else f"{text}\n{trials.NOTHING_STORED}"


def _stores(name: str) -> bool:
    """Every turn gets a journal entry, so that does not count. What an outside tool does is unknown."""
    tool = registry.built_in().get(name)
    return tool is None or not (tool.repeat == "read" or tool.replies or name == "journal")
