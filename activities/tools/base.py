"""What a tool is. A family is a module of this package whose `@tool` functions are found by the registry.

A module may also define `async def offered(home) -> list[Tool]` for tools known only at run time, and
`def server_tools(home) -> list[dict]` for those that the model's provider runs.
"""

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import ConfigDict, ValidationError, create_model

from core.errors import BadInput
from core.settings import Settings
from state import commands
from state.home import Home
from state.memory.blocks.base import label_key
from state.runs import runs
from state.trust import exposure
from state.trust.allowances import Allowance, is_granted
from state.workspace import store

# How a call may be repeated after a crash. read: freely. keyed: it is idempotent on `call.key`.
# once: never; the model is told that the outcome is unknown.
Repeat = Literal["read", "keyed", "once"]
Content = str | list[dict[str, Any]]  # text, or Anthropic content blocks

LASTING_BLOCKS = ("persona", "bot_values", "limitations")
EVERYDAY_BLOCKS = ("current_focus", "patterns")


class NeedsApproval(Exception):
    """Carries the exact action, as the owner will read it, and what they may allow for good."""

    def __init__(self, action: str = "", always: Allowance | None = None) -> None:
        super().__init__(action)
        self.always = always


class Withheld(Exception):
    """A reply that was not sent; the text tells the model why."""


@dataclass(frozen=True)
class Call:
    """One call of a tool within a turn."""

    home: Home
    run: str
    step: int
    position: int
    approved: bool = False  # the owner consented to exactly this call

    @property
    def key(self) -> str:
        """The same across retries and resets."""
        return f"{self.run}/{self.step}/{self.position}"

    @property
    def turn(self) -> runs.Run:
        return runs.get(self.home, self.run)

    @property
    def untrusted(self) -> bool:
        return self.turn.untrusted

    @property
    def may_be_steered(self) -> bool:
        """Whether outside words may be behind this call: read in this turn, or hidden in the home earlier."""
        return self.untrusted or exposure.is_guarded(self.home)

    def mark_untrusted(self) -> None:
        """Marks the turn. Call before reaching for words that are not the owner's: an error can quote them."""
        with self.home.ledger.transaction():
            if not self.may_be_steered:
                exposure.note_clean_step(self.home, self.run, self.step)
            runs.mark_untrusted(self.home, self.run)

    def require_approval(self, action: str, always: Allowance | None = None) -> None:
        """Call before any effect. On consent the tool is called again with the same arguments."""
        if not self.approved and not (always and is_granted(self.home, always)):
            raise NeedsApproval(action, always)

    def guard(self, action: str, always: Allowance | None = None) -> None:
        """Asks before what lasts or leaves the machine, if outside words have reached this turn or this home."""
        if self.may_be_steered:
            self.require_approval(action, always)

    def guard_schedule(self, action: str) -> None:
        """Asks before a change to what the owner set up. Only a chat turn that read no outside words is spared."""
        if self.untrusted or not self.turn.chatting:
            self.guard(action)

    def guard_theirs(self, action: str, theirs: bool = True) -> None:
        """What the person set up is not for a web page to change, nor for Strix on its own."""
        if self.untrusted or (theirs and not self.turn.asked):
            self.require_approval(action)
        elif theirs:
            self.guard_schedule(action)

    def guard_block(self, label: str, action: str) -> None:
        """Asks before a block is made or changed, where that is needed: every block is in every prompt."""
        key = label_key(label)
        if key.startswith(LASTING_BLOCKS):  # persona_2 would read as more persona
            self.guard(action)
        elif key == "time_zone":  # a new zone moves every repeating reminder
            self.guard_schedule(action)
        elif self.untrusted and key not in EVERYDAY_BLOCKS:
            self.require_approval(action)

    def saw(self, path: str, version: str) -> None:
        """Notes the version of a workspace file, such as blocks/persona.md, that the model now knows."""
        store.note_seen(self.home, self.run, path, version)

    def seen(self, path: str) -> str | None:
        return store.seen(self.home, self.run, path)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    repeat: Repeat
    run: Callable[[Call, dict[str, Any]], Any]  # async; returns Content
    enabled: Callable[[Settings], bool] = lambda settings: True
    replies: bool = False  # it speaks to the person
    promises: bool = False  # replies in its step wait for it, and are withheld if it fails
    seconds: float = 120  # its time limit

    def definition(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "input_schema": self.schema}


def tool(repeat: Repeat, **options: Any) -> Callable[[Callable[..., Any]], Tool]:
    """Makes a tool of `def name(call: Call, ...)`, plain (run in a thread) or async.

    The docstring is what the model reads, and the annotations give the schema.
    """

    def build(function: Callable[..., Any]) -> Tool:
        parameters = list(inspect.signature(function).parameters.values())[1:]
        fields: Any = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters}
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        model = create_model(function.__name__, __config__=config, **fields)

        async def run(call: Call, arguments: dict[str, Any]) -> Content:
            try:
                checked = dict(model.model_validate({k: v for k, v in arguments.items() if v is not None}))
            except ValidationError as error:
                faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
                raise BadInput(f"Wrong arguments. {'; '.join(faults)}.") from None
            if inspect.iscoroutinefunction(function):
                return await function(call, **checked)
            return await asyncio.to_thread(function, call, **checked)

        description = " ".join((function.__doc__ or "").split())
        return Tool(
            function.__name__, description, _compact(model.model_json_schema()), repeat, run, **options
        )

    return build


def described_as(command: str) -> Callable[[Tool], Tool]:
    """Gives a tool's options the descriptions that the command declares for those of the same name."""

    def describe(tool: Tool) -> Tool:
        options = {a.name: a.described.about for a in commands.find(command).arguments if not a.required}
        properties = {
            name: schema | {"description": options[name]} if name in options else schema
            for name, schema in tool.schema["properties"].items()
        }
        return replace(tool, schema=tool.schema | {"properties": properties})

    return describe


def _compact(schema: dict[str, Any], definitions: dict[str, Any] | None = None) -> dict[str, Any]:
    """Drops what pydantic adds and the model does not need: every byte is paid for in every request."""
    definitions = definitions or schema.get("$defs", {})
    if "$ref" in schema:
        return _compact((definitions or {})[schema["$ref"].rpartition("/")[2]], definitions)
    options = [option for option in schema.get("anyOf", []) if option != {"type": "null"}]
    if len(options) == 1:
        return _compact({k: v for k, v in schema.items() if k != "anyOf"} | options[0], definitions)
    kept = {k: v for k, v in schema.items() if k not in ("title", "default", "$defs", "additionalProperties")}
    if "properties" in kept:
        kept["properties"] = {name: _compact(p, definitions) for name, p in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = _compact(kept["items"], definitions)
    return kept
