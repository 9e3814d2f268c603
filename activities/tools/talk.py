"""Speaking to the person. Every reply passes the same checks on its way to the outbox."""

import asyncio
from contextlib import suppress
from typing import Any

from activities import delivery, weak_model
from activities.tools.base import Call, Withheld, tool
from activities.web import provenance
from core import clock
from core.errors import BadInput, StrixError
from core.messages import LOCAL
from core.policy import Kind
from core.text import alike
from state.home import Home
from state.messaging import deliveries, items, outbox, tone
from state.messaging.items import Item
from state.runs import conversation, tool_calls
from state.runs.runs import Run
from state.workspace import workspace

MAX_TEXT = 20_000
MAX_MESSAGES = 8  # beyond one for each message of the person's
MAX_ALIKE = 3
MAX_WITHHELD = 2
CONFIRM_SECONDS = 2.0
HELD_UP_SECONDS = 1800
NEWER = "Not sent: they wrote more meanwhile, which follows. Answer all of it in one reply."
STORED = "It is stored and will go out by itself; do not send it again."
ONLY_IN_CHAT = "Put in the chat, where they see it when they next open Strix. Do not send it again."
REPEATED = "Not sent: you have said this, or enough, in this turn already. End the turn."
KEPT = "Kept for your report, which is sent when this turn ends. Later words would replace these."


@tool("keyed", replies=True)
async def send_message(call: Call, text: str, done: bool = False) -> str:
    """Send them a message."""
    if not text.strip():
        raise BadInput("The message is empty. To say nothing, just end the turn.")
    return await reply_or_keep(call, text)


@tool("keyed", replies=True)
async def react(call: Call, emoji: str, done: bool = False) -> str:
    """Put one emoji on their latest message, with no notification."""
    emoji = emoji.strip()
    if not await asyncio.to_thread(tone.wants_emojis, call.home):
        raise BadInput("They want no emojis. Send a few words, or nothing.")
    if not emoji or len(emoji) > 64 or (emoji.isascii() and not emoji.startswith("<")):
        raise BadInput("Give the emoji itself, such as 👍.")
    written = [
        m for m in await asyncio.to_thread(conversation.of_run, call.home, call.run) if m.kind != "reaction"
    ]
    if not written:
        raise BadInput("There is no message of theirs in this turn to react to.")
    return await _speak(call, emoji, {"emoji": emoji, "react_to": written[-1].remote_id})


async def reply_or_keep(call: Call, text: str, files: list[str] | None = None) -> str:
    """Work that was asked for sends one report as it ends, which is made from its stored calls."""
    if (await asyncio.to_thread(lambda: call.turn)).kind == "work":
        return KEPT
    return await reply(call, text, files)


async def reply(call: Call, text: str, files: list[str] | None = None) -> str:
    if len(text) > MAX_TEXT:
        raise BadInput(f"A message can have {MAX_TEXT:,} characters. Write a file and send a summary.")
    copies = [await asyncio.to_thread(workspace.keep_as_sent, call.home, path) for path in files or ()]
    extras: dict[str, Any] = {"files": copies} if copies else {}
    extras["previews"] = await asyncio.to_thread(provenance.previews_allowed, call.home, call.run, text)
    return await _speak(call, await asyncio.to_thread(weak_model.with_caveat, call, text), extras)


def spoken(home: Home, run: str, since: int = 0) -> list[Item]:
    """What the model has said in this turn, from a step on."""
    return [item for item in items.of_run(home, run) if item.step is not None and item.step >= since]


async def _speak(call: Call, text: str, extras: dict[str, Any]) -> str:
    """Waits a moment for the channel, so that the model is not told "sent" of what was not."""
    key = f"say/{call.key}"
    with delivery.outcome_of(call.home, key) as tried:
        if said := await asyncio.to_thread(_store, call, key, text, extras):
            return said
        with suppress(TimeoutError):
            async with asyncio.timeout(CONFIRM_SECONDS):
                await tried.wait()
    return await asyncio.to_thread(_fate, call.home, key) or f"The channel is slow or unreachable. {STORED}"


def _store(call: Call, key: str, text: str, extras: dict[str, Any]) -> str:
    home, run = call.home, call.turn
    with home.ledger.transaction():
        why = "" if items.get(home, key) else _why_withheld(home, run, text, extras)
        if why:
            tool_calls.note_withheld(home, call.run, call.step, call.position, why)
        else:
            outbox.send(
                home, key, run.channel, kind_of_message(home, run), text, extras, run=call.run, step=call.step
            )
    if why:
        raise Withheld(NEWER if why == "newer" else REPEATED)
    return _fate(home, key)


def kind_of_message(home: Home, run: Run) -> Kind:
    if run.chatting:
        return "reply"
    if not run.asked:
        return "unasked"
    # Work that was asked for by day and held up until night, as for budget, keeps to quiet hours.
    hours = home.settings.quiet_hours
    by_day = hours and not hours.ends_after(run.started, home.zone())
    return "notice" if by_day and clock.now() - run.started > HELD_UP_SECONDS else "asked"


def _why_withheld(home: Home, run: Run, text: str, extras: dict[str, Any]) -> tool_calls.Withheld:
    newer = run.chatting and any(m.kind != "reaction" for m in conversation.waiting(home, run.channel))
    if newer and tool_calls.steps_withheld(home, run.id, "newer") < MAX_WITHHELD:
        return "newer"
    said, heard = spoken(home, run.id), len(conversation.of_run(home, run.id))
    like = [
        item for item in said if item.options.get("files") == extras.get("files") and alike(item.text, text)
    ]
    same = [item for item in like if item.text == text]
    enough = (
        len(said) >= MAX_MESSAGES + heard or len(like) >= max(MAX_ALIKE, heard) or len(same) >= max(1, heard)
    )
    return "repeated" if enough else ""


def _fate(home: Home, key: str) -> str:
    """What the model is told; nothing while it is on its way."""
    item = items.get(home, key)
    assert item is not None
    if item.status == "undelivered" and (failed := deliveries.get(home, item.post)):
        raise StrixError(f"Not delivered: {failed.error}")
    if item.status == "sent" and item.channel == LOCAL and not item.answers:
        return ONLY_IN_CHAT
    return {"sent": "Sent.", "pending": f"Held ({item.held}). {STORED}"}.get(item.status, "")
