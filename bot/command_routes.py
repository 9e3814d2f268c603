"""`POST /commands/NAME` and `GET /openapi.json`, both derived from the commands' declarations."""

from importlib.metadata import version
from typing import Any

from aiohttp import web

from core.errors import BadInput
from state import commands
from state.commands.arguments import json_schema
from state.home import Home
from state.messaging import channels

_TEXT = {"type": "string"}
_KEY = {"type": "string", "description": "The same key acts once, and gets the same answer"}
_ANSWER = {
    "text": _TEXT,
    "id": _TEXT | {"description": "Of what it made or changed"},
    "data": {"type": "array", "items": {"type": "object"}, "description": "The rows of a list"},
    "more": {"type": "boolean", "description": "The list has another page"},
}


def answer(home: Home, name: str, arguments: dict[str, Any], key: str | None) -> dict[str, Any]:
    try:
        command = commands.find(name, str(arguments.get("id") or ""))
    except BadInput as error:
        raise web.HTTPNotFound(text=str(error)) from None
    if command.consents:
        raise web.HTTPForbidden(text=f"Only the owner can give {command.name}: it is never taken over HTTP.")
    request = commands.Request(home, key and f"http:{command.name}:{key}", channel=channels.main(home))
    # A script may spell an argument as its flag does, such as "for" where Python cannot.
    names = {
        each.described.flag.removeprefix("--"): each.name for each in command.arguments if each.type is str
    }
    given = {names.get(name, name) if name else name: value for name, value in arguments.items()}
    reply = commands.execute(request, command, given)
    said = {"text": home.settings.redact(reply.plain), "id": reply.about or None}
    listed = {} if reply.data is None else {"data": reply.data, "more": reply.more}
    return {field: value for field, value in said.items() if value is not None} | listed


def description() -> dict[str, Any]:
    names = sorted({command.name for command in commands.every() if not command.consents})
    return {
        "openapi": "3.1.0",
        "info": {"title": "Strix", "version": version("durable-strix")},
        "security": [{"token": []}],
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "paths": {f"/commands/{name}": {"post": _operation(name)} for name in names},
    }


def _operation(name: str) -> dict[str, Any]:
    variants = [command for command in commands.variants(name) if not command.consents]
    body = json_schema(commands.arguments_of(variants))
    body["properties"]["key"] = _KEY
    answered = {"type": "object", "properties": _ANSWER, "required": ["text"]}
    refused = {"type": "object", "properties": {"error": _TEXT}, "required": ["error"]}
    return {
        "operationId": name,
        "description": variants[0].description,
        "requestBody": _content(body) | {"required": bool(body.get("required"))},
        "responses": {
            "200": {"description": "It was done"} | _content(answered),
            "default": {"description": "Nothing was changed"} | _content(refused),
        },
    }


def _content(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
