"""A message that could not be delivered goes into the agent's log, for perch time."""

from state.home import Home
from state.memory import event_log
from state.messaging import deliveries
from state.messaging.items import Item


@deliveries.on_refused.listen
def log_refusal(home: Home, post: str, held: list[Item], error: str) -> None:
    event_log.log(home, "error", f"A message was not delivered: {error}", key=f"undelivered/{post}")
