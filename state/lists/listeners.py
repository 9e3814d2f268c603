"""A reminder for a list rings with its items."""

from state.lists import bringing_up
from state.reminders import firing

firing.enclosures.listen(bringing_up.enclose)
