"""What a ring must say about mail."""

from state.home import Home
from state.kinds.discovery import late
from state.proposals import proposals
from state.reminders import firing
from state.reminders.reminders import Reminder


@firing.cautions.listen
def name_changes(home: Home, reminder: Reminder, due: float) -> str:
    return (
        late("state.proposals.unanswered:caution")(home, reminder, due) if proposals.has_changes(home) else ""
    )
