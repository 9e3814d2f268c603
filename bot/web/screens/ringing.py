"""The parts of Set-up that choose what rings where, try it, and take a way away."""

import asyncio
import time

from aiohttp import web

from bot.push import checks, leaving
from bot.push.topic import Topic
from bot.web.rendering import page, qr_code
from bot.web.views import Answer, Visit, view
from core.config import variable_of
from core.errors import BadInput
from core.settings.servers import server_of
from state import commands
from state.commands import Origin, Request
from state.health import health
from state.home import Home
from state.host import setup
from state.messaging import channels, push_consent, reach
from state.reminders import occurrences, reminders

TEST_TEXT = "Hello from Strix. This is what a reminder looks like."
PATIENCE_SECONDS = 20  # for the test reminder to go out
NAME_PIECE = 8  # characters of a topic's name that are shown together


@view("POST", "/setup/ntfy-choice")
def choose_for_ntfy(visit: Visit) -> Answer:
    values = {"push": visit.get("push"), "standby": visit.get("standby")}
    if not all(values.values()):
        raise BadInput("Choose what rings, both while Strix runs and while it is off.")
    setup.settings_with(visit.home, **values)
    setup.save(visit.home, **values)
    push_consent.settle(visit.home, True, "Chosen under Set-up.")
    return Answer("Saved.")


@view("POST", "/setup/push/show")
def show_topic(visit: Visit) -> web.Response:
    """The one page that shows a stored secret. Its name is in pieces, which pages do not blot out."""
    settings = visit.home.settings
    if not settings.ntfy_url:
        raise BadInput("ntfy is not set up.")
    topic = Topic.of(settings)
    code = qr_code(checks.subscribe_link(settings), "The topic as a QR code")
    pieces = [topic.name[start : start + NAME_PIECE] for start in range(0, len(topic.name), NAME_PIECE)]
    return page(visit, "topic.html", code=code, server=topic.server, pieces=pieces)


@view("POST", "/setup/push/remove")
def remove_push(visit: Visit) -> Answer:
    before = visit.home.settings
    _unset(visit.home, "ntfy_url", "ntfy_token")
    left_over = asyncio.run(leaving.leave(visit.home, before))
    return _removed(visit.home, f"ntfy is removed. {left_over}")


@view("POST", "/setup/discord/remove")
def remove_discord(visit: Visit) -> Answer:
    _unset(visit.home, "discord_token", "owner_id")
    return _removed(visit.home, "Discord is removed.")


@view("POST", "/setup/key/remove")
def remove_key(visit: Visit) -> Answer:
    server = server_of(visit.home.settings.model)
    _unset(visit.home, server.key_variable if server else "anthropic_api_key")
    return Answer("The key is removed.")


def _unset(home: Home, *names: str) -> None:
    emptied = dict.fromkeys(names, "")
    setup.settings_with(home, **emptied)  # refuses what the environment would bring back
    setup.save(home, **emptied)
    if getattr(home.settings, names[0], ""):
        raise BadInput(
            f"{variable_of(names[0])} is also set outside Set-up, as in config.toml. Remove it there."
        )


def _removed(home: Home, said: str) -> Answer:
    alone = "" if channels.routes(home) else " Nothing can reach you now while Strix is closed."
    return Answer(said.strip() + alone)


@view("POST", "/setup/test")
def test_reminder(visit: Visit) -> Answer:
    """It is an important one, so it goes by every route."""
    home = visit.home
    request = Request(
        home, key=visit.key, at=visit.at, origin=Origin(key=f"{reminders.SETUP_KEY}{visit.key}")
    )
    made = commands.call(request, "remind", when="in 1 second", text=TEST_TEXT, important=True, nudge=False)
    number = reminders.get(home, made.about).id
    _wait_until_settled(home, number)
    outcomes = _outcomes(home, number)
    if outcomes is None:
        return Answer("It is set, but Strix has not got to it yet. Activity says more.", problem=True)
    lines = [str(outcome) for outcome in outcomes] or [reach.NO_ROUTE]
    all_sent = bool(outcomes) and all(outcome.state == "sent" for outcome in outcomes)
    return Answer("\n".join([*lines, "It is waiting under Now."]), problem=not all_sent)


def _outcomes(home: Home, reminder: int) -> list[reach.Outcome] | None:
    """None until it has come due."""
    due = occurrences.latest(home, reminder, 1)
    return reach.outcomes(home, due[0].id) if due else None


def _wait_until_settled(home: Home, reminder: int) -> None:
    """Or until that takes too long, or there is no worker."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline and health.is_running(home):
        outcomes = _outcomes(home, reminder)
        if outcomes is not None and all(outcome.state != "waiting" for outcome in outcomes):
            return
        time.sleep(0.1)
