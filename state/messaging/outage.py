"""While the model cannot answer: the person is told once, and plain reminders are set without it."""

import re
from dataclasses import asdict, dataclass

from core import clock
from core.errors import BadInput
from core.when import When, find_request
from state.home import Home
from state.ledger.connection import Row
from state.messaging import outbox
from state.runs import runs, spend
from state.schedule import reminders

NOT_SET = "No reminder is set yet. Without the model I can read only this form: remind me in 10 min to check the oven"
_ASKS = re.compile(r"(?i)\b(?:remind|ping|nudge|wake) me\b|\bset (?:a|an) (?:reminder|timer|alarm)\b")


@dataclass(frozen=True)
class Trouble:
    kind: str  # outage, which passes; no key, key, credit, model or budget, which need the person
    text: str
    since: float
    key: str  # the person is told once for each


def current(home: Home) -> Trouble | None:
    stored = home.ledger.get("model_trouble")
    return Trouble(**stored) if stored else None


def begin(home: Home, kind: str, text: str, key: str = "") -> None:
    with home.ledger.transaction():
        known, now = current(home), clock.now()
        if not known or known.kind != kind or (key and key != known.key):
            home.ledger.put("model_trouble", asdict(Trouble(kind, text, now, key or str(now))))
        stand_in(home)


def may_be_over(home: Home, trouble: Trouble) -> bool:
    """False when it can be seen from here that the next try will fail too."""
    if trouble.kind == "budget":
        return spend.allows(home, background=False)
    return trouble.kind != "no key" or bool(home.settings.anthropic_api_key)


def was_told(home: Home, key: str) -> bool:
    return bool(home.ledger.one("SELECT 1 FROM outbox WHERE key GLOB ?", f"trouble/{key}/*"))


def end(home: Home) -> None:
    if current(home):
        home.ledger.put("model_trouble", None)


def stand_in(home: Home) -> None:
    """Does for every unanswered message what can be done without the model."""
    trouble = current(home)
    if trouble is None:
        return
    messages = home.ledger.all("SELECT * FROM messages WHERE waiting AND NOT rescued")
    for run in runs.running(home, runs.CONVERSATION):
        messages += _unrescued(home, run["id"])
        _tell(home, trouble, run["channel"], run["id"])
    for message in sorted(messages, key=lambda message: message["id"]):
        _tell(home, trouble, message["channel"], message["run"])
        _rescue(home, message)


def rescue_run(home: Home, run: str) -> None:
    for message in _unrescued(home, run):
        _rescue(home, message)


def _tell(home: Home, trouble: Trouble, channel: str, run: str | None) -> None:
    key = f"trouble/{trouble.key}/{channel}"
    outbox.send(home, key, channel, "receipt", trouble.text, {"previews": False}, run=run)


def _unrescued(home: Home, run: str) -> list[Row]:
    """Not those for which the model may have set a reminder already."""
    handled = "SELECT max(step) FROM receipts WHERE run = ? AND tool = 'set_reminder' AND status = 'ok'"
    last = home.ledger.value(handled, run)
    rows = home.ledger.all("SELECT * FROM messages WHERE run = ? AND author = 'owner' AND NOT rescued", run)
    return [row for row in rows if last is None or row["step"] is None or row["step"] > last]


def _rescue(home: Home, message: Row) -> None:
    home.ledger.update("messages", message["id"], rescued=1)
    if message["kind"] != "message":
        return
    key, request = f"rescue/{message['id']}", find_request(message["text"], message["at"], home.zone())
    if request:
        said = _set(home, message, key, *request)
    elif _ASKS.search(message["text"]):
        said = NOT_SET
    else:
        return
    outbox.send(home, key, message["channel"], "receipt", said, run=message["run"])


def _set(home: Home, message: Row, key: str, text: str, when: When) -> str:
    try:
        return reminders.receipt(home, reminders.add(home, text, when, key=key, message=message["id"]))
    except BadInput as error:
        return str(error)
