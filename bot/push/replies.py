"""Reads the reply topic, outbound, so that no port is opened.

Only two things on it count: a button's token, once, and `cue SECRET NAME`. All else is dropped unread.
Each connection reads all that the server has cached, since handling a message again changes nothing.
"""

import asyncio
import logging
import secrets
import sqlite3
from contextlib import suppress

from tenacity import retry, retry_if_not_result, wait_exponential

from bot.push import store
from bot.push.ntfy import Message, Ntfy
from bot.push.topic import Topic
from core import clock
from core.errors import BadInput, StrixError
from core.settings import Settings
from state import commands
from state.changes import acts
from state.home import Home
from state.messaging import channels, outbox

log = logging.getLogger(__name__)

LOOK_SECONDS = 1.0
SLEPT_SECONDS = 15.0
LONGEST_PAUSE = 20.0
LONGEST_TEXT = 300


def handle(home: Home, message: Message) -> None:
    """It counts at the time when it was sent, which may have been while Strix was off."""
    key, words = f"push:{message.id}", message.text[:LONGEST_TEXT].split()
    request = commands.Request(
        home, at=min(message.time, clock.now()), by="button", channel=channels.main(home)
    )
    if len(words) == 1 and (line := store.line_of(home, words[0])):
        with home.ledger.transaction():
            store.use_token(home, words[0])
            _run(request, key, line)
    elif len(words) > 2 and words[0].lower() == "cue" and _is_cue_secret(home, words[1]):
        acts.once(home, key, lambda: _run(request, key, f"cue {' '.join(words[2:])}"))


def _run(request: commands.Request, key: str, line: str) -> str:
    name, _, rest = line.partition(" ")
    try:
        if commands.find(name, rest).consents:  # whoever can read the topic can press a button
            raise BadInput("An approval cannot be given by push.")
        return commands.run(request, line).text
    except BadInput as error:
        outbox.notice(request.home, key, f"What you sent from your phone changed nothing. {error}")
        return str(error)


def _is_cue_secret(home: Home, word: str) -> bool:
    return secrets.compare_digest(word.encode(), store.cue_secret(home).encode())


class Listener:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._trouble: str | None = ""

    async def run(self) -> None:
        """Starts over when the settings change, which standby must hear of too."""
        while True:
            settings = self.home.settings
            reading = asyncio.create_task(self._keep_reading(settings))
            try:
                await self._until_outdated(settings)
            finally:
                reading.cancel()

    async def _until_outdated(self, settings: Settings) -> None:
        """Or until the machine has slept: the connection is then dead, and would take minutes to notice."""
        looked = clock.now()
        while self.home.settings is settings and clock.now() - looked < SLEPT_SECONDS:
            looked = clock.now()
            await asyncio.sleep(LOOK_SECONDS)

    async def _keep_reading(self, settings: Settings) -> None:
        while settings.ntfy_url:
            await self._connect(settings)

    @retry(retry=retry_if_not_result(bool), wait=wait_exponential(0.5, LONGEST_PAUSE))
    async def _connect(self, settings: Settings) -> bool:
        """Whether the connection lasted. A server that drops it at once must not be asked in a loop."""
        began = clock.now()
        try:
            await self._read(Ntfy(Topic.of(settings).replies))
        except (StrixError, sqlite3.OperationalError) as error:
            await self._report(str(error))
        except Exception:
            log.exception("Reading the reply topic failed.")
        return clock.now() - began > LONGEST_PAUSE

    async def _read(self, client: Ntfy) -> None:
        async with client.subscribed() as messages:
            await self._report(None)
            await asyncio.to_thread(self._ask_for_audit)
            async for message in messages:
                await asyncio.to_thread(handle, self.home, message)

    def _ask_for_audit(self) -> None:
        """The server may have restarted, and one with no cache file has then lost all that was parked."""
        with self.home.ledger.transaction():
            store.set_audit_at(self.home, 0)
            self.home.ledger.wake("Standby")

    async def _report(self, trouble: str | None) -> None:
        if trouble != self._trouble:
            if trouble:
                log.warning(trouble)
            with suppress(StrixError, sqlite3.OperationalError):  # a full or busy disk
                await asyncio.to_thread(store.report_trouble, self.home, trouble)
                self._trouble = trouble
