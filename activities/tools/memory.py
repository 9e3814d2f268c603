"""Memory tools: blocks, the journal, the event log, recall and forgetting."""

import math

from activities.tools.base import Call, tool
from core import clock
from core.errors import BadInput, StaleWrite
from core.text import one_line
from state.memory import event_log
from state.memory import forget as forgetting
from state.memory import journal as journals
from state.memory import recall as memory
from state.memory.blocks import Block, open_blocks, path_of
from state.memory.blocks.base import label_key
from state.memory.recall.periods import period
from state.memory.sentences import GONE, Phrase
from state.messaging import outbox
from state.runs import conversation

_SHOWN_SENTENCES = 8
_SHOWN_FILES = 40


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
    """Replace a block's whole text with value; keep what is still true. They see nothing. time_zone takes an
    IANA zone."""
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
def journal(
    call: Call, topics: list[str] | str, user_stated: str = "", my_intent: str = "", done: bool = False
) -> str:
    """Note what may matter later; they see nothing. topics: tags. user_stated: their facts and plans, with
    names and dates; leave it out if nobody spoke. my_intent: what you did or mean to do."""
    if not (user_stated.strip() or my_intent.strip()):
        raise BadInput("Give user_stated, my_intent or both.")
    journals.append(call.home, call.key, topics, user_stated, my_intent, run=call.run)
    return "Recorded."


@tool("keyed", promises=True)
def log_event(call: Call, type: str, message: str) -> str:
    """Log for your own later debugging. type: error, decision or observation."""
    event_log.log(call.home, type, message, key=call.key, run=call.run)
    return "Logged."


@tool("read")
def recall(call: Call, query: str, topic: str = "", since: str = "", until: str = "", limit: int = 8) -> str:
    """Search the whole journal, past chat, reminders, tasks and notes, best first. Use it before saying that you do
    not know; try other words if it misses. since, until: 2026-03-09, 2026-03 or 3w. An empty query lists a
    topic or period."""
    home = call.home
    if not 1 <= limit <= 50:
        raise BadInput("limit must be from 1 to 50.")
    start, end = period(since, until, clock.now(), home.zone())
    # The question itself is no answer, so the search ends before it.
    asked = min((message.at for message in conversation.of_run(home, call.run)), default=math.inf)
    hits = memory.search(home, query, limit=limit, topic=topic, since=start, until=end, before=asked)
    lines = (f"{hit.date[:16].replace('T', ' ')} [{hit.source}] {hit.text}" for hit in hits)
    return "\n".join(lines) or "Nothing found."


@tool("keyed", seconds=600)
def forget(call: Call, words: str) -> str:
    """Erase for good every sentence with these exact words, such as a name, from chat, journal, notes,
    blocks, reminders, tasks and git history. A paraphrase is not matched. Code shows them what would go, and
    they confirm."""
    home = call.home
    if not call.approved:
        call.require_approval(_preview(words, forgetting.find(home, Phrase(words)), call))
    if GONE in words:  # the call is repeated after a crash, and has erased its own argument
        remaining = forgetting.carry_on(home)
    else:
        phrase = Phrase(words)
        # The words are left out, or the receipt would bring them back.
        remaining = [phrase.without(line) for line in forgetting.forget(home, phrase)]
    said = _listed("Forgotten. What remains:", remaining)
    outbox.send(home, f"forgot/{call.key}", call.turn.channel, "asked", said)
    return "Forgotten, and they have been told."


def _preview(words: str, found: forgetting.Findings, call: Call) -> str:
    """Each sentence is shown whole or not at all: forgetting must find the phrase in this text too."""
    asking = " ".join(message.text for message in conversation.of_run(call.home, call.run))
    sentences = list(dict.fromkeys(sentence for _, sentence in found.sentences))
    if not found or GONE in words:
        raise BadInput(f"Nothing has those words. Use recall to see how it was worded. {found.not_searched}")
    short = [sentence for sentence in sorted(sentences, key=asking.__contains__) if len(sentence) <= 300]
    places = ", ".join(dict.fromkeys(where for where, _ in found.sentences))
    parts = [
        f"Forget for good. {forgetting.FOR_GOOD}",
        _listed(f"Every sentence with “{words}”:", short[:_SHOWN_SENTENCES], len(sentences)),
        places and f"They are in: {one_line(places, 400)}",
        _listed("These files, whole:", found.removed[:_SHOWN_FILES], len(found.removed)),
        _listed("Also:", found.also),
        *found.still_open,
        _listed("I cannot reach:", found.out_of_reach),
    ]
    return "\n".join(filter(None, parts))


def _listed(heading: str, shown: list[str], count: int = 0) -> str:
    lines = [f"- {line}" for line in shown]
    if count > len(shown):
        lines.append(f"…and {count - len(shown)} more.")
    return "\n".join([heading, *lines]) if lines else ""


def _saved(call: Call, block: Block) -> str:
    call.saw(path_of(block.label), block.version)
    return f"Saved {block.label} ({len(block.value)}/{call.home.settings.block_limit} characters)."
