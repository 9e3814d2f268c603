"""Set-up: each step is checked as it is saved, and needs no restart."""

import asyncio
import os
from dataclasses import replace

from aiohttp import web

from bot.push import checks as push_checks
from bot.web import store, waiting
from bot.web.rendering import page
from bot.web.views import Answer, Visit, view
from core import clock
from core.config import FIELDS, env_name, load_settings
from core.errors import BadInput
from core.messages import LOCAL
from core.settings import Settings
from core.settings.model import OPENAI
from state import commands
from state.calendars import calendars, event_sync
from state.commands import Origin, Request
from state.home import Home
from state.host import setup
from state.memory.blocks import open_blocks
from state.messaging import channels
from state.reminders import open_reminders, reminders

TEST_TEXT = "Hello from Strix. This is what a reminder looks like."


@view("GET", "/setup")
def steps(visit: Visit) -> web.Response:
    home = visit.home
    return page(
        visit,
        "setup.html",
        settings=home.settings,
        troubles={channel.name: channel.problem() for channel in channels.configured(home)},
        calendars=[(calendar, calendars.staleness(home, calendar)) for calendar in calendars.listing(home)],
        new_topic=push_checks.suggest(),
        zone=home.zone().key,
        devices=store.devices(home),
    )


def _with(home: Home, **values: str) -> Settings:
    """The settings as they would be with these saved. An empty value is the default."""
    now, variables = home.settings, {env_name(FIELDS[name]): value for name, value in values.items()}
    for variable, value in variables.items():
        if os.environ.get(variable, "").strip() not in ("", value):
            raise BadInput(f"{variable} is set where Strix is started, and that wins. Change it there.")
        if not value.isprintable():
            raise BadInput("That holds a line break or a hidden character. Copy it again.")
    then = load_settings(home.root, {**now.environ, **variables})
    if problems := [problem for problem in then.problems if problem not in now.problems]:
        raise BadInput(" ".join(problems))
    return replace(then, **{name: FIELDS[name].default for name, value in values.items() if not value})


def _secret(visit: Visit, name: str, same_place: bool = True) -> str:
    """A field left empty keeps the stored secret, which is never sent to another address than before."""
    typed = visit.get(name).rpartition(f"{env_name(FIELDS[name])}=")[2].strip(" \"'“”")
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
    url = visit.get("openai_base_url")
    key = _secret(visit, "openai_api_key", url == visit.home.settings.openai_base_url)
    model = OPENAI + visit.get("model").removeprefix(OPENAI)
    return _model(visit.home, model=model, openai_base_url=url, openai_api_key=key)


def _model(home: Home, **values: str) -> Answer:
    settings = _with(home, **values)
    if not settings.has_model:
        raise BadInput("Paste the key first.")
    verdict = setup.check_model(settings)
    setup.save(home, **values)
    return Answer(verdict)


@view("POST", "/setup/discord")
def discord(visit: Visit) -> Answer:
    from bot.discord import checks

    if not (token := _secret(visit, "discord_token")):
        raise BadInput("Paste the bot's token first.")
    settings = _with(visit.home, discord_token=token)
    bot = asyncio.run(checks.examine(settings))
    setup.save(visit.home, discord_token=settings.discord_token, owner_id=str(bot.owner_id))
    works = f"The token works. The bot is {bot.name}, and it obeys only {bot.owner_name}."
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
    verdict = asyncio.run(push_checks.examine(_with(visit.home, **values)))
    setup.save(visit.home, **values)
    return Answer(verdict)


@view("POST", "/setup/calendar")
def add_calendar(visit: Visit) -> Answer:
    home = visit.home
    address = calendars.Address.read(
        visit.get("address"), visit.get("user"), visit.fields.get("password", "")
    )
    is_new = not calendars.find(home, visit.get("name"))
    calendar = waiting.first_read(home, calendars.add(home, visit.get("name"), address).id)
    if calendar is None:
        return Answer("Saved. It has not been read yet; the result will show here.")
    if calendar.trouble:
        if is_new:
            calendars.remove(home, calendar.name)
        raise BadInput(calendar.trouble)
    count = event_sync.count(home, calendar.id)
    return Answer(
        f"{calendar.name} has {count:,} event{'s' * (count != 1)} to come. {calendar.remark}".strip()
    )


@view("POST", "/setup/calendar/remove")
def remove_calendar(visit: Visit) -> Answer:
    return Answer(calendars.remove(visit.home, visit.get("name")))


@view("POST", "/setup/zone")
def zone(visit: Visit) -> Answer:
    chosen = setup.zone_named(visit.get("zone"))
    open_blocks(visit.home).set("time_zone", chosen.key)
    return Answer(f"{chosen.key}, where it is {clock.local(clock.now(), chosen):%H:%M} now.")


@view("POST", "/setup/quiet")
def quiet_hours(visit: Visit) -> Answer:
    typed = "off" if visit.get("off") else f"{visit.get('start')}-{visit.get('end')}"
    hours = _with(visit.home, quiet_hours=typed).quiet_hours
    setup.save(visit.home, quiet_hours=typed)
    return Answer(f"Quiet from {hours.start:%H:%M} to {hours.end:%H:%M}." if hours else "No quiet hours.")


@view("POST", "/setup/budget")
def budget(visit: Visit) -> Answer:
    usd = _with(visit.home, daily_budget_usd=visit.get("usd")).daily_budget_usd
    setup.save(visit.home, daily_budget_usd=f"{usd:g}")
    return Answer(f"The model can spend ${usd:.2f} a day.")


@view("POST", "/setup/test")
def test_reminder(visit: Visit) -> Answer:
    home = visit.home
    request = Request(
        home, key=visit.key, at=visit.at, origin=Origin(key=f"{reminders.SETUP_KEY}{visit.key}")
    )
    commands.call(request, "remind", when="in 1 second", text=TEST_TEXT, important=True, nudge=False)
    where = channels.of(home, channels.main(home))
    fate = waiting.until(home, lambda: _test_fate(home, visit.at))
    if fate == "sent":
        return Answer(
            "It rang, and is waiting under Now." if where.name == LOCAL else f"It was sent by {where.title}."
        )
    why = where.problem() or ("It was refused." if fate else "It is set, and rings as soon as it can.")
    return Answer(f"It has not arrived by {where.title}. {why} Activity says more.", problem=True)


def _test_fate(home: Home, since: float) -> str | None:
    tests = open_reminders.find(home, "waiting", words=TEST_TEXT, limit=1)
    return next((t.status for t in tests if t.at >= since and t.status in ("sent", "undelivered")), None)
