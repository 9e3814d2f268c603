"""Models sometimes answer in plain text. In reply to a direct message, that text must not be lost."""

from activities.model import transcript
from activities.model.transcript import Block
from activities.tools import registry, talk
from state.home import Home
from state.messaging import items
from state.messaging.items import Item
from state.runs import conversation, tool_calls
from state.runs.runs import Run

_QUESTION_MARKS = frozenset("?？؟")


def unsent_answer(home: Home, run: Run, step: int, content: list[Block]) -> str:
    """The text to deliver at the end of a turn; none if an answer was sent since the last direct message."""
    if not run.chatting:
        return ""
    direct = [m.step for m in conversation.of_run(home, run.id) if m.kind != "reaction"]
    since = max(filter(None, direct), default=0)
    spoken = talk.spoken(home, run.id, since)
    if not direct or (spoken and not _learned_more(home, run.id, spoken)):
        return ""
    text = _closing_text(content)
    if not (text or spoken) and step > since:  # it may have answered beside its last calls
        worked = all(call.status == "ok" for call in tool_calls.of_step(home, run.id, step - 1))
        text = _closing_text(transcript.reply(home, run.id, step - 1)) if worked else ""
    return text


def left_unanswered(home: Home, run: Run, step: int) -> bool:
    """Whether a turn that worked on a question is about to end with nothing shown, and for the first time.

    Newer models can put their answer in hidden thinking and believe it sent. Silence from the start is a choice.
    """
    if not run.chatting or not 0 < step < home.settings.max_steps - 1:
        return False
    earlier = [transcript.result(home, run.id, number) for number in range(step)]
    if any(before and not before.calls and before.stop_reason != "pause_turn" for before in earlier):
        return False
    calls = tool_calls.of_run(home, run.id)
    if not calls or any(item.due >= calls[0].at for item in items.of_run(home, run.id)):
        return False  # they have had a reply, a receipt or a request for approval
    direct = [m.text for m in conversation.of_run(home, run.id) if m.kind != "reaction"]
    asked = not _QUESTION_MARKS.isdisjoint("".join(direct))
    return bool(direct) and (asked or any(_looks_up(call.tool) for call in calls))


def _learned_more(home: Home, run: str, spoken: list[Item]) -> bool:
    """Whether it looked something up after it last spoke, as after "One sec". They have yet to hear the result."""
    last = max(item.step or 0 for item in spoken)
    return any(_looks_up(call.tool) for call in tool_calls.of_run(home, run) if call.step >= last)


def _looks_up(name: str) -> bool:
    """Of the tools that store something, only the calendar's also answers questions."""
    tool = registry.built_in().get(name)
    return tool is None or tool.repeat != "keyed" or name == "agenda"


def _closing_text(content: list[Block]) -> str:
    """Without the "I'll look that up" before a search."""
    searches = [index for index, block in enumerate(content) if "tool_use_id" in block]
    closing = content[searches[-1] + 1 :] if searches else content
    return transcript.text_of(closing) or transcript.text_of(content)
