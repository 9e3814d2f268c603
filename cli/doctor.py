"""`strix doctor`: runs every check, whatever the others found, and changes nothing in the home."""

import asyncio
from collections.abc import Callable

import click

from cli import doctor_machine, doctor_services
from cli.output import json_option, print_json
from core.errors import Advice, StrixError
from core.text import printable
from state.home import Home
from state.messaging import channels

Check = Callable[[Home], str | None]  # what is well; None if it does not apply

CHECKS: dict[str, Check] = {
    "settings": doctor_machine.settings,
    "home": doctor_machine.home_folder,
    "ledger": doctor_machine.ledger,
    "stores": doctor_machine.stores,
    "backups": doctor_machine.backups,
    "time zone": doctor_machine.zone,
    "running": doctor_machine.running,
    "ports": doctor_machine.free_ports,
    "temporal": doctor_services.temporal,
    "model": doctor_services.model,
    "git": doctor_machine.git,
    "sandbox": doctor_machine.sandbox,
    "voice": doctor_machine.voice,
    "formats": doctor_machine.formats,
    "recall": doctor_machine.recall,
    "sources": doctor_machine.sources,
    "letta": doctor_services.letta,
    "mcp": doctor_services.mcp,
    "telemetry": doctor_services.collector,
}
_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check each dependency and setting, and say how to fix what is wrong. Exits with 1 on a failure."""
    home, rows = Home(), []
    for name, check in (CHECKS | _of_channels(home)).items():
        status, text = _verdict(home, check)
        if text is None:
            continue
        rows.append({"check": name, "status": status.lower(), "text": home.settings.redact(text)})
        if not as_json:
            lines = printable(rows[-1]["text"]).replace("\n", "\n" + " " * 17)
            click.echo(f"{click.style(status.ljust(4), _COLOURS[status])}  {name:<9}  {lines}")
    if as_json:
        print_json(rows)
    if failed := [row["check"] for row in rows if row["status"] == "fail"]:
        raise StrixError(f"To fix: {', '.join(failed)}.")


def _of_channels(home: Home) -> dict[str, Check]:
    return {c.name: lambda _, c=c: asyncio.run(c.examine()) for c in channels.every(home)}


def _verdict(home: Home, check: Check) -> tuple[str, str | None]:
    try:
        return "ok", check(home)
    except Advice as advice:
        return "note", str(advice)
    except StrixError as error:
        return "FAIL", str(error)
    except Exception as error:  # one broken thing must not hide the verdicts on the others
        return "FAIL", f"It could not be checked: {type(error).__name__}: {error}"
