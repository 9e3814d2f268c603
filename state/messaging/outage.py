"""While the model cannot answer: the person is told once, and code does what it can in its place."""

from dataclasses import asdict, dataclass

from core import clock
from state.home import Home
from state.messaging import conversation, items, messages, outbox, rescue
from state.runs import runs, spend


@dataclass(frozen=True)
class Trouble:
    kind: str  # outage, which passes; no key, key, credit, model or budget, which need the person
    text: str
    since: float
    key: str  # the person is told once for each


def current(home: Home) -> Trouble | None:
    stored = home.ledger.get("model_trouble")
    return Trouble(**stored) if stored else None


def no_model(home: Home) -> bool:
    """Whether a message for the agent would have to wait."""
    trouble = current(home)
    return not home.settings.has_model or bool(trouble and runs.running(home, runs.CONVERSATION))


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
    return trouble.kind != "no key" or home.settings.has_model


def was_told(home: Home, key: str) -> bool:
    return home.ledger.get("model_trouble_told") == key


def end(home: Home) -> None:
    if current(home):
        home.ledger.put("model_trouble", None)


def stand_in(home: Home) -> None:
    """Does for every unanswered message what can be done without the model."""
    trouble = current(home)
    if trouble is None:
        return
    unanswered = [message for message in messages.waiting(home) if not message.rescued]
    for run in runs.running(home, runs.CONVERSATION):
        unanswered += conversation.of_run(home, run.id)
    for message in sorted(unanswered, key=lambda message: message.id):
        _tell(home, trouble, message.channel, message.run)
    rescue.without_model(home, unanswered)


def _tell(home: Home, trouble: Trouble, channel: str, run: str | None) -> None:
    key = f"trouble/{trouble.key}/{channel}"
    if items.get(home, key) is None:
        outbox.send(home, key, channel, "receipt", trouble.text, run=run)
        home.ledger.put("model_trouble_told", trouble.key)
