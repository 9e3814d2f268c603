"""Which of a turn's messages a call comes from. After an outage, one turn can hold messages hours apart."""

import re

from activities.tools.base import Call
from core import clock
from core.errors import BadInput
from core.text import alike
from core.when import When
from state.ledger.connection import Row
from state.messaging import conversation
from state.schedule import reminders

_FILLER = frozenset("a an and at by for in is it me my of on the to".split())  # noqa: SIM905
SAME_TIME_SECONDS = 60  # the model may round a time that it worked out itself


def written(call: Call, when: str, text: str = "") -> float:
    """When the request was made, which is what "in 2 hours" counts from."""

    def likelihood(message: Row) -> tuple[int, bool, int, int]:
        asks = "remind" in message["text"].casefold() and bool(when)
        return _shared(when, message), asks, _shared(text, message), message["id"]

    best = max(_seen(call), key=likelihood, default=None)
    return best["at"] if best else clock.now()


def already_set(call: Call, text: str, due: When) -> Row | None:
    """The reminder that this call would double: one of this turn's, or one that code set for its messages."""
    ledger = call.home.ledger
    for row in ledger.all(
        "SELECT * FROM reminders WHERE run = ? AND status = 'open' AND text = ?", call.run, text.strip()
    ):
        if not row["deadline"] and _is_same_time(row, due, 1):
            return row
    rescued = ledger.all(
        "SELECT * FROM reminders WHERE run IS NULL AND message IN (SELECT id FROM messages WHERE run = ?)",
        call.run,
    )
    source = max(_seen(call), key=lambda message: (_shared(text, message), message["id"]), default=None)
    unclear = source is None or not _shared(text, source)
    for row in sorted(rescued, key=lambda row: not alike(row["text"], text)):
        same_words = alike(row["text"], text)
        if _is_same_time(row, due, SAME_TIME_SECONDS) and (
            same_words or unclear or (source and source["id"] == row["message"])
        ):
            return row
        if same_words and source and (source["id"] == row["message"] or source["kind"] == "edit"):
            raise BadInput(
                f"Code set this already: {reminders.receipt(call.home, row['id'])}. To change its time, use "
                "update_reminder with move. For a second reminder, word it differently."
            )
    return None


def _is_same_time(row: Row, due: When, seconds: float) -> bool:
    rule = When.load(row["rule"])
    return abs(rule.first - due.first) < seconds and rule.repeats == due.repeats


def _seen(call: Call) -> list[Row]:
    messages = [] if call.approved else conversation.of_run(call.home, call.run)
    return [message for message in messages if message["step"] is not None]


def _shared(words: str, message: Row) -> int:
    ours, theirs = (
        set(re.findall(r"\d+|[^\W\d]+", text[:5000].casefold())) for text in (words, message["text"])
    )
    return len(ours & theirs - _FILLER)
