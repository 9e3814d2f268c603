"""What a command is. Slash commands, the command line, MCP and HTTP are all derived from this declaration."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from core import clock
from core.messages import LOCAL
from state.changes.undo import By
from state.commands.arguments import Argument, declared
from state.home import Home


@dataclass(frozen=True)
class Origin:
    """Where a request comes from, if not from the person directly. Reminders and jobs keep it."""

    asked: bool = True  # the person asked for it
    run: str | None = None  # the turn that gives it
    message: int | None = None  # the message that it answers
    key: str | None = None  # a reminder with this key is stored once


@dataclass(frozen=True)
class Request:
    home: Home
    key: str | None = None  # the same key again acts once, and gets the same reply
    at: float = field(default_factory=clock.now)  # when it was given, which "in 20m" counts from
    by: By = "command"
    channel: str = LOCAL
    batch: str | None = None  # a bare "undo" takes back all the changes that share one
    origin: Origin = Origin()
    scripted: bool = False  # a program may have sent it, so it is no consent


@dataclass(frozen=True)
class Reply:
    text: str
    cards: tuple[str, ...] = ()  # the subjects of cards that go with the text
    shown: bool = False  # the pressed card now says it, so a press needs no other answer
    must_read: bool = False  # a question or a warning, so even a press on a notification gets it
    react: str = ""  # to typed words, this reaction is the whole answer
    about: str = ""  # the id of what it changed; by default the `id` that it was given
    gist: str = ""  # sums up many such replies, with {} for their number
    undo: str = ""  # set by `run`: the id that `undo` takes to take this back
    data: list[dict[str, Any]] | None = None  # what a list shows, for programs
    more: bool = False  # the list has another page
    hint: str = ""  # the end of the text, if that names commands to type; see `hinting`

    def hinting(self, hint: str, after: str = " ") -> "Reply":
        """Adds a sentence with commands in backticks, as they are typed in chat. Other surfaces show `plain`."""
        return replace(self, text=f"{self.text}{after}{hint}", hint=f"{after}{hint}")

    @property
    def plain(self) -> str:
        return self.text.removesuffix(self.hint)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """For programs: the list, or else one row that says what happened."""
        return [{"text": self.plain, "id": self.about or None}] if self.data is None else self.data


Handler = Callable[..., Reply | None]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Command:
    name: str
    function: Handler
    ids: str = ""  # the letters of the ids that it takes; commands of one name differ in these
    about: str = ""  # if set, it is offered as a slash command
    # A pattern for a fixed phrase that the manual lists. Its named groups are the arguments.
    words: str = ""
    reads: bool = False  # it changes nothing, so it needs no transaction and no key
    final: bool = False  # what it changes cannot be undone
    consents: bool = False  # only the person can give it: never the agent, HTTP or MCP

    @functools.cached_property
    def arguments(self) -> list[Argument]:
        return declared(self.function)

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or self.about or self.name

    @property
    def positional(self) -> list[str]:
        """The arguments that a typed line fills, in order. With none of those, it fills the first option."""
        names = [argument.name for argument in self.arguments if argument.positional]
        return names or [argument.name for argument in self.arguments[:1]]


COMMANDS: list[Command] = []
# Commands that must start quickly, each with the one module that declares it. To find any other, all are imported.
QUICK = {
    "list": "state.lists.commands",
    "lists": "state.lists.commands",
    "log": "state.trackers.commands",
    "projects": "state.tasks.commands",
    "record": "state.trackers.commands",
    "remind": "state.reminders.commands",
    "replan": "state.day.commands",
    "task": "state.tasks.commands",
    "trackers": "state.trackers.commands",
}


def command(
    name: str,
    *,
    ids: str = "",
    about: str = "",
    words: str = "",
    reads: bool = False,
    final: bool = False,
    consents: bool = False,
) -> Callable[[H], H]:
    """Registers `def f(request, …) -> Reply`. To a fixed phrase it may answer None, for "not mine".

    Its docstring describes it to people and to agents. Describe each argument as `Annotated[str, Arg("…")]`.
    In a typed line, each positional argument takes a word, and the last one takes the rest.
    """

    def register(function: H) -> H:
        if QUICK.get(name, function.__module__) != function.__module__:
            raise ValueError(
                f"Only {QUICK[name]} may declare {name!r}. Take it out of QUICK to share the name."
            )
        COMMANDS.append(Command(name, function, ids, about, words, reads, final, consents))
        return function

    return register
