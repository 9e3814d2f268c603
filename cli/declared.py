"""Turns a command that state/ declares into one for the terminal, so that it needs no click code."""

import json
from collections.abc import Callable
from typing import Any, get_args, get_origin

import click

from cli.output import print_json, print_text
from core.errors import BadInput
from core.text import for_shell
from state import commands
from state.commands import Reply, Request
from state.commands.arguments import Argument
from state.home import Home
from state.messaging import channels


def build(name: str) -> click.Command:
    usual = commands.find(name)

    def run(as_json: bool, **given: Any) -> None:
        replies = _all_pages(Home.open(), name, given)
        if as_json:
            print_json([row for reply in replies for row in reply.rows])
        else:
            print_text("\n".join(reply.plain for reply in replies) + for_shell(replies[-1].hint))

    as_json = click.Option(
        ["--json", "as_json"], is_flag=True, help="Print one JSON array.", hidden=not usual.reads
    )
    return click.Command(name, params=[*parameters(name), as_json], callback=run, help=usual.description)


def extending(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    """For a command that does more in a terminal. The function gets the declared arguments, and its own options."""
    return click.command(name, params=parameters(name), help=commands.find(name).description)


def give(home: Home, name: str, /, **arguments: Any) -> Reply:
    """What the command starts, such as a focus session, goes on where reminders arrive."""
    return commands.call(Request(home, channel=channels.main(home)), name, **arguments)


def _all_pages(home: Home, name: str, given: dict[str, Any]) -> list[Reply]:
    replies = [give(home, name, **given)]
    while replies[-1].more:
        replies.append(give(home, name, **given, page=len(replies) + 1))
    return replies


def parameters(name: str) -> list[click.Parameter]:
    """The usual variant gives the positional arguments. All else that any variant takes is an option."""
    variants = commands.variants(name)
    arguments = [a for a in commands.arguments_of(variants) if a.name != "page"]  # a terminal gets every page
    usual = {argument.name for argument in variants[0].arguments}
    words = [a for a in arguments if a.name in usual and a.positional and not a.described.flag]
    positional = [_positional(argument, is_last=argument is words[-1]) for argument in words]
    return [*positional, *(_option(argument) for argument in arguments if argument not in words)]


def _positional(argument: Argument, is_last: bool) -> click.Argument:
    if is_last and str in argument.types and argument.name != "id":
        return click.Argument([argument.name], nargs=-1, required=argument.required, callback=_joined)
    return click.Argument([argument.name], required=argument.required)


def _option(argument: Argument) -> click.Option:
    word, about = argument.name.replace("_", "-"), f"{argument.described.about}."
    flag = argument.described.flag
    if bool in argument.types:
        flag = flag or (f"--{word}" if argument.default is False else f"--{word}/--no-{word}")
        return click.Option([flag, argument.name], is_flag=True, default=None, help=about)
    names = [flag or f"--{word}", argument.name]
    metavar = argument.described.value or "TEXT"
    if (item := argument.item) is None:
        return click.Option(names, metavar=metavar, help=about, callback=_not_empty)
    return click.Option(
        names,
        multiple=True,
        nargs=len(get_args(item)) if get_origin(item) is tuple else 1,
        type=str if item is str or get_origin(item) is tuple else json.loads,
        metavar=metavar,
        help=f"{about} Give it once for each.",
        callback=lambda _context, _option, values: list(values) or None,
    )


def _joined(_context: click.Context, _argument: click.Parameter, words: tuple[str, ...]) -> str | None:
    return " ".join(words) if words else None


def _not_empty(_context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value == "" and option.name == "text":
        raise BadInput("--text cannot be empty.")
    return value
