"""The journal: an entry for each turn, of what the person said and what Strix means to do."""

from collections.abc import Sequence
from typing import Any

from core.text import clip
from state.files.jsonl import Entry
from state.home import Home
from state.memory.monthly_logs import Logbook

IN_PROMPT = 40  # the latest entries, which every turn is shown
LONGEST_FIELD = 4_000  # the whole message stays in the ledger, where recall finds it
SAID = "Said:"  # in an entry that code writes, it comes before what Strix said
# What an entry says, with the names that open-strix uses and that of a hand-written line.
_SAYINGS = {
    "user_stated": "",
    "user_wanted": "Wanted: ",
    "text": "",
    "my_intent": "Intent: ",
    "agent_did": "Did: ",
    "predictions": "Predicted: ",
}
_BOOKKEEPING = frozenset({"t", "timestamp", "topics", "key", "run", "session_id", "channel_id", "imported"})


def append(
    home: Home,
    key: str,
    topics: Sequence[str] | str,
    user_stated: str,
    my_intent: str,
    run: str | None = None,
) -> bool:
    """The same key is written only once. Returns False if it was there already."""
    fields = {
        "topics": [clip(topic, 60) for topic in topics_of({"topics": topics})[:12]],
        "user_stated": clip(user_stated, LONGEST_FIELD),
        "my_intent": clip(my_intent, LONGEST_FIELD),
    }
    return Logbook(home, "journal").append(fields | ({"run": run} if run else {}), key)


def last(home: Home, n: int) -> list[Entry]:
    """Oldest first. However it was written, each has `t`, a list of `topics`, `user_stated` and `my_intent`.

    `text` is the whole entry as one line, with the fields that only imported and hand-written ones have.
    """
    return [
        entry
        | {name: _words(entry.get(name)) for name in ("user_stated", "my_intent")}
        | {"topics": topics_of(entry), "text": text_of(entry)}
        for entry in Logbook(home, "journal").last(n)
    ]


def topics_of(entry: Entry) -> list[str]:
    topics = entry.get("topics") or []
    listed = topics if isinstance(topics, list | tuple) else str(topics).split(",")
    return [name for topic in listed if (name := str(topic).strip())]


def text_of(entry: Entry) -> str:
    parts = [label + said for name, label in _SAYINGS.items() if (said := _words(entry.get(name)))]
    parts += [
        f"{name}: {said}"
        for name, value in entry.items()
        if name not in _SAYINGS and name not in _BOOKKEEPING and (said := _words(value))
    ]
    return " | ".join(parts)


def _words(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list):
        return "; ".join(filter(None, map(_words, value)))
    return "" if value is None or isinstance(value, bool) else str(value)
