"""A request in the stored form, put as Chat Completions takes it."""

import json

from activities.model.providers.base import Json

# Gemini refuses a call without its signature. This is its documented stand-in for one that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def body(request: Json) -> Json:
    system = "\n\n".join(block["text"] for block in request.get("system", ()))
    messages = [{"role": "system", "content": system}] if system else []
    for message in request["messages"]:
        if message["role"] == "assistant":
            messages.append(_assistant(message["content"], request["model"]))
        else:
            messages += _user(message["content"])
    optional = {
        "tools": [_function(tool) for tool in request.get("tools", ())],
        "reasoning_effort": request.get("output_config", {}).get("effort"),
    }
    return {
        "model": request["model"],
        "messages": messages,
        "max_completion_tokens": request["max_tokens"],
        "stream": True,
        "stream_options": {"include_usage": True},
        **{name: value for name, value in optional.items() if value},
    }


def call_ids(request: Json) -> set[str]:
    blocks = (block for message in request["messages"] for block in message["content"])
    return {block["id"] for block in blocks if block["type"] == "tool_use"}


def _function(tool: Json) -> Json:
    about = {"name": tool["name"], "description": tool.get("description", "")}
    return {"type": "function", "function": about | {"parameters": {"properties": {}} | tool["input_schema"]}}


def _assistant(blocks: list[Json], model: str) -> Json:
    thought = next((block for block in blocks if block["type"] == "thinking"), {})
    calls = [
        {
            "id": block["id"],
            "type": "function",
            "function": {"name": block["name"], "arguments": json.dumps(block["input"], ensure_ascii=False)},
            **thought.get("of_calls", {}).get(block["id"], {}),
        }
        for block in blocks
        if block["type"] == "tool_use"
    ]
    if calls and "gemini" in model:
        calls[0].setdefault("extra_content", _UNSIGNED)
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    message = {"role": "assistant", "content": text or None, **thought.get("of_message", {})}
    return message | {"tool_calls": calls} if calls else message


def _user(blocks: list[Json]) -> list[Json]:
    """A message for each tool result, then one for the rest. Only that one can hold pictures."""
    results, rest = [], []
    for block in blocks:
        if block["type"] != "tool_result":
            rest.append(block)
            continue
        content = block["content"]
        inner = [{"type": "text", "text": content}] if isinstance(content, str) else content
        lines = (part.get("text", f"(The {part['type']} follows.)") for part in inner)
        text = "Error: " * bool(block.get("is_error")) + "\n".join(lines)
        results.append({"role": "tool", "tool_call_id": block["tool_use_id"], "content": text})
        rest += [part for part in inner if part["type"] != "text"]
    return [*results, {"role": "user", "content": _content(rest)}] if rest else results


def _content(blocks: list[Json]) -> str | list[Json]:
    if all(block["type"] == "text" for block in blocks):  # some chat templates take only a string
        return "\n\n".join(block["text"] for block in blocks)
    return [_part(block) for block in blocks]


def _part(block: Json) -> Json:
    if block["type"] == "text":
        return {"type": "text", "text": block["text"]}
    source = block["source"]
    if source["type"] == "text":
        return {"type": "text", "text": source["data"]}
    url = source.get("url") or f"data:{source['media_type']};base64,{source['data']}"
    if block["type"] == "image":
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "file", "file": {"filename": block.get("title") or "document.pdf", "file_data": url}}
