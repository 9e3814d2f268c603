"""Trackers follow their reminders."""

import json

from core import clock
from state.changes import record, setbacks
from state.home import Home
from state.kinds import ids
from state.messaging import channels
from state.reminders import actions, earlier, firing, outcomes
from state.trackers import doses, trackers

outcomes.on_outcome.listen(doses.follow)
actions.remarks.listen(doses.overstepped)
earlier.logged.listen(doses.logged_early)
firing.cautions.listen(doses.before_ring)


@record.on_written.listen
def renew_cautions(home: Home, entry: record.Entry) -> None:
    """The standby copy of a ring says when the last dose was."""
    if ids.letter(entry.thing) == "k":
        channels.reminders_changed(home)


@setbacks.on_clock_back.listen
def look_again(home: Home, left: float) -> None:
    home.ledger.execute("UPDATE trackers SET wake_at = ? WHERE wake_at IS NOT NULL", clock.now())


@setbacks.on_rewind.listen
def unlink_lost_reminders(home: Home, until: float | None, noted: float) -> list[setbacks.InDoubt]:
    """The repair of a ledger cannot see these links, since they are kept as JSON."""
    known = {number for (number,) in home.ledger.all("SELECT id FROM reminders")}
    for tracker in trackers.every(home):
        left = [number for number in tracker.linked if number in known]
        trackers.update(home, tracker, reminders=json.dumps(left))
    return []
