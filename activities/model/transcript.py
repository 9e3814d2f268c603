"""A turn's transcript in the ledger. It is only ever appended to: thinking is signed over all before it."""

import json
from typing import Any

from core.payloads import StepResult
from state.home import Home
from state.runs import transcripts

Block = dict[str, Any]
THINKING = ("thinking", "redacted_thinking")
SHRUNK_RESULT = 1_500
SHRUNK_TEXT = 30_000


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def text_of(blocks: list[Block]) -> str:
    return "".join(block["text"] for block in blocks if block["type"] == "text").strip()


def result(home: Home, run: str, step: int) -> StepResult | None:
    """What came of a step, once the model has answered it."""
    stored = transcripts.get(home, run, step)
    return StepResult.model_validate_json(stored.summary) if stored and stored.summary else None


def reply(home: Home, run: str, step: int) -> list[Block]:
    stored = transcripts.get(home, run, step)
    return json.loads(stored.reply) if stored and stored.reply else []


def input_of(home: Home, run: str, step: int) -> list[Block]:
    stored = transcripts.get(home, run, step)
    return json.loads(stored.input) if stored else []


def set_input(home: Home, run: str, step: int, blocks: list[Block]) -> None:
    """Only for a step that has no reply yet."""
    transcripts.update(home, run, step, {"input": json.dumps(blocks)})


def add_note(home: Home, run: str, step: int, note: str, limit: int) -> bool:
    """False once the step has had `limit` tries with it; the notes are then cleared for a retry."""
    blocks, block = input_of(home, run, step), text_block(note)
    if blocks.count(block) + 1 >= limit:
        set_input(home, run, step, [other for other in blocks if other != block])
        return False
    set_input(home, run, step, [*blocks, block])
    return True


def cut_down(home: Home, run: str, step: int, how: str) -> bool:
    """From this step on, what came before is sent in a smaller form. False if that was tried, or gains nothing."""
    row = transcripts.get(home, run, step)
    if row is None or row.recovery in (how, "shrink"):
        return False
    given = json.loads(row.input)
    if step == 0 and given == [_shrunk(block) for block in given]:
        return False
    transcripts.update(home, run, step, {"recovery": how})
    return True


def messages(home: Home, run: str, step: int, model: str) -> list[dict[str, Any]]:
    """The conversation up to the input of `step`, as `model` can take it."""
    rows = transcripts.of_run(home, run, step)
    stripped = max((row.step for row in rows if row.recovery), default=-1)
    shrunk = max((row.step for row in rows if row.recovery == "shrink"), default=-1)
    turns: list[dict[str, Any]] = []
    foreign = False
    for row in rows:
        given, replied = json.loads(row.input), json.loads(row.reply or "[]")
        _append(turns, "user", [_shrunk(block) for block in given] if row.step <= shrunk else given)
        if row.summary:
            foreign = model != json.loads(row.summary)["model"]
        if foreign:
            replied = _portable(replied)
        elif row.step < stripped:
            replied = list(filter(_says_something, replied))
        if any(map(_says_something, replied)):  # a message of nothing but thinking is refused
            _append(turns, "assistant", [block for block in replied if block.get("text") != ""])
    if foreign and turns[-1]["role"] == "assistant":  # a paused search, which only its own model can resume
        _append(turns, "user", [text_block("(Go on.)")])
    return turns


def _append(turns: list[dict[str, Any]], role: str, blocks: list[Block]) -> None:
    """Many chat templates want the roles to alternate."""
    if turns and turns[-1]["role"] == role == "user":
        turns[-1]["content"] += blocks
    elif blocks:
        turns.append({"role": role, "content": blocks})


def _says_something(block: Block) -> bool:
    return block["type"] not in THINKING and (block["type"] != "text" or bool(block["text"].strip()))


def _portable(blocks: list[Block]) -> list[Block]:
    """Another model's reply, without what only that model can read."""
    kept = []
    for block in filter(_says_something, blocks):
        if block["type"] == "text":
            kept.append(text_block(block["text"]))
        elif block["type"] == "tool_use":
            kept.append({key: block[key] for key in ("type", "id", "name", "input")})
        elif isinstance(block.get("content"), list):
            found = "; ".join(f"{hit.get('title')} {hit.get('url')}" for hit in block["content"])
            kept.append(text_block(f"(A web search found: {found})\n"))
    return kept


def awaits_server(content: list[Block]) -> bool:
    """Whether a search on the provider's side is unfinished, so that no text may follow."""
    asked = {block["id"] for block in content if block["type"] == "server_tool_use"}
    return bool(asked - {block.get("tool_use_id") for block in content})


def _shrunk(block: Block, limit: int = SHRUNK_TEXT) -> Block:
    if block["type"] == "tool_result":
        content = block["content"]
        inner = [text_block(content)] if isinstance(content, str) else content
        return block | {"content": [_shrunk(part, SHRUNK_RESULT) for part in inner]}
    if block["type"] == "text":
        text, half = block["text"], limit // 2  # the task is at the end of the context
        return text_block(text if len(text) <= limit else f"{text[:half]}\n[… cut …]\n{text[-half:]}")
    return text_block(f"(A {block['type']} was left out here: the model could not take it.)")
