"""The requests that the Messages API refuses with a 400."""

import base64
import binascii
import json
import re
from functools import lru_cache
from itertools import pairwise
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from referencing.jsonschema import DRAFT202012

from drill.fakes.anthropic.cache import LIFETIMES, breakpoints
from drill.fakes.anthropic.replies import Json
from drill.fakes.anthropic.request import Request, blocks_of, signature_after

MAX_OUTPUT_TOKENS = 128_000
MAX_INPUT_TOKENS = 1_000_000
MAX_BREAKPOINTS = 4
MAX_IMAGE_BASE64 = 10 * 2**20


def keys(names: str) -> frozenset[str]:
    return frozenset(names.split())


_REQUIRED = keys("model max_tokens messages")
_OPTIONAL = keys(
    "cache_control container diagnostics inference_geo metadata output_config service_tier speed "
    "stop_sequences stream system thinking tool_choice tools"
)
_TOOL_OPTIONAL = keys(
    "allowed_callers cache_control defer_loading description eager_input_streaming input_examples strict type"
)
_SERVER_TOOL = re.compile(r"web_search_(20250305|20260209|20260318)|web_fetch_(20250910|20260(209|309|318))")
_PROPERTY_NAME = "^[a-zA-Z0-9_.-]{1,64}$"
_EFFORTS = (None, "low", "medium", "high", "xhigh", "max")
_MEDIA = {
    "image/jpeg": b"\xff\xd8",
    "image/png": b"\x89PNG",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
    "application/pdf": b"%PDF",
}
# For each type of block: its required keys, then its optional ones.
_BLOCKS = {
    "text": (keys("text"), keys("cache_control citations")),
    "image": (keys("source"), keys("cache_control transformations")),
    "document": (keys("source"), keys("cache_control citations context title")),
    "tool_result": (keys("tool_use_id"), keys("cache_control content is_error status toolset_name")),
    "thinking": (keys("thinking signature"), keys("")),
    "tool_use": (keys("id name input"), keys("cache_control caller toolset_name")),
    "server_tool_use": (keys("id name input"), keys("cache_control caller")),
    "web_search_tool_result": (keys("tool_use_id content"), keys("cache_control caller")),
}
_ALLOWED_IN = {
    "system": keys("text"),
    "user": keys("text image document tool_result"),
    "assistant": keys("text thinking tool_use server_tool_use web_search_tool_result"),
    "tool_result": keys("text image document"),
}


class Refused(Exception):
    """The request breaks a rule; the message is the API's explanation."""


def check(request: Request) -> None:
    body = request.body
    _check_parameters(body)
    _check_tools(json.dumps(body.get("tools", [])))
    _check_blocks("system", "system", blocks_of(body.get("system")))
    _check_messages(body["messages"])
    _check_pairing(body["messages"])
    _check_breakpoints(request)
    _check_signatures(request)
    tokens = request.chain[-1].tokens
    require(tokens <= MAX_INPUT_TOKENS, f"prompt is too long: {tokens} tokens > {MAX_INPUT_TOKENS} maximum")


def require(condition: Any, complaint: str) -> None:
    if not condition:
        raise Refused(complaint)


def check_keys(where: str, value: Json, required: frozenset[str], optional: frozenset[str]) -> None:
    missing, extra = required - value.keys(), value.keys() - required - optional
    require(not missing, f"{where}{min(missing, default='')}: Field required")
    require(not extra, f"{where}{min(extra, default='')}: Extra inputs are not permitted")


def _check_parameters(body: Json) -> None:
    check_keys("", body, _REQUIRED, _OPTIONAL)
    require(1 <= body["max_tokens"] <= MAX_OUTPUT_TOKENS, f"max_tokens: must be 1 to {MAX_OUTPUT_TOKENS}")
    thinking = body.get("thinking", {"type": "adaptive"})
    adaptive = thinking["type"] == "adaptive" and "budget_tokens" not in thinking
    require(adaptive, "thinking: this model supports only adaptive thinking, without budget_tokens")
    choice = body.get("tool_choice", {"type": "auto"})["type"]
    require(choice in ("auto", "none"), "tool_choice: this model does not support forced tool use")
    require(body.get("output_config", {}).get("effort") in _EFFORTS, "output_config.effort: unknown level")


@lru_cache(maxsize=32)  # Checking schemas takes longer than a whole turn, and they seldom change.
def _check_tools(encoded: str) -> None:
    tools = json.loads(encoded)
    for index, tool in enumerate(tools):
        where, kind = f"tools.{index}.", tool.get("type") or "custom"
        if kind == "custom":
            check_keys(where, tool, keys("name input_schema"), _TOOL_OPTIONAL)
            require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"]), f"{where}name: bad tool name")
            _check_schema(f"{where}input_schema", tool["input_schema"], tool.get("strict", False))
        else:
            require(_SERVER_TOOL.fullmatch(kind), f"{where}type: unknown tool type {kind}")
            require(tool["name"] == kind.rpartition("_")[0], f"{where}name: does not match its type")
    require(len({tool["name"] for tool in tools}) == len(tools), "tools: Tool names must be unique")


def _check_schema(where: str, schema: Json, strict: bool) -> None:
    require(schema.get("type") == "object", f"{where}.type: Input should be 'object'")
    combined = schema.keys() & {"oneOf", "allOf", "anyOf"}
    require(not combined, f"{where}: does not support oneOf, allOf, or anyOf at the top level")
    require(not (strict and '"nullable":' in json.dumps(schema)), f"{where}: nullable is not supported")
    invalid = f"{where}: JSON schema is invalid. It must match JSON Schema draft 2020-12"
    require("2020-12" in str(schema.get("$schema", "2020-12")), invalid)
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise Refused(f"{invalid}: {error.message}") from error
    _check_property_names(where, schema)


def _check_property_names(where: str, schema: Any) -> None:
    names = schema.get("properties", ()) if isinstance(schema, dict) else ()
    fit = all(re.fullmatch(_PROPERTY_NAME, name) for name in names)
    require(fit, f"{where}.properties: Property keys should match pattern '{_PROPERTY_NAME}'")
    for inner in DRAFT202012.subresources_of(schema):
        _check_property_names(where, inner)


def _check_messages(messages: list[Json]) -> None:
    require(messages, "messages: at least one message is required")
    previous = None
    for index, message in enumerate(messages):
        where = f"messages.{index}"
        check_keys(f"{where}.", message, keys("role content"), keys(""))
        role = message["role"]
        require(role in ("user", "assistant", "system"), f"{where}.role: unknown role {role}")
        require(previous or role == "user", f"{where}: the first message must use the user role")
        require(role != "system" or previous == "user", f"{where}: a system message must follow a user turn")
        require(message["content"], f"{where}: all messages must have non-empty content")
        _check_blocks(f"{where}.content", role, blocks_of(message["content"]))
        last = blocks_of(message["content"])[-1]["type"]
        require(last != "thinking", f"{where}: The final block in an assistant message cannot be `thinking`")
        previous = role
    paused = _ids(messages[-1], "server_tool_use")
    require(previous != "assistant" or paused, "This model does not support assistant message prefill")


def _check_blocks(parent: str, holder: str, blocks: list[Json]) -> None:
    for index, block in enumerate(blocks):
        where, kind = f"{parent}.{index}", block["type"]
        require(kind in _ALLOWED_IN[holder], f"{where}: a {kind} block is not allowed in {holder} content")
        required, optional = _BLOCKS[kind]
        check_keys(f"{where}.", block, required | {"type"}, optional)
        if kind == "text":
            # A reply's own blank block must come back: later thinking is signed over it.
            said = block["text"] if holder == "assistant" else block["text"].strip()
            require(said, f"{where}: text content blocks must be non-empty")
        elif kind == "tool_use":
            require(re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]), f"{where}.id: String should match pattern")
            require(isinstance(block["input"], dict), f"{where}.input: Input should be a valid dictionary")
        elif kind in ("image", "document") and block["source"]["type"] == "base64":
            check_media(where, kind, block["source"])
        elif kind == "tool_result":
            content = block.get("content") or []
            require(content or not block.get("is_error"), f"{where}: content cannot be empty if is_error")
            _check_blocks(f"{where}.content", kind, [] if isinstance(content, str) else content)
        elif kind == "web_search_tool_result" and isinstance(block["content"], list):
            sealed = all(result.get("encrypted_content") for result in block["content"])
            require(sealed, f"{where}.content: encrypted_content: Field required")


def check_media(where: str, kind: str, source: Json) -> None:
    media_type = source["media_type"]
    fits = media_type in _MEDIA and media_type.startswith("image/") == (kind == "image")
    require(fits, f"{where}.source.media_type: {media_type} is not supported")
    require(kind != "image" or len(source["data"]) <= MAX_IMAGE_BASE64, f"{where}: image exceeds 10 MB")
    try:
        data = base64.b64decode(source["data"], validate=True)
    except binascii.Error as error:
        raise Refused(f"{where}.source.data: invalid base64 data") from error
    require(data.startswith(_MEDIA[media_type]), f"{where}: the data does not match {media_type}")


def _ids(message: Json, kind: str, key: str = "id") -> list[str]:
    return [block[key] for block in blocks_of(message["content"]) if block["type"] == kind]


def _check_pairing(messages: list[Json]) -> None:
    used = [id_ for message in messages for id_ in _ids(message, "tool_use")]
    require(len(set(used)) == len(used), "messages: tool_use ids must be unique")
    nothing: Json = {"role": "user", "content": []}
    searching: set[str] = set()
    for index, (before, message) in enumerate(pairwise([nothing, *messages, nothing])):
        where = f"messages.{index}"
        asked, answered = _ids(before, "tool_use"), _ids(message, "tool_result", "tool_use_id")
        require(
            set(asked) <= set(answered),
            f"{where}: tool_use ids were found without tool_result blocks immediately after",
        )
        require(sorted(asked) == sorted(answered), f"{where}: unexpected tool_use_id in tool_result blocks")
        rest = [block["type"] for block in blocks_of(message["content"])][len(answered) :]
        require("tool_result" not in rest, f"{where}: tool_result blocks must come before other content")
        if message["role"] == "assistant":
            searching |= set(_ids(message, "server_tool_use"))
            searching -= set(_ids(message, "web_search_tool_result", "tool_use_id"))
        else:
            require(not (searching and rest), f"{where}: no text while a server tool call is unresolved")


def _check_breakpoints(request: Request) -> None:
    lifetimes = [ttl for _, ttl in breakpoints(request)]
    require(set(lifetimes) <= LIFETIMES.keys(), "cache_control.ttl: Input should be '5m' or '1h'")
    require(
        len(lifetimes) <= MAX_BREAKPOINTS,
        f"A maximum of {MAX_BREAKPOINTS} blocks with cache_control may be provided. Found {len(lifetimes)}.",
    )
    require(("5m", "1h") not in pairwise(lifetimes), "a ttl='1h' block must not come after a ttl='5m' block")


def _check_signatures(request: Request) -> None:
    for before, link in pairwise(request.chain):
        if link.block.get("type") == "thinking":
            require(
                link.block["signature"] == signature_after(before) and link.block["thinking"] == "",
                "Invalid `signature` in `thinking` block: it is bound to a different conversation",
            )
