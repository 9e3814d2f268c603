"""What a command is."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from core import clock
from core.messages import LOCAL
from state.home import Home
from state.ledger.undo import By


@dataclass(frozen=True)
class Request:
    home: Home
    key: str | None = None  # the same key again acts once, and gets the same reply
    at: float = field(default_factory=clock.now)  # when it was given, which "in 20m" counts from
    by: By = "command"
    channel: str = LOCAL
    batch: str | None = None  # changes that share one are undone together


@dataclass(frozen=True)
class Reply:
    text: str
    cards: tuple[str, ...] = ()  # the subjects of cards that go with the text
    shown: bool = False  # the pressed card now says it, so a press needs no other answer
    react: str = ""  # to typed words, this reaction is the whole answer
    about: str = ""  # the id of what it changed; by default the `id` that it was given
    gist: str = ""  # sums up many such replies, with {} for their number
    undo: str = ""  # set by `run`: the id that `undo` takes to take this back


Handler = Callable[..., Reply | None]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Command:
    name: str
    function: Handler
    ids: str = ""  # the letters that start the ids that it takes; none for the usual variant
    about: str = ""  # if set, it is offered as a slash command
    hints: Mapping[str, str] = field(default_factory=dict)  # a line on each parameter
    words: str = (
        ""  # a pattern for a fixed phrase that the manual lists, whose named groups are its arguments
    )
    reads: bool = False  # it changes nothing, so it needs no transaction and no key
    consents: bool = False  # only the person can give it, never an agent

    @property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())[1:]

    @property
    def positional(self) -> list[str]:
        """The parameters that a line fills, in order."""
        return [p.name for p in self.parameters if p.kind is p.POSITIONAL_OR_KEYWORD]


COMMANDS: list[Command] = []


def command(
    name: str,
    *,
    ids: str = "",
    about: str = "",
    hints: Mapping[str, str] | None = None,
    words: str = "",
    reads: bool = False,
    consents: bool = False,
) -> Callable[[H], H]:
    """Registers `def f(request, …) -> Reply`. To typed words it may answer None, for "not mine".

    In a line, each positional parameter takes a word, and the last one takes the rest.
    """

    def register(function: H) -> H:
        COMMANDS.append(Command(name, function, ids, about, hints or {}, words, reads, consents))
        return function

    return register
