"""What else goes on in the drill's day, with a plot for each kind of thing."""

import importlib.util
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from drill import calendars, dovecot
from drill.fakes.discord import FakeDiscord
from drill.plots.own_things import Chores, Doses, Lists, Refills, Sessions, Work
from drill.plots.plot import Plot
from drill.plots.sources import Appointments, Mail, Watches
from drill.stage import Stage
from drill.website import Site

SETTINGS = dict.fromkeys(
    ["STRIX_CALENDAR_MINUTES", "STRIX_WATCH_LEAST_MINUTES", "STRIX_MAIL_MINUTES"], "0.05"
)
SETTINGS["STRIX_MAIL_CALLS_PER_DAY"] = "100000"


def can_play_mail() -> bool:
    return bool(dovecot.program() and importlib.util.find_spec("radicale"))


@asynccontextmanager
async def every(stage: Stage, discord: FakeDiscord, site: Site) -> AsyncIterator[list[Plot]]:
    plain = (Sessions, Doses, Refills, Chores, Lists, Work, Appointments)
    found: list[Plot] = [*(plot(stage, discord) for plot in plain), Watches(stage, discord, site)]
    async with AsyncExitStack() as servers:
        if can_play_mail():
            mailbox = await servers.enter_async_context(dovecot.running())
            calendar = await servers.enter_async_context(calendars.radicale(stage.root.with_name("radicale")))
            found.append(Mail(stage, discord, mailbox, calendar))
        yield found
