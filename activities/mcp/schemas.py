"""Fits an MCP tool's schema to what model APIs take, since one that they refuse fails every request.

They want draft 2020-12, a plain object at the top, and plain names for properties. The server checks each
call itself, so a schema may be loosened here, but never tightened.
"""

import functools
import json
import re
from dataclasses import dataclass
from typing import Any

from core.errors import BadInput
from core.text import one_line
from state.files.atomic import version_of

Json = dict[str, Any]

_PLAIN_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
_CHOICES = ("allOf", "anyOf", "oneOf")
_DROPPED = ("$schema", "$id", "id", "dependencies", "dependentRequired", "dependentSchemas", "nullable")
_MAY_BE_NULL = ("const", "default")


@dataclass(frozen=True)
class Fitted:
    schema: Json
    originals: dict[str, str]  # for each property that had to be renamed, the server's name

    def restored(self, value: Any) -> Any:
        """The model's arguments, under the server's names."""
        if isinstance(value, dict):
            return {self.originals.get(key, key): self.restored(item) for key, item in value.items()}
        return [self.restored(item) for item in value] if isinstance(value, list) else value


@functools.lru_cache(maxsize=512)
def fit(schema_json: str) -> Fitted:
    """Raises BadInput, with the reason, if there is no sound way."""
    from jsonschema import Draft202012Validator, SchemaError
    from referencing.exceptions import Unresolvable

    originals: dict[str, str] = {}
    try:
        schema = json.loads(schema_json)
        _convert(schema, originals)
        schema = _flattened(schema, schema)
        Draft202012Validator.check_schema(schema)
        _check_references(schema, schema)
    except SchemaError as error:
        raise BadInput(f"its schema is not valid ({one_line(error.message, 150)})") from None
    except Unresolvable as error:
        raise BadInput(f"its schema refers to {one_line(error.ref)}, which it does not hold") from None
    except (TypeError, AttributeError, ValueError, RecursionError):
        raise BadInput("its schema is not valid") from None
    return Fitted({key: value for key, value in schema.items() if key != "title"}, originals)


def _convert(schema: Any, originals: dict[str, str]) -> None:
    """Rewrites, in place, the forms that older drafts of JSON Schema and OpenAPI use."""
    if not isinstance(schema, dict):
        return
    _convert_keywords(schema)
    properties = schema.get("properties", {})
    required = [
        name for name, one in properties.items() if isinstance(one, dict) and one.get("required") is True
    ]
    required += listed if isinstance(listed := schema.pop("required", None), list) else []
    if required:
        schema["required"] = [_plain(name, originals) for name in dict.fromkeys(required)]
    if properties:
        schema["properties"] = {_plain(name, originals): one for name, one in properties.items()}
    for inner in _inner(schema):
        _convert(inner, originals)


def _convert_keywords(schema: Json) -> None:
    if schema.get("nullable") is True and isinstance(schema.get("type"), str):
        schema["type"] = list(dict.fromkeys([schema["type"], "null"]))
    for key in [k for k, v in schema.items() if k in _DROPPED or (v is None and k not in _MAY_BE_NULL)]:
        del schema[key]
    if schema.get("type") == "any":
        del schema["type"]
    if isinstance(schema.get("items"), list):
        schema["prefixItems"], schema["items"] = schema["items"], schema.get("additionalItems", {})
    schema.pop("additionalItems", None)
    if "array" in schema.get("type", ""):
        schema.setdefault("items", {})  # Chat Completions insists
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool) and schema.pop(flag) and bound in schema:
            schema[flag] = schema.pop(bound)
    try:
        re.compile(schema.get("pattern", ""))
    except re.error:  # another language's dialect, such as \p{L}
        del schema["pattern"]


def _plain(name: str, originals: dict[str, str]) -> str:
    if _PLAIN_NAME.fullmatch(name):
        return name
    plain = f"{re.sub(r'[^a-zA-Z0-9.-]+', '_', name).strip('_')[:50]}_{version_of(name)[:4]}"
    originals[plain] = name
    return plain


def _flattened(schema: Json, root: Json) -> Json:
    """Merges a reference or the choices at the top into one object, which takes whatever any of them would."""
    flat = {key: value for key, value in schema.items() if key not in (*_CHOICES, "$ref")}
    parts = [("allOf", _referred(root, schema["$ref"]))] if "$ref" in schema else []
    parts += [(choice, part) for choice in _CHOICES for part in schema.get(choice, []) if part is not True]
    forms = {name: [one] for name, one in flat.get("properties", {}).items()}
    for choice, part in parts:
        part = _flattened(part, root)
        for name, one in part["properties"].items():
            if one not in forms.setdefault(name, []):
                forms[name].append(one)
        if choice == "allOf" and "required" in part:
            flat["required"] = list(dict.fromkeys(flat.get("required", []) + part["required"]))
    properties = {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in forms.items()}
    return flat | {"type": "object", "properties": properties}


def _check_references(schema: Any, root: Json) -> None:
    if isinstance(schema, dict):
        if "$ref" in schema:
            _referred(root, schema["$ref"])
        for inner in _inner(schema):
            _check_references(inner, root)


def _referred(root: Json, reference: str) -> Any:
    from referencing import Registry
    from referencing.jsonschema import DRAFT202012

    return Registry().resolver_with_root(DRAFT202012.create_resource(root)).lookup(reference).contents


def _inner(schema: Json) -> list[Any]:
    from referencing.jsonschema import DRAFT202012

    return list(DRAFT202012.subresources_of(schema))
