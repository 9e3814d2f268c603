"""A command's arguments, as its signature declares them. Pydantic's core checks them."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from core.errors import BadInput
from core.text import one_line

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic_core import CoreSchema, SchemaValidator, ValidationError

LONGEST_TEXT = 100_000
LARGEST_NUMBER = 10**15
REQUIRED: Any = inspect.Parameter.empty


@dataclass(frozen=True)
class Arg:
    """Describes an argument, in `Annotated[str, Arg("…")]`."""

    about: str
    flag: str = ""  # its spelling on the command line, where it is then an option even if it is positional
    value: str = ""  # what `--help` calls its value, such as WHEN

    def __get_pydantic_json_schema__(self, schema: Any, handler: Callable[[Any], Any]) -> Any:
        return handler(schema) | {"description": self.about}


@dataclass(frozen=True)
class Argument:
    name: str
    annotation: Any
    default: Any
    positional: bool

    @property
    def described(self) -> Arg:
        marks = get_args(self.annotation)[1:] if get_origin(self.annotation) is Annotated else ()
        return next((mark for mark in marks if isinstance(mark, Arg)), Arg(self.name.capitalize()))

    @property
    def type(self) -> Any:
        return get_args(self.annotation)[0] if get_origin(self.annotation) is Annotated else self.annotation

    @property
    def types(self) -> tuple[Any, ...]:
        """The types that it may have: several for a union."""
        return get_args(self.type) if get_origin(self.type) in (Union, UnionType) else (self.type,)

    @property
    def item(self) -> Any:
        """The type of its items if it may be a list, or else None."""
        return next((get_args(t)[0] for t in self.types if get_origin(t) in (list, Sequence)), None)

    @property
    def label(self) -> str:
        """Its name and meaning, for an error."""
        meaning = re.split(r"[.:(]", self.described.about)[0].strip().lower()
        return self.name if meaning == self.name else f"{self.name} ({meaning})"

    @property
    def required(self) -> bool:
        return self.default is REQUIRED


def declared(function: Callable[..., Any]) -> list[Argument]:
    """Returns the arguments after the request. `**fields: Unpack[Fields]` gives one for each key of the TypedDict."""
    hints, found = get_type_hints(function, include_extras=True), []
    for parameter in list(inspect.signature(function).parameters.values())[1:]:
        hint = hints.get(parameter.name, str)
        if parameter.kind is parameter.VAR_KEYWORD:
            keys = get_type_hints(get_args(hint)[0], include_extras=True)
            found += [Argument(name, annotation, None, False) for name, annotation in keys.items()]
        else:
            is_positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
            found.append(Argument(parameter.name, hint, parameter.default, is_positional))
    return found


def model(name: str, arguments: Sequence[Argument]) -> "type[BaseModel]":
    from pydantic import ConfigDict, create_model

    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
    fields: dict[str, Any] = {a.name: (a.annotation, ... if a.required else a.default) for a in arguments}
    return create_model(name, __config__=config, **fields)


def json_schema(arguments: Sequence[Argument]) -> dict[str, Any]:
    schema = model("Arguments", arguments).model_json_schema()
    for described in (schema, *schema["properties"].values()):
        described.pop("title", None)
        if described.get("default", "") is None:
            del described["default"]
    return schema


@functools.cache
def _validator(function: Callable[..., Any]) -> "SchemaValidator":
    """All of pydantic takes five times as long to import as its core, and each `strix done` would pay that."""
    from pydantic_core import SchemaValidator, core_schema

    fields = {
        argument.name: core_schema.typed_dict_field(_schema(argument.annotation), required=argument.required)
        for argument in declared(function)
    }
    return SchemaValidator(core_schema.typed_dict_schema(fields, extra_behavior="forbid"))


def _schema(hint: Any) -> "CoreSchema":
    from pydantic_core import core_schema as schemas

    origin, inner = get_origin(hint), get_args(hint)
    plain = {
        str: schemas.str_schema(max_length=LONGEST_TEXT, coerce_numbers_to_str=True),
        int: schemas.int_schema(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER),
        float: schemas.float_schema(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER, allow_inf_nan=False),
        bool: schemas.bool_schema(),
    }
    if origin is None and hint in plain:
        return plain[hint]
    if origin is Annotated and all(isinstance(mark, Arg) for mark in inner[1:]):
        return _schema(inner[0])
    if origin in (Union, UnionType):
        return schemas.union_schema([_schema(choice) for choice in inner if choice is not NoneType])
    if origin is Literal:
        return schemas.literal_schema(list(inner))
    if origin in (list, Sequence):
        return schemas.list_schema(_schema(inner[0]))
    if origin is tuple and ... not in inner:
        return schemas.tuple_schema([_schema(part) for part in inner])
    if origin in (dict, Mapping) and inner == (str, Any):
        return schemas.dict_schema(plain[str])
    from pydantic import TypeAdapter

    return TypeAdapter(hint).core_schema


def checked(name: str, function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Converted to the declared types. None counts as not given."""
    values = {key: value for key, value in given.items() if value is not None}
    if not values and not any(argument.required for argument in declared(function)):
        return {}  # with nothing to check, a list is spared the import
    from pydantic_core import ValidationError

    try:
        return _validator(function).validate_python(values)
    except ValidationError as error:
        raise BadInput(_sentence(name, declared(function), error)) from None


def _sentence(name: str, arguments: Sequence[Argument], error: "ValidationError") -> str:
    faults = error.errors()
    if missing := [str(fault["loc"][-1]) for fault in faults if fault["type"] == "missing"]:
        return f"{name} needs: {', '.join(missing)}."
    fault = faults[0]
    if fault["type"] == "extra_forbidden":
        return f"{name} takes no {one_line(str(fault['loc'][-1]), 40)} here."
    why = fault["msg"].removeprefix("Input ").removeprefix("String ").partition(", unable")[0]
    what = next((argument.label for argument in arguments if argument.name in fault["loc"][:1]), "That")
    return f"{what} cannot be {one_line(ascii(fault['input']), 40)}: it {why[0].lower()}{why[1:]}."
