"""A command's arguments, as its signature declares them. Pydantic checks them, and is imported only then."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin, get_type_hints

from core.errors import BadInput
from core.text import one_line

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

LONGEST_TEXT = 100_000
REQUIRED: Any = inspect.Parameter.empty


@dataclass(frozen=True)
class Arg:
    """Describes an argument, in `Annotated[str, Arg("…")]`."""

    about: str
    flag: str = ""  # its spelling on the command line, where that is not its name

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
    def required(self) -> bool:
        return self.default is REQUIRED


def declared(function: Callable[..., Any]) -> list[Argument]:
    """All after the request. `**fields: Unpack[Fields]` stands for an option for each key of that TypedDict."""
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

    config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, str_max_length=LONGEST_TEXT
    )
    fields: dict[str, Any] = {a.name: (a.annotation, ... if a.required else a.default) for a in arguments}
    return create_model(name, __config__=config, **fields)


@functools.cache
def _model_of(name: str, function: Callable[..., Any]) -> "type[BaseModel]":
    return model(name, declared(function))


def checked(name: str, function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Converted to the declared types. None counts as not given."""
    values = {key: value for key, value in given.items() if value is not None}
    if not values and not any(argument.required for argument in declared(function)):
        return {}  # with nothing to check, a list is spared the import
    from pydantic import ValidationError

    try:
        valid = _model_of(name, function).model_validate(values)
    except ValidationError as error:
        raise BadInput(_sentence(name, error)) from None
    return {key: getattr(valid, key) for key in values}


def _sentence(name: str, error: "ValidationError") -> str:
    faults = error.errors()
    if missing := [str(fault["loc"][-1]) for fault in faults if fault["type"] == "missing"]:
        return f"{name} needs: {', '.join(missing)}."
    fault = faults[0]
    if fault["type"] == "extra_forbidden":
        return f"{name} takes no {one_line(str(fault['loc'][-1]), 40)} here."
    why = fault["msg"].removeprefix("Input ").partition(", unable")[0]
    return f"{fault['loc'][0]} cannot be {one_line(ascii(fault['input']), 40)}: it {why[0].lower()}{why[1:]}."
