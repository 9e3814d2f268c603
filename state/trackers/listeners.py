"""Trackers follow their reminders."""

from state.reminders import actions, firing, outcomes
from state.trackers import doses

outcomes.on_outcome.listen(doses.follow)
actions.remarks.listen(doses.overstepped)
firing.cautions.listen(doses.before_ring)
