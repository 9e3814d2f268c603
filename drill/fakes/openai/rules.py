"""The requests that OpenAI, or one of the servers that follow it, refuses with a 400."""

import json
import re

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
    "assistant": (keys("role"), keys("content name reasoning_content tool_calls")),
    "tool": (keys("role content tool_call_id"), keys("")),
}
_PARTS = {"text": keys("type text"), "image_url": keys("type image_url"), "file": keys("type file")}


def check(body: Json) -> None:
    require("max_tokens" not in body, "Unsupported parameter: use 'max_completion_tokens' instead.")
    check_keys("", body, keys("model messages stream"), _OPTIONAL)
    require(body["stream"] is True, "stream: this fake only streams")
    require(body.get("tools") != [], "Invalid 'tools': empty array.")
    too_long = f"Invalid 'tools': array too long. Expected an array with maximum length {MAX_TOOLS}."
    require(len(body.get("tools", ())) <= MAX_TOOLS, too_long)
    for index, tool in enumerate(body.get("tools", ())):
        _check_tool(f"tools[{index}].", tool)
    for index, message in enumerate(body["messages"]):
        _check_message(f"messages[{index}].", message)
    _check_order(body["messages"])


def _check_tool(where: str, tool: Json) -> None:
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


def check_signatures(messages: list[Json], signatures: dict[str, Json]) -> None:
    """Gemini's rule: the first call of each reply comes back with its signature, or with the stand-in."""
    stand_in = {"google": {"thought_signature": "skip_thought_signature_validator"}}
    for first in (message["tool_calls"][0] for message in messages if message.get("tool_calls")):
        signed = first.get("extra_content") == signatures.get(first["id"], stand_in)
        require(signed, "Function call is missing a thought_signature in functionCall parts.")
