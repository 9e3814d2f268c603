"""Nudges wait while the person is in a meeting, and forgetting reaches the calendars' copies."""

from state.calendars import events
from state.kinds.discovery import late
from state.memory import copies
from state.messaging import attention

attention.busy_until.listen(events.busy_until)
copies.on_find.listen(late("state.calendars.forgetting:find"))
copies.on_out_of_reach.listen(late("state.calendars.forgetting:out_of_reach"))
