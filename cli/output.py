"""How commands print lists and replies."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click

from core.errors import BadInput, StrixError
from core.text import for_shell, printable
from state.home import Home

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON array.")


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def ask_secret(what: str) -> str:
    """Asks without showing it, or reads a line of stdin."""
    return click.prompt(what, hide_input=True) if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")


def print_text(text: str) -> None:
    click.echo(printable(text))


def print_reply(name: str, /, **arguments: Any) -> None:
    """Runs a declared command. They are imported only now, so that a list is spared that time."""
    from cli import declared

    reply = declared.give(Home.open(), name, **arguments)
    print_text(reply.plain + for_shell(reply.hint))


def print_json(rows: Sequence[Mapping[str, Any]]) -> None:
    click.echo(json.dumps(rows, ensure_ascii=False))


def print_table(rows: Sequence[Sequence[str]], empty: str) -> None:
    """Aligned columns; the last is left ragged."""
    if not rows:
        click.echo(empty)
        return
    widths = [*(max(len(row[i]) for row in rows) for i in range(len(rows[0]) - 1)), 0]
    lines = ("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) for row in rows)
    print_text("\n".join(line.rstrip() for line in lines))


@contextmanager
def failing_as(outcome: str) -> Iterator[None]:
    """Puts `outcome` before the words of any error, and keeps its exit status."""
    try:
        yield
    except StrixError as error:
        kind = BadInput if isinstance(error, BadInput) else StrixError
        raise kind(printable(f"{outcome} {error}")) from None
