"""Reading iCalendar, in the sandbox."""
