"""Running a command: once for each key, in one transaction, with a record for Undo."""

import functools
import importlib
import inspect
import json
import pkgutil
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

from core.errors import BadInput
from core.text import nearest, one_line
from state.commands.base import COMMANDS, Command, Reply, Request
from state.ledger import acts, undo
from state.messaging import undo_cards


class NotMine(BadInput):
    """The command leaves these words to whatever comes next."""


@functools.cache
def every() -> list[Command]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return COMMANDS


def find(name: str, id: str = "") -> Command:
    """The variant that takes this kind of id, or else the usual one."""
    variants = [command for command in every() if command.name == name.lower()]
    if not variants:
        close = nearest(name, {command.name for command in every()})
        raise BadInput(
            f"There is no command {one_line(name)!r}." + (f" Did you mean {close}?" if close else "")
        )
    id = id.strip().lower()
    fitting = (command for command in variants if id[1:2].isdigit() and id[0] in command.ids)
    return next(fitting, min(variants, key=lambda command: bool(command.ids)))


def run(request: Request, line: str) -> Reply:
    """Runs a line such as `snooze o31 20m`."""
    name, _, rest = line.strip().partition(" ")
    command = find(name, rest)
    names = command.positional
    if rest.strip() and not names:
        raise BadInput(f"{command.name} takes nothing after it.")
    return execute(request, command, dict(zip(names, rest.split(maxsplit=len(names) - 1), strict=False)))


def call(request: Request, name: str, /, **arguments: Any) -> Reply:
    return execute(request, find(name, str(arguments.get("id") or "")), arguments)


def execute(request: Request, command: Command, arguments: dict[str, Any]) -> Reply:
    if command.consents and request.by == "agent":
        raise BadInput(f"Only the owner can {command.name}.")
    given = _bound(command, arguments)

    def act() -> Reply:
        if (reply := command.function(request, **given)) is None:
            raise NotMine(f"There is nothing for {command.name} to act on just now.")
        return reply

    if command.reads:
        return act()
    id = str(given.get("id", "")).strip().lower()
    if request.key is None or undo.made_by():
        return recorded(request, act, id)
    key = f"command/{request.key}"
    stored = json.loads(acts.once(request.home, key, lambda: json.dumps(asdict(recorded(request, act, id)))))
    return Reply(**stored | {"cards": tuple(stored["cards"])})


def recorded(request: Request, act: Callable[[], Reply], id: str = "") -> Reply:
    """Does `act` as one change, with an Undo. A command that another one gives is part of that one's change."""
    if undo.made_by():
        return act()
    with request.home.ledger.transaction(), undo.recording(request.by, request.batch) as change:
        reply = act()
        about = reply.about or id
        offered = undo_cards.offer(request.home, change, about, reply.text)
    return replace(reply, about=about, cards=(*reply.cards, *offered), undo="".join(offered))


def _bound(command: Command, arguments: dict[str, Any]) -> dict[str, Any]:
    parameters = {parameter.name: parameter for parameter in command.parameters}
    given = {name: value for name, value in arguments.items() if value is not None}
    if unknown := given.keys() - parameters.keys():
        raise BadInput(f"{command.name} takes no {', '.join(sorted(unknown))} here.")
    if missing := [name for name, p in parameters.items() if p.default is p.empty and name not in given]:
        raise BadInput(f"{command.name} needs: {', '.join(missing)}.")
    return {name: _converted(parameters[name], value) for name, value in given.items()}


def _converted(parameter: inspect.Parameter, value: Any) -> Any:
    kinds = get_args(parameter.annotation) or (parameter.annotation,)
    number = next((kind for kind in (int, float) if kind in kinds), None)
    if number is None or str in kinds or not isinstance(value, str):
        return value
    try:
        return number(value)
    except ValueError:
        raise BadInput(f"{parameter.name} must be a number, not {one_line(value)!r}.") from None
