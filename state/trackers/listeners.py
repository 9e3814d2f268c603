"""Trackers follow their reminders."""

from core import clock
from state.changes import setbacks
from state.home import Home
from state.reminders import actions, firing, outcomes
from state.trackers import doses

outcomes.on_outcome.listen(doses.follow)
actions.remarks.listen(doses.overstepped)
firing.cautions.listen(doses.before_ring)


@setbacks.on_clock_back.listen
def look_again(home: Home, left: float) -> None:
    home.ledger.execute("UPDATE trackers SET wake_at = ? WHERE wake_at IS NOT NULL", clock.now())
