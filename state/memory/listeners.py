"""A message that could not be delivered goes into the agent's log, for perch time."""

from core import clock
from state.changes import setbacks
from state.home import Home
from state.memory import event_log
from state.messaging import deliveries
from state.messaging.items import Item


@deliveries.on_refused.listen
def log_refusal(home: Home, post: str, held: list[Item], error: str) -> None:
    event_log.log(home, "error", f"A message was not delivered: {error}", key=f"undelivered/{post}")


@setbacks.on_clock_back.listen
def condense_again(home: Home, left: float) -> None:
    """Weeks that had not happened yet were found empty."""
    home.ledger.execute("DELETE FROM summaries WHERE tried_at > ? AND run IS NULL", clock.now())
