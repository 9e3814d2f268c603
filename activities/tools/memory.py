"""Memory tools: blocks, the journal, the event log and recall."""

import math

from activities.tools.base import Call, tool
from core import clock
from core.errors import BadInput, StaleWrite
from core.text import one_line
from state.memory import events
from state.memory import journal as journals
from state.memory import recall as memory
from state.memory.blocks import Block, open_blocks, path_of
from state.memory.blocks.base import label_key
from state.memory.recall.periods import period


@tool("read")
def list_memories(call: Call) -> str:
    """List your memory blocks with their sizes."""
    limit = call.home.settings.block_limit
    blocks = open_blocks(call.home).all()
    return (
        "\n".join(f"{b.label} ({len(b.value)}/{limit}): {one_line(b.value)}" for b in blocks) or "No blocks."
    )


@tool("read")
def get_memory(call: Call, label: str) -> str:
    """Read one block in full, as it is now."""
    block = open_blocks(call.home).get(label)
    call.saw(path_of(block.label), block.version)
    return block.value or "(empty)"


@tool("keyed", promises=True)
def set_memory(call: Call, label: str, value: str) -> str:
    """Replace a block's whole text; keep what is still true. time_zone takes an IANA zone."""
    store = open_blocks(call.home)
    block = store.get(label)
    seen = call.seen(path_of(block.label))
    if seen is None and block.value != value:
        raise StaleWrite(
            f"You have not seen {block.label} in this turn. Read it with get_memory, then redo this."
        )
    if value != block.value:
        call.guard_block(block.label, f"Set my {label_key(label)} block to:\n{value}")
    return _saved(call, store.set(block.label, value, seen))


@tool("keyed", promises=True)
def create_memory(call: Call, label: str, value: str) -> str:
    """Add a block. Blocks are in every prompt: use a file for what is needed only sometimes."""
    call.guard_block(label, f"Set my {label_key(label)} block to:\n{value}")
    return _saved(call, open_blocks(call.home).create(label, value))


@tool("keyed", promises=True)
def journal(call: Call, topics: list[str] | str, user_stated: str, my_intent: str) -> str:
    """Record this turn: topic tags, the facts and plans they stated (with names and dates), and what you
    mean to do."""
    journals.append(call.home, call.key, topics, user_stated, my_intent, run=call.run)
    return "Recorded."


@tool("keyed", promises=True)
def log_event(call: Call, type: str, message: str) -> str:
    """Log an error, decision or observation for your own later debugging."""
    events.log(call.home, type, message, key=call.key, run=call.run)
    return "Logged."


@tool("read")
def recall(call: Call, query: str, topic: str = "", since: str = "", until: str = "", limit: int = 8) -> str:
    """Search the whole journal, past chat, reminders and notes, best first. Use it before saying that you do
    not know; try other words if it misses. since, until: 2026-03-09, 2026-03 or 3w. An empty query lists a
    topic or period."""
    home = call.home
    if not 1 <= limit <= 50:
        raise BadInput("limit must be from 1 to 50.")
    start, end = period(since, until, clock.now(), home.zone())
    asked = home.ledger.value(
        "SELECT min(at) FROM messages WHERE run = ?", call.run
    )  # the question is no answer
    hits = memory.search(
        home, query, limit=limit, topic=topic, since=start, until=end, before=asked or math.inf
    )
    lines = (f"{hit.date[:16].replace('T', ' ')} [{hit.source}] {hit.text}" for hit in hits)
    return "\n".join(lines) or "Nothing found."


def _saved(call: Call, block: Block) -> str:
    call.saw(path_of(block.label), block.version)
    return f"Saved {block.label} ({len(block.value)}/{call.home.settings.block_limit} characters)."
