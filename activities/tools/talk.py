"""Speaking to the person. Every reply passes the same checks on its way to the outbox."""

import asyncio
import json
import time
from typing import Any

from activities import delivery
from activities.tools.base import Call, Withheld, tool
from activities.web import provenance
from core import clock
from core.clock import dated
from core.errors import BadInput, StrixError
from core.messages import DISCORD_DM, LOCAL
from core.policy import Kind
from core.text import alike, clip
from state.home import Home
from state.ledger.connection import Row
from state.messaging import conversation, outbox
from state.runs import runs

MAX_TEXT = 20_000
MAX_MESSAGES = 8  # beyond one for each message of the person's
MAX_ALIKE = 3
MAX_WITHHELD = 2
CONFIRM_SECONDS = 2.0
HELD_UP_SECONDS = 1800
NEWER = "Not sent: they wrote more meanwhile, which follows. Answer all of it in one reply."
REPEATED = "Not sent: you have said this, or enough, in this turn already. End the turn."


@tool("keyed", replies=True)
async def send_message(call: Call, text: str, done: bool = False) -> str:
    """Send them a message. With done, it goes last in this step and ends the turn."""
    if not text.strip():
        raise BadInput("The message is empty. To say nothing, just end the turn.")
    return await reply(call, text)


@tool("keyed", replies=True)
async def react(call: Call, emoji: str, done: bool = False) -> str:
    """Put one emoji on their latest message. With done, it ends the turn."""
    emoji = emoji.strip()
    if not emoji or len(emoji) > 64 or (emoji.isascii() and not emoji.startswith("<")):
        raise BadInput("Give the emoji itself, such as 👍.")
    written = [m for m in conversation.of_run(call.home, call.run) if m["kind"] != "reaction"]
    if not written:
        raise BadInput("There is no message of theirs in this turn to react to.")
    return await _speak(call, emoji, {"emoji": emoji, "react_to": written[-1]["remote_id"]})


@tool("read")
async def fetch_discord_history(call: Call, limit: int = 50) -> str:
    """The latest messages of this channel, oldest first, other people's too."""
    home, channel, limit = call.home, call.turn["channel"], max(1, min(limit, 200))
    if channel in (LOCAL, DISCORD_DM):
        sql = "SELECT * FROM messages WHERE channel = ? AND NOT waiting ORDER BY id DESC LIMIT ?"
        found: list[Any] = home.ledger.all(sql, channel, limit)[::-1]
    else:
        found = await (await delivery.discord_sender(home)).history(channel, limit)
        if any(message["author"].startswith("other:") or message["borrowed"] for message in found):
            call.mark_untrusted()
    lines = (f"{dated(m['at'], home.zone())} {m['author']}: {clip(m['text'], 2000)}" for m in found)
    return "\n".join(lines) or "No messages."


async def reply(call: Call, text: str, files: list[str] | None = None) -> str:
    if len(text) > MAX_TEXT:
        raise BadInput(f"A message can have {MAX_TEXT:,} characters. Write a file and send a summary.")
    extras: dict[str, Any] = {"files": files} if files else {}
    if not provenance.previews_allowed(call.home, call.run, text):
        extras["previews"] = False
    return await _speak(call, text, extras)


def spoken(home: Home, run: str, since: int = 0) -> list[Row]:
    """What the model has said in this turn, from a step on."""
    sql = "SELECT * FROM outbox WHERE run = ? AND key GLOB 'say/*' ORDER BY id"
    return [item for item in home.ledger.all(sql, run) if int(item["key"].rsplit("/", 2)[1]) >= since]


def refused(home: Home, run: str) -> int:
    return _steps_told(home, run, REPEATED)


async def _speak(call: Call, text: str, extras: dict[str, Any]) -> str:
    home, run, key = call.home, call.turn, f"say/{call.key}"
    with home.ledger.transaction():
        if outbox.get(home, key) is None:
            _check(home, run, text, extras)
            outbox.send(home, key, run["channel"], _kind(home, run), text, extras, run=call.run)
    return await _confirmation(home, key)


def _kind(home: Home, run: Row) -> Kind:
    if run["lane"] == runs.CONVERSATION:
        return "reply"
    if not run["asked"]:
        return "unasked"
    # Work that was asked for by day and held up until night, as for budget, keeps to quiet hours.
    hours = home.settings.quiet_hours
    by_day = hours and not hours.ends_after(run["started"], home.zone())
    return "notice" if by_day and clock.now() - run["started"] > HELD_UP_SECONDS else "asked"


def _check(home: Home, run: Row, text: str, extras: dict[str, Any]) -> None:
    if run["lane"] == runs.CONVERSATION and _steps_told(home, run["id"], NEWER) < MAX_WITHHELD:  # noqa: SIM102
        if any(message["kind"] != "reaction" for message in conversation.waiting(home, run["channel"])):
            raise Withheld(NEWER)
    said, heard = spoken(home, run["id"]), len(conversation.of_run(home, run["id"]))
    files = extras.get("files")
    like = [i for i in said if json.loads(i["extras"]).get("files") == files and alike(i["text"], text)]
    same = [item for item in like if item["text"] == text]
    if len(said) >= MAX_MESSAGES + heard or len(like) >= max(MAX_ALIKE, heard) or len(same) >= max(1, heard):
        raise Withheld(REPEATED)


def _steps_told(home: Home, run: str, reason: str) -> int:
    sql = "SELECT count(DISTINCT step) FROM receipts WHERE run = ? AND status = 'withheld' AND result = ?"
    return home.ledger.value(sql, run, json.dumps(reason))


async def _confirmation(home: Home, key: str) -> str:
    """Waits a moment for the channel, so that the model is not told "sent" of what was not."""
    deadline = time.monotonic() + CONFIRM_SECONDS
    while (item := outbox.get(home, key)) and item["status"] == "claimed" and time.monotonic() < deadline:
        await asyncio.sleep(0.01)
    assert item is not None
    if item["status"] == "undelivered":
        raise StrixError(
            f"Not delivered: {home.ledger.value('SELECT error FROM posts WHERE id = ?', item['post'])}"
        )
    if item["status"] == "sent":
        return "Sent."
    why = f"Held ({item['held']})" if item["held"] else "Discord is slow or unreachable"
    return f"{why}. It is stored and will go out by itself; do not send it again."
