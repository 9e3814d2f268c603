"""The requests that OpenAI, or one of the servers that follow it, refuses with a 400."""

import json
import re
from itertools import pairwise

from drill.fakes.anthropic.replies import Json
from drill.fakes.anthropic.request import blocks_of
from drill.fakes.anthropic.rules import check_keys, check_media, keys, require

MAX_TOOLS = 128
MAX_ID = 40

_OPTIONAL = keys(
    "max_completion_tokens parallel_tool_calls reasoning_effort stream_options tool_choice tools"
)
# For each role, and each type of part: its required keys, then its optional ones.
_MESSAGES = {
    "system": (keys("role content"), keys("name")),
    "user": (keys("role content"), keys("name")),
    "assistant": (
        keys("role"),
        keys("content name reasoning reasoning_content reasoning_details tool_calls"),
    ),
    "tool": (keys("role content tool_call_id"), keys("")),
}
_PARTS = {"text": keys("type text"), "image_url": keys("type image_url"), "file": keys("type file")}


# What a service takes beyond OpenAI's parameters. Mistral refuses two of those, by name.
_EXTRA = {
    "openrouter": keys("max_tokens reasoning usage"),
    "deepseek": keys("max_tokens thinking"),
    "mistral": keys("max_tokens"),
    "local": keys("max_tokens"),
}
NOT_AT_MISTRAL = keys("max_completion_tokens stream_options")


def check(body: Json, dialect: str) -> None:
    check_keys("", body, keys("model messages stream"), _OPTIONAL | _EXTRA.get(dialect, keys("")))
    require(body["stream"] is True, "stream: this fake only streams")
    require(body.get("tools") != [], "Invalid 'tools': empty array.")
    too_long = f"Invalid 'tools': array too long. Expected an array with maximum length {MAX_TOOLS}."
    require(len(body.get("tools", ())) <= MAX_TOOLS, too_long)
    for index, tool in enumerate(body.get("tools", ())):
        check_tool(f"tools[{index}].", tool)
    for index, message in enumerate(body["messages"]):
        _check_message(f"messages[{index}].", message)
    _check_order(body["messages"])


def check_tool(where: str, tool: Json) -> None:
    check_keys(where, tool, keys("type function"), keys(""))
    function = tool["function"]
    check_keys(f"{where}function.", function, keys("name parameters"), keys("description strict"))
    require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", function["name"]), f"{where}function.name: bad name")
    schema, invalid = function["parameters"], f"Invalid schema for function '{function['name']}'"
    require(
        schema.get("type") == "object" and "properties" in schema, f"{invalid}: object missing properties"
    )
    require(
        not schema.keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}, f"{invalid}: not at the top level"
    )
    for name, inner in schema["properties"].items():
        require(inner.get("type") != "array" or "items" in inner, f"{invalid}: array {name} is missing items")


def _check_message(where: str, message: Json) -> None:
    role = message["role"]
    check_keys(where, message, *_MESSAGES[role])
    require(
        message.get("content") is not None or message.get("tool_calls"), f"{where}content: expected a string"
    )
    require(message.get("tool_calls") != [], f"{where}tool_calls: empty array")
    for part in blocks_of(message.get("content")):
        require(
            part["type"] == "text" or role == "user", f"{where}content: only a user message can hold media"
        )
        check_keys(f"{where}content.", part, _PARTS[part["type"]], keys(""))
        if part["type"] != "text":
            _check_data(where, part)
    for call in message.get("tool_calls", ()):
        check_keys(f"{where}tool_calls.", call, keys("id type function"), keys("extra_content"))
        require(0 < len(call["id"]) <= MAX_ID, f"{where}tool_calls.id: must have 1 to {MAX_ID} characters")
        require(
            isinstance(json.loads(call["function"]["arguments"]), dict), f"{where}arguments: not an object"
        )


def _check_data(where: str, part: Json) -> None:
    is_image = part["type"] == "image_url"
    require(is_image or part["file"].get("filename"), f"{where}file.filename: Field required")
    url = part["image_url"]["url"] if is_image else part["file"]["file_data"]
    media_type, _, data = url.removeprefix("data:").partition(";base64,")
    check_media(where, "image" if is_image else "document", {"media_type": media_type, "data": data})


def _check_order(messages: list[Json]) -> None:
    unanswered: set[str] = set()
    previous = None
    for message in messages:
        role = message["role"]
        if role == "tool":
            require(message["tool_call_id"] in unanswered, "a tool message must answer a preceding tool call")
            unanswered.remove(message["tool_call_id"])
        else:
            require(not unanswered, "tool_calls must be followed by tool messages responding to each id")
            require(role != "system" or previous is None, "System message must be at the beginning")
            require(role != previous, "Conversation roles must alternate")
            unanswered = {call["id"] for call in message.get("tool_calls", ())}
        previous = role
    require(not unanswered and previous in ("user", "tool"), "The last message must be a user's or a tool's")


def check_replies(messages: list[Json], served: dict[str, Json], dialect: str) -> None:
    """`served` has what came with each reply, by its first call's id. Another model's reply has nothing."""
    stand_in = {"google": {"thought_signature": "skip_thought_signature_validator"}}
    for message in (message for message in messages if message.get("tool_calls")):
        first = message["tool_calls"][0]
        given = served.get(first["id"], {})
        if dialect == "mistral":
            require(re.fullmatch(r"[a-zA-Z0-9]{9}", first["id"]), "Tool call id must have a length of 9.")
        if dialect == "gemini":
            signed = first.get("extra_content") == given.get("extra_content", stand_in)
            require(signed, "Function call is missing a thought_signature in functionCall parts.")
        if dialect == "openrouter" and "reasoning_details" in message:
            whole = message["reasoning_details"] == given.get("reasoning_details")
            require(whole, "Invalid `signature` in `thinking` block")


def objection(body: Json, dialect: str) -> str:
    """A refusal that a client cannot foresee from the server's address, and must recover from."""
    messages = body.get("messages", [])
    roles = [message["role"] for message in messages]
    if dialect == "mistral" and (extra := NOT_AT_MISTRAL & body.keys()):
        return f"Extra inputs are not permitted: {sorted(extra)}"
    if dialect == "mistral" and ("tool", "user") in pairwise(roles):
        return "Unexpected role 'user' after role 'tool'"
    if dialect == "deepseek" and any(m.get("tool_calls") and "reasoning_content" not in m for m in messages):
        return "The `reasoning_content` in the thinking mode must be passed back to the API."
    return ""
