"""From a model's reply to the calls that the workflow runs, and the limits that end a turn."""

import json
from typing import Any

from activities import results
from activities.model import arguments, plain_text, transcript
from activities.model.transcript import Block
from activities.tools import registry
from core.payloads import StepResult, ToolCall
from state.home import Home
from state.runs import spend, tool_calls
from state.runs.runs import Run

MAX_CALLS = 60
SHUT_IN_STEPS = 2  # the second is for putting right what code refused
MAX_REPEATS = 10
MAX_REFUSED_REPLIES = 2

Use = tuple[str, dict[str, Any]]  # a tool's name and arguments


def plan(home: Home, run: Run, step: int, content: list[Block], stop_reason: str) -> StepResult:
    """Stores each call; run it in the transaction that stores the reply."""
    uses: list[Use] = [_use(block) for block in content if block["type"] == "tool_use"]
    over = not uses and stop_reason != "pause_turn"
    wordless = over or (any(map(is_done, uses)) and not any(map(_replies, uses)))
    if wordless and (text := plain_text.unsent_answer(home, run, step, content)):
        uses.append(("send_message", {"text": text, "done": True}))
    if over and not uses and plain_text.left_unanswered(home, run, step):
        over = False
    calls = [_planned(home, run, step, position, use) for position, use in enumerate(uses)]
    order = sorted(range(min(len(uses), MAX_CALLS)), key=lambda position: rank(uses, position))
    done = any(is_done(use) for use in uses) and len(uses) <= MAX_CALLS
    return StepResult(
        text=results.preview(home.settings, transcript.text_of(content), 4_000),
        calls=[calls[position] for position in order],
        ends=over or done or run.rules.shut_in,
        stop_reason=stop_reason,
    )


def _use(block: Block) -> Use:
    tool = registry.built_in().get(block["name"])
    return block["name"], arguments.repaired(block["input"], tool.schema) if tool else block["input"]


def is_done(use: Use) -> bool:
    tool = registry.built_in().get(use[0])
    return bool(tool and "done" in tool.schema["properties"]) and use[1].get("done") in (True, "true")


def _replies(use: Use) -> bool:
    tool = registry.built_in().get(use[0])
    return bool(tool and tool.replies)


def rank(uses: list[Use], position: int) -> int:
    """0 runs in its place. A reply that rests on other calls runs after them (1), and a final one last (2)."""
    tools = [registry.built_in().get(name) for name, _ in uses]
    if not _replies(uses[position]):
        return 0
    return 2 if is_done(uses[position]) else int(any(tool and tool.promises for tool in tools))


def _planned(home: Home, run: Run, step: int, position: int, use: Use) -> ToolCall:
    garbled = arguments.refusal(use[1]) if use[0] in registry.built_in() else ""
    refusal = f"Not run: a step can have {MAX_CALLS} calls." if position >= MAX_CALLS else garbled
    result = json.dumps(refusal) if refusal else None
    tool_calls.plan(home, run.id, step, position, use[0], json.dumps(use[1]), result)
    where = {"run": run.id, "step": step, "position": position, "tool": use[0]}
    # A third of a step's time is saved where someone waits. Elsewhere the UI's fuller labels are worth more.
    quick = run.chatting and use[0] in registry.quick()
    return ToolCall(quick=quick, arguments=results.preview(home.settings, use[1], 4_000), **where)


def reason_to_halt(home: Home, run: Run, step: int) -> str:
    if step >= home.settings.max_steps:
        return f"it reached the limit of {home.settings.max_steps} steps"
    if run.kind == "work" and spend.of_run(home, run.id) >= home.settings.work_usd:
        return f"it reached the limit of ${home.settings.work_usd:.2f} for one piece of work"
    if run.rules.shut_in:
        is_capped = spend.calls_today(home, run.kind) >= home.settings.mail_calls_per_day
        return "it has had its calls" if step >= SHUT_IN_STEPS or is_capped else ""
    repeats, refused = (
        tool_calls.most_repeats(home, run.id),
        tool_calls.steps_withheld(home, run.id, "repeated"),
    )
    return "it kept repeating itself" if repeats > MAX_REPEATS or refused >= MAX_REFUSED_REPLIES else ""
