"""A reminder for a list rings with its items."""

from state.kinds.discovery import late
from state.reminders import firing

firing.enclosures.listen(late("state.lists.bringing_up:enclose"))
