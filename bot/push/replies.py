"""Reads the reply topic, outbound, so that no port is opened.

Only two things on it count: a button's token, once, and `cue SECRET NAME`. All else is dropped unread.
Each connection reads all that the server has cached, since handling a message again changes nothing.
Delayed presses (see presses.py) come with no subscription, so they are polled for.
"""

import asyncio
import logging
import secrets
import sqlite3
from contextlib import suppress

from tenacity import retry, retry_if_not_result, wait_exponential

from bot import alerts
from bot.push import presses, store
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

LOOK_SECONDS = 3.0
SLEPT_SECONDS = 15.0
LONGEST_PAUSE = 20.0
LONGEST_TEXT = 300
POLL_SECONDS, SLOW_POLL_SECONDS = 10, 30
EAGER_SECONDS = 300  # for so long after a ring, the faster of those applies


def handle(home: Home, message: Message) -> None:
    """It counts at the time when it was sent, which may have been while Strix was off."""
    key, words, press = f"push:{message.id}", message.text[:LONGEST_TEXT].split(), presses.read(home, message)
    at = min(press.at if press else message.time, clock.now())
    request = commands.Request(home, at=at, by="button", channel=channels.main(home))
    if press and (press.reminder or store.line_of(home, press.token)):
        with home.ledger.transaction():
            if line := store.line_of(home, press.token):
                store.use_token(home, press.token)
                _run(request, key, line)
            presses.adopt_ring(home, message, press, counted=bool(line))
    elif len(words) > 2 and words[0].lower() == "cue" and _is_cue_secret(home, words[1]):
        acts.once(home, key, lambda: _run(request, key, f"cue {' '.join(words[2:])}"))


async def read_delayed(home: Home, client: Ntfy) -> None:
    """Handles the presses that wait on the server, in the order in which they were made."""
    await asyncio.to_thread(_handle_in_order, home, await client.delayed_presses())


def _handle_in_order(home: Home, messages: list[Message]) -> None:
    pressed = [(press, message) for message in messages if (press := presses.read(home, message))]
    # Within one second Snooze goes first, since it cannot follow a Done.
    for _, message in sorted(pressed, key=lambda pair: (pair[0].at, not pair[0].reminder)):
        handle(home, message)


def _run(request: commands.Request, key: str, line: str) -> str:
    name, _, rest = line.partition(" ")
    try:
        if commands.find(name, rest).consents:  # whoever can read the topic can press a button
            raise BadInput("An approval cannot be given by push.")
        reply = commands.run(request, line)
        alerts.answer_press(request, key, reply)
        return reply.text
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
            await self._read(Topic.of(settings))
        except (StrixError, sqlite3.OperationalError) as error:
            await self._report(str(error))
        except Exception:
            log.exception("Reading the reply topic failed.")
        return clock.now() - began > LONGEST_PAUSE

    async def _read(self, topic: Topic) -> None:
        client = Ntfy(topic)
        async with Ntfy(topic.replies).subscribed() as messages:
            await read_delayed(self.home, client)
            await self._report(None)
            await asyncio.to_thread(self._ask_for_audit)
            polling = asyncio.create_task(self._poll(client))
            try:
                async for message in messages:
                    await asyncio.to_thread(handle, self.home, message)
            finally:
                polling.cancel()

    async def _poll(self, client: Ntfy) -> None:
        while True:
            await self._until_poll_is_due()
            try:
                await read_delayed(self.home, client)
                await self._report(None)
            except (StrixError, sqlite3.OperationalError) as error:
                await self._report(str(error))
            except Exception:
                log.exception("Reading the delayed presses failed.")

    async def _until_poll_is_due(self) -> None:
        """Often just after a ring, when a press is likely. The server allows one request each five seconds."""
        for _ in range(SLOW_POLL_SECONDS // POLL_SECONDS):
            await asyncio.sleep(POLL_SECONDS)
            with suppress(StrixError, sqlite3.OperationalError):  # a busy disk
                if await asyncio.to_thread(store.has_shown_since, self.home, clock.now() - EAGER_SECONDS):
                    return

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
