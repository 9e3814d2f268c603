"""The offer that answers "what now?" follows its task, and what starts by itself does not start twice."""

from state.changes import setbacks
from state.day import offers
from state.home import Home
from state.tasks import task_cards

task_cards.on_change.listen(offers.refresh)


@setbacks.on_rewind.listen
def pass_over(home: Home, until: float | None, noted: float) -> list[setbacks.InDoubt]:
    home.ledger.execute("UPDATE day_schedules SET since = max(since, ?)", until or 0)
    return []
