"""What forgetting and a ring must say about mail."""

from state.home import Home
from state.kinds.discovery import late
from state.memory import copies
from state.memory.sentences import Phrase
from state.proposals import proposals
from state.reminders import firing
from state.reminders.reminders import Reminder
from state.sources import store


@copies.on_out_of_reach.listen
def name_mailboxes(home: Home, phrase: Phrase) -> list[str]:
    if not store.listing(home, "mailbox"):
        return []
    return ["Any mail in your mailbox that has those words. Strix does not read it a second time."]


@firing.cautions.listen
def name_changes(home: Home, reminder: Reminder, due: float) -> str:
    return (
        late("state.proposals.unanswered:caution")(home, reminder, due) if proposals.has_changes(home) else ""
    )
