"""How long the person waited for a reply, and what becomes of runs when the records go back."""

from core import clock, tracing
from state.changes import setbacks
from state.home import Home
from state.kinds.discovery import late
from state.messaging import deliveries
from state.messaging.items import Item
from state.runs import runs

setbacks.on_rewind.listen(late("state.runs.rewinding:stop_unfinished"))


@deliveries.on_sent.listen
def record_latency(home: Home, item: Item) -> None:
    if item.kind == "reply" and item.run and not item.copy:
        tracing.record("strix.reply.latency", clock.now() - runs.get(home, item.run).started)
