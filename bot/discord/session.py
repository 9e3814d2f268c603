"""One login to the gateway. Its events pass through one queue, behind the backfill that a new session needs.

So they are stored in order, and a live message cannot move a cursor past a missed one.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

import discord
from tenacity import RetryCallState, retry, retry_if_exception, wait_exponential

from bot.discord import guests, presses, upkeep
from bot.discord.backfill import Backfill
from bot.discord.connection import BadToken, Connection, asking
from bot.discord.listening import Listener, emoji_name, will_pass
from bot.discord.slash import Slash
from core.errors import Undeliverable
from state.home import Home

log = logging.getLogger(__name__)
Step = Callable[[], Awaitable[None]]

LONGEST_PAUSE = 15.0


class Session(Connection):
    def __init__(self, home: Home, *, read_content: bool, before_identify: Step) -> None:
        intents = discord.Intents(guilds=True, messages=True, reactions=True, message_content=read_content)
        super().__init__(home.settings, intents)
        self.home, self._before_identify = home, before_identify
        self._slash = Slash(home, self)
        self._steps: asyncio.Queue[Step] = asyncio.Queue()
        self._heard = asyncio.Event()
        self._linked = False
        self._backfills = 0  # that are queued or running

    @property
    def caught_up(self) -> bool:
        return self._linked and not self._backfills

    def duties(self) -> list[Step]:
        """What runs side by side once signed in. The session is over when any of them ends."""
        return [
            partial(self.connect, reconnect=False),  # it still resumes; it only leaves waiting to us
            self._work,
            self._publish_commands,
            partial(upkeep.show_typing, self.home, self, self._heard),
            partial(upkeep.prune, self.home),
        ]

    async def setup_hook(self) -> None:
        self._listener = Listener(self.home, self)
        self._backfill = Backfill(self._listener)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        await self._before_identify()

    # discord.py starts a task for each event, in order. None may await before it has queued its step.

    async def on_connect(self) -> None:
        self._linked = True
        self._backfills += 1
        self._steps.put_nowait(self._catch_up)

    async def on_resumed(self) -> None:
        self._linked = True

    async def on_disconnect(self) -> None:
        self._linked = False

    async def on_message(self, message: discord.Message) -> None:
        self._steps.put_nowait(partial(self._backfill.take, message))

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        self._steps.put_nowait(partial(self._edit, event.message))

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        if event.user_id == self.owner_id:
            self._steps.put_nowait(partial(self._react, event))

    on_raw_reaction_remove = on_raw_reaction_add

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if await guests.is_guest(self.home, self, interaction.user.id):
            await guests.interact(self.home, interaction)
        elif interaction.type is discord.InteractionType.component:
            await presses.handle(self.home, self.owner_id, interaction)
        elif interaction.type is discord.InteractionType.application_command:
            await self._slash.handle(interaction)

    async def _catch_up(self) -> None:
        await self._backfill.run()
        self._backfills -= 1
        self._steps.put_nowait(self._forget_found_reactions)

    async def _forget_found_reactions(self) -> None:
        self._backfill.found_reactions.clear()

    async def _react(self, event: discord.RawReactionActionEvent) -> None:
        emoji, found = emoji_name(event.emoji), self._backfill.found_reactions
        if event.event_type == "REACTION_REMOVE":
            await self._listener.reaction_removed(event.message_id, emoji)
        elif (event.message_id, emoji) not in found:
            message = await self._listener.fetch(event.channel_id, event.message_id)
            if message:
                async with self._listener.owning_up(message):
                    await self._listener.reaction(message, emoji)
        found.discard((event.message_id, emoji))

    async def _edit(self, message: discord.Message) -> None:
        async with self._listener.owning_up(message):
            await self._listener.edit(message)

    async def _work(self) -> None:
        while True:
            await _persist(await self._steps.get())
            self._heard.set()

    async def _publish_commands(self) -> None:
        async def publish() -> None:
            async with asking():
                await self._slash.sync()

        try:
            await _persist(publish)
        except Undeliverable as refusal:
            log.warning("Slash commands were not registered. %s", refusal)
        await asyncio.Future()


def _warn_once(tried: RetryCallState) -> None:
    if tried.attempt_number == 3 and tried.outcome:
        log.warning("%s Strix keeps trying.", tried.outcome.exception())


def _is_passing(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, BadToken) and will_pass(error)


@retry(
    retry=retry_if_exception(_is_passing), wait=wait_exponential(0.25, LONGEST_PAUSE), before_sleep=_warn_once
)
async def _persist(step: Step) -> None:
    """Waits out an outage or a full disk."""
    await step()
