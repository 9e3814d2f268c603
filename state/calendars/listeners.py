"""Nudges wait while the person is in a meeting."""

from state.calendars import events
from state.messaging import attention

attention.busy_until.listen(events.busy_until)
