"""Running a command: once for each key, in one transaction, with a record for Undo."""

import functools
import importlib
import json
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import state.commands
from core.errors import BadInput
from core.text import did_you_mean, nearest, one_line
from state import kinds
from state.changes import acts, undo
from state.commands.arguments import Argument, checked
from state.commands.base import COMMANDS, QUICK, Command, Reply, Request
from state.home import Home
from state.kinds import discovery, ids
from state.kinds.discovery import Hook

_DECLARING: tuple[discovery.Module, ...] = ("commands", "kind")


class NotMine(BadInput):
    """The command leaves these words to whatever comes next."""


@Hook
def on_given(request: Request) -> None:
    """The person has given a command themselves, and it has acted."""


def every() -> list[Command]:
    _load_own_folder()
    for module in _DECLARING:
        discovery.load(module)
    return COMMANDS


@functools.cache
def _load_own_folder() -> None:
    """A command that belongs to no kind is one more file beside this one."""
    for module in pkgutil.iter_modules(state.commands.__path__):
        importlib.import_module(f"{__package__}.{module.name}")


def variants(name: str) -> list[Command]:
    """The commands of that name, the usual one first: that with an `about`, or else for reminders, or for no id."""
    if module := QUICK.get(name.lower()):
        importlib.import_module(module)
    else:
        every()
    found = [command for command in COMMANDS if command.name == name.lower()]
    return sorted(found, key=lambda command: (not command.about, "r" not in command.ids, command.ids))


def find(name: str, id: str = "") -> Command:
    """The variant that takes this kind of id, or else the usual one."""
    if not (found := variants(name)):
        close = nearest(name, {command.name for command in every()})
        raise BadInput(f"There is no command {one_line(name)!r}.{did_you_mean(close)}")
    letter = ids.letter(id)
    return next((command for command in found if letter and letter in command.ids), found[0])


def arguments_of(commands: Sequence[Command]) -> list[Argument]:
    """Merges their arguments. The first to declare one counts, and it is required only if all need it."""
    merged: dict[str, Argument] = {}
    for command in commands:
        for argument in command.arguments:
            merged.setdefault(argument.name, argument)
    needs = [{argument.name for argument in command.arguments if argument.required} for command in commands]
    optional = set.union(*needs) - set.intersection(*needs)
    return [replace(a, default=None) if a.name in optional else a for a in merged.values()]


def run(request: Request, line: str) -> Reply:
    """Runs a line such as `snooze o31 20m`."""
    name, _, rest = line.strip().partition(" ")
    command = find(name, rest.strip().partition(" ")[0])
    names = command.positional
    if rest.strip() and not names:
        raise BadInput(f"{command.name} takes nothing after it.")
    arguments = dict(zip(names, rest.split(maxsplit=len(names) - 1), strict=False))
    if request.by == "button" and _is_gone(request.home, arguments.get("id", "")):
        raise BadInput("That is no longer on offer: what it was for is not on record.")
    return execute(request, command, arguments)


def _is_gone(home: Home, id: str) -> bool:
    """A button outlives its thing after a restore, a repair or an undo."""
    kind, number = kinds.of(id) or (None, 0)
    return bool(
        kind and kind.table and not home.ledger.one(f"SELECT 1 FROM {kind.table} WHERE id = ?", number)
    )


def call(request: Request, name: str, /, **arguments: Any) -> Reply:
    return execute(request, find(name, str(arguments.get("id") or "")), arguments)


def execute(request: Request, command: Command, arguments: dict[str, Any]) -> Reply:
    if command.consents and request.by == "agent":
        raise BadInput(f"Only the owner can {command.name}.")
    if command.consents and request.scripted:
        raise BadInput(f"Only the owner can {command.name}, and never over HTTP.")
    given = checked(command.name, command.function, arguments)

    def act() -> Reply:
        try:
            reply = command.function(request, **given)
        except OverflowError:
            raise BadInput(f"A number or a date is too large for {command.name}.") from None
        if reply is None:
            raise NotMine(f"There is nothing for {command.name} to act on just now.")
        return reply

    def change() -> Reply:
        return recorded(request, act, str(given.get("id", "")).strip().lower(), final=command.final)

    if command.reads:
        # A press has a key, and a script that polls a list has none.
        if request.key and request.by != "agent":
            on_given(request)
        return act()
    if request.key is None or undo.made_by():
        return change()
    stored = json.loads(
        acts.once(request.home, f"command/{request.key}", lambda: json.dumps(asdict(change())))
    )
    return Reply(**stored | {"cards": tuple(stored["cards"])})


def recorded(request: Request, act: Callable[[], Reply], id: str = "", *, final: bool = False) -> Reply:
    """Does `act` as one change, with an Undo. A command that another one gives is part of that one's change."""
    if undo.made_by():
        return act()
    home = request.home
    with home.ledger.transaction(), undo.recording(request.by, request.batch, final=final) as change:
        writes = home.ledger.db.total_changes
        reply = act()
        reply = replace(reply, about=reply.about or id)
        if final and home.ledger.db.total_changes > writes:
            undo.mark_final(home, reply.text)
        name = undo.describe(home, change, reply.about, reply.text.partition("\n\n")[0])
        if request.by != "agent":
            on_given(request)
    return replace(reply, cards=(*reply.cards, name), undo=name) if name else reply
