"""Set-up: each step is checked as it is saved, and needs no restart."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from aiohttp import web

from bot.push import checks as push_checks
from bot.push import leaving, scope
from bot.web import store, subcommands, web_commands
from bot.web.rendering import page
from bot.web.screens import mail
from bot.web.views import Answer, Visit, view
from bot.webpush import store as subscriptions
from core import clock
from core.config import FIELDS, variable_of
from core.errors import BadInput, StrixError
from core.settings.servers import server_of
from core.when.places import zone_meant
from state.calendars import calendars
from state.day import zone_changes
from state.home import Home
from state.host import setup, trials
from state.messaging import channels
from state.sources.store import Source
from state.transfer import automatic

_ZONE_CHOSEN = "zone_chosen"


@view("GET", "/setup")
def steps(visit: Visit) -> web.Response:
    home = visit.home
    server = server_of(home.settings.model)
    return page(
        visit,
        "setup.html",
        settings=home.settings,
        trials=trials,
        trial=trials.verdict(home, home.settings.model),
        is_other=bool(server),
        troubles={channel.name: channel.problem() for channel in channels.configured(home)},
        calendars=[(calendar, calendars.staleness(home, calendar)) for calendar in calendars.listing(home)],
        mail=mail.for_setup(home),
        new_topic=push_checks.suggest(),
        who_sees=push_checks.WHO_SEES,
        zone=home.zone().key,
        has_a_zone=has_a_zone(home),
        trips=zone_changes.describe(home),
        devices=store.devices(home),
        has_key=bool(
            home.settings.variable(server.key_variable) if server else home.settings.anthropic_api_key
        ),
        routes=channels.routes(home),
        is_subscribed=bool(subscriptions.of_device(home, visit.device)),
        pushed=scope.pushed(home),
        parked=scope.parked(home),
    )


def _secret(visit: Visit, name: str, same_place: bool = True) -> str:
    """A field left empty keeps the stored secret, which is never sent to another address than before."""
    typed = visit.get(name).rpartition(f"{variable_of(name)}=")[2].strip(" \"'“”")
    return typed or (getattr(visit.home.settings, name) if same_place else "")


@view("POST", "/setup/anthropic")
def anthropic(visit: Visit) -> Answer:
    model = visit.get("model") or str(FIELDS["model"].default)
    return _model(
        visit.home,
        model=model,
        anthropic_api_key=_secret(visit, "anthropic_api_key"),
        anthropic_workspace_id=visit.get("anthropic_workspace_id"),
        anthropic_base_url=visit.home.settings.anthropic_base_url,  # a key is kept with the server that checked it
    )


@view("POST", "/setup/openai")
def openai(visit: Visit) -> Answer:
    url, typed = visit.get("openai_base_url"), visit.get("model")
    server = None if url else server_of(typed)  # with an address, "mistral:7b" is a name that Ollama knows
    if server and server.key_variable != "OPENAI_API_KEY":
        key = _secret(visit, "openai_api_key", same_place=False) or visit.home.settings.variable(
            server.key_variable
        )
        return _model(visit.home, model=typed, **{server.key_variable: key})
    key = _secret(visit, "openai_api_key", url == visit.home.settings.openai_base_url)
    model = typed if server else f"openai:{typed.removeprefix('openai:')}"
    try:
        return _model(visit.home, model=model, openai_base_url=url, openai_api_key=key)
    except StrixError as error:
        if not url.startswith("http") or urlsplit(url).path.strip("/"):
            raise
        raise BadInput(
            f"{error.plain}\nMost servers' addresses end in /v1. Try {url.rstrip('/')}/v1"
        ) from None


def _model(home: Home, **values: str) -> Answer:
    settings = setup.settings_with(home, **values)
    if not settings.has_model:
        raise BadInput("Paste the key first.")
    verdict = setup.check_model(settings)
    setup.save(home, **values)
    if not trials.is_needed(settings.model):
        return Answer(verdict)
    played = setup.try_model(home)
    return Answer(f"Saved. {verdict}\n{played}", problem=trials.has_failed(home, settings.model))


@view("POST", "/setup/discord")
def discord(visit: Visit) -> Answer:
    from bot.discord import checks

    if not (token := _secret(visit, "discord_token")):
        raise BadInput("Paste the bot's token first.")
    settings = setup.settings_with(visit.home, discord_token=token)
    bot = asyncio.run(checks.examine(settings))
    setup.save(visit.home, discord_token=settings.discord_token, owner_id=str(bot.owner_id))
    works = f"The token works. The bot is {bot.name}, and it obeys only {bot.owner_name}."
    if len(channels.routes(visit.home)) > 1:
        works += (
            " Your other notifications go on as before. If one phone now rings twice, see What rings where."
        )
    if not bot.servers:
        todo = "One step is left: Discord allows direct messages only once it is in a server of yours."
        return Answer(f"{works}\n{todo}", links={"Add it to a server": bot.invite})
    return Answer("\n".join([works, f"It is in {', '.join(bot.servers)}.", *bot.advice]))


@view("POST", "/setup/push")
def push(visit: Visit) -> Answer:
    if not (url := _secret(visit, "ntfy_url")):
        raise BadInput("Give the topic's address first.")
    values = {
        "ntfy_url": url,
        "ntfy_token": _secret(visit, "ntfy_token", url == visit.home.settings.ntfy_url),
    }
    if words := visit.get("push_words"):
        values["push_words"] = words
    elif push_checks.is_hosted(url):
        raise BadInput("Choose whether to send the words of your reminders through ntfy.sh.")
    verdict = asyncio.run(push_checks.examine(setup.settings_with(visit.home, **values)))
    before = visit.home.settings
    setup.save(visit.home, **values)
    left_over = "" if url == before.ntfy_url else asyncio.run(leaving.leave(visit.home, before))
    return Answer(f"{verdict} {left_over}".strip())


@view("POST", "/setup/calendar")
def add_calendar(visit: Visit) -> Answer:
    home = visit.home
    address = calendars.Address.read(
        visit.get("address"), visit.get("user"), visit.fields.get("password", ""), visit.get("me")
    )
    options = [f"--collection={visit.get('collection')}", *(["--write"] if visit.get("write") else [])]
    calendar = _checked_and_added(home, visit.get("name"), address, options)
    said = calendars.staleness(home, calendar) or f"{calendar.name} has {calendars.summary(home, calendar)}"
    if calendars.UNKNOWN_REFUSALS in calendar.known:
        said += " To leave out meetings that you declined, add it again with your mail address."
    return Answer(said)


def _checked_and_added(home: Home, name: str, address: calendars.Address, options: list[str]) -> Source:
    """Runs `strix calendar add`, which stores a calendar only once it has been read. It blocks."""
    name, secrets = calendars.check_name(home, name), f"{address.url or address.file}\n{address.password}\n"
    if not "".join([address.user, address.file, *options]).isprintable():
        raise BadInput("That holds a line break or a hidden character. Copy it again.")
    login = f"--user={address.user}", f"--me={address.me}"
    subcommands.run(home, "calendar", "add", *login, *options, name, stdin=secrets)
    return calendars.get(home, name)


@view("POST", "/setup/calendar/remove")
def remove_calendar(visit: Visit) -> Answer:
    return Answer(calendars.remove(visit.home, visit.get("name")))


def has_a_zone(home: Home) -> bool:
    """A server's clock is often on UTC, which is then no sign of where the person lives."""
    return home.zone().key not in ("UTC", "Etc/UTC") or bool(home.ledger.get(_ZONE_CHOSEN))


@view("POST", "/setup/zone")
def zone(visit: Visit) -> Answer:
    home, device = visit.home, visit.get("device_zone")
    near = home.zone()
    with suppress(BadInput):  # a browser may know a zone that Strix does not
        near = clock.load_zone(device)
    chosen = zone_meant(visit.get("zone") or device, clock.now(), near)
    home.ledger.put(_ZONE_CHOSEN, True)
    return web_commands.call(
        visit, "travel", zone=chosen.key, start=visit.get("start"), until=visit.get("until")
    )


@view("POST", "/setup/quiet")
def quiet_hours(visit: Visit) -> Answer:
    typed = "off" if visit.get("off") else f"{visit.get('start')}-{visit.get('end')}"
    hours = setup.settings_with(visit.home, quiet_hours=typed).quiet_hours
    setup.save(visit.home, quiet_hours=typed)
    return Answer(f"Quiet from {hours.start:%H:%M} to {hours.end:%H:%M}." if hours else "No quiet hours.")


@view("POST", "/setup/budget")
def budget(visit: Visit) -> Answer:
    usd = setup.settings_with(visit.home, daily_budget_usd=visit.get("usd")).daily_budget_usd
    setup.save(visit.home, daily_budget_usd=f"{usd:g}")
    return Answer(f"The model can spend ${usd:.2f} a day.")


@view("POST", "/setup/backups")
def backups(visit: Visit) -> Answer:
    return Answer(automatic.choose_folder(visit.home, visit.get("folder")))
