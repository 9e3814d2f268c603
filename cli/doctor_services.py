"""The doctor's checks of what Strix talks to. None posts anything, and only that of a model other than Claude
makes a call that may be paid for."""

import asyncio
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

from cli.doctor_machine import remembered
from core.errors import Advice, BadInput, StrixError
from state.home import Home
from state.host import locks, programs, trials
from workers import embedded, telemetry


def temporal(home: Home) -> str:
    if not home.settings.embeds_temporal or locks.holder(home.run, "run"):
        return asyncio.run(_server(home))
    if not (program := programs.installed("temporal")):
        return "It is fetched from conda-forge at the first start."
    done = subprocess.run(
        [program, "server", "start-dev", "--help"], capture_output=True, text=True, timeout=30
    )
    if missing := [
        word for word in embedded.command(home.run, 1, "") if word[:2] == "--" and word not in done.stdout
    ]:
        raise StrixError(f"{program} is too old or broken: it has no {missing[0]}. Upgrade it, or remove it.")
    return str(program)


async def _server(home: Home) -> str:
    from workers import connection
    from workflows import labels

    client = await connection.reach(home)
    where = f"{client.service_client.config.target_host}, namespace {client.namespace}."
    if not await connection.attributes_work(client):
        kinds = (f"{key.name} ({key.indexed_value_type.name.lower()})" for key in labels.ALL)
        raise Advice(
            f"{where} To filter runs it needs the search attributes {', '.join(kinds)}. The worker adds them "
            "when it starts, if it may; otherwise add them and restart it."
        )
    return where


def model(home: Home) -> str:
    from activities.model import prices
    from drill.evaluation import check

    settings = home.settings
    if not settings.has_model:
        raise Advice(f"Only reminders work. {settings.missing_model}")
    names = dict.fromkeys(filter(None, (settings.model, settings.background_model, settings.fallback_model)))
    verdict = " ".join(check.run(settings, name) for name in names)
    if remembered(home, "home_id"):  # the ledger can be read
        verdict = " ".join(filter(None, [verdict, *(trials.verdict(home, name) for name in names)]))
        if any(trials.has_failed(home, name) for name in names):
            raise Advice(verdict)
    trouble = remembered(home, "model_trouble")
    if isinstance(trouble, dict):  # looking a model up says nothing of credit or the budget
        raise Advice(f"{verdict} But its last call was held up: {trouble['text']}")
    for name in names:
        if prices.of_model(settings, name).source == "unknown":
            raise Advice(
                f"{verdict} But the price of {name} is unknown, so it counts at ${prices.UNKNOWN['input']:g} and "
                f"${prices.UNKNOWN['output']:g} a million tokens, and the budget runs out early. In config.toml, "
                f'set `input` and `output` under [prices."{name}"].'
            )
    return verdict


def letta(home: Home) -> str | None:
    from state.memory.blocks import uses_letta

    if not uses_letta(home):
        return None
    from state.memory.blocks.letta_api import LettaApi

    api = LettaApi(home.settings, f"strix-{remembered(home, 'home_id')}")
    return f"{api.server} holds {len(api.blocks())} blocks of this home."


def mcp(home: Home) -> str | None:
    """Reads the tables only: starting a server could do anything."""
    if not home.settings.mcp:
        return None
    from activities.mcp import config

    faults = []
    for name, table in home.settings.mcp.items():
        try:
            server = config.parse(table, home.settings.environ)
            if server.command and not shutil.which(server.command, path=server.env.get("PATH")):
                raise BadInput(f"There is no program {server.command}. Install it, or give its full path.")
        except BadInput as error:
            faults.append(f"[mcp.{name}]: {error}")
    if faults:
        raise StrixError("\n".join(faults))
    return f"The settings of {', '.join(home.settings.mcp)} are sound."


def collector(home: Home) -> str | None:
    if not home.settings.otlp_endpoint:
        return None
    try:
        url = urlsplit(telemetry.base_url(home.settings.otlp_endpoint))
        socket.create_connection(
            (url.hostname, url.port or (443 if url.scheme == "https" else 80)), 5
        ).close()
    except ValueError as error:
        raise StrixError(f"{error} Correct it in .env.") from None
    except OSError as error:
        raise Advice(
            f"Nothing answers at OTEL_EXPORTER_OTLP_ENDPOINT ({error}), so traces are dropped."
        ) from None
    if url.port == 4317:
        raise Advice("Port 4317 is usually OTLP over gRPC. Strix sends over HTTP, usually to port 4318.")
    return f"{url.hostname} accepts connections."
