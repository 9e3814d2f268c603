"""While the model cannot answer: what is wrong, and the notice that a message is kept and unread."""

from dataclasses import asdict, dataclass

from core import clock
from state.home import Home
from state.messaging import outbox
from state.messaging.messages import Message
from state.runs import runs, spend

UNREAD = (
    "Your message is kept and unread. If it is urgent, do not wait for Strix: "
    "call your emergency number or someone who can help."
)
_SLOW = "The model is taking a long time."


@dataclass(frozen=True)
class Trouble:
    kind: str  # outage, which passes; no key, key, credit, model or budget, which need the person
    text: str
    since: float
    key: str  # names this stretch of trouble


def current(home: Home) -> Trouble | None:
    stored = home.ledger.get("model_trouble")
    return Trouble(**stored) if stored else None


def no_model(home: Home) -> bool:
    """Whether a message for the agent would have to wait."""
    trouble = current(home)
    return not home.settings.has_model or bool(trouble and runs.running(home, runs.CONVERSATION))


def begin(home: Home, kind: str, text: str, key: str = "") -> None:
    known, now = current(home), clock.now()
    if not known or known.kind != kind or (key and key != known.key):
        home.ledger.put("model_trouble", asdict(Trouble(kind, text, now, key or str(now))))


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


def tell(home: Home, message: Message, *, is_settled: bool) -> None:
    """Any message may be urgent, so each gets the notice, unless one has gone out since it was written.

    One that code has settled by itself gets it only if it is the first of the outage.
    """
    trouble, told = current(home), home.ledger.get("told_unread", {})
    is_news = trouble is not None and not was_told(home, trouble.key)
    if not is_news and (is_settled or told.get(message.channel, 0) > message.at):
        return
    text = f"{trouble.text if trouble else _SLOW} {UNREAD}"
    outbox.send(home, f"unread/{message.id}", message.channel, "receipt", text, run=message.run)
    home.ledger.put("told_unread", told | {message.channel: clock.now()})
    if trouble:
        home.ledger.put("model_trouble_told", trouble.key)
