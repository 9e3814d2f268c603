"""Keeps a proposal that has no answer from costing the appointment or the bill that it is about."""

from functools import partial

from core import clock
from core.text import one_line
from state.home import Home
from state.kinds import Entry
from state.proposals import proposal_cards, proposals
from state.proposals.proposals import Proposal
from state.reminders import ties
from state.reminders.reminders import Reminder

NEAR_SECONDS = 86_400  # past the end of today
MOST = 3  # or a stranger could fill the day's message


def near(home: Home, since: float, end: float) -> list[Entry]:
    """For the day's message in a lapse. They have no buttons there, since it shows no sender and no quote."""
    found = [p for p in proposals.waiting(home) if since <= max(p.until, p.was or 0)]
    found = [p for p in found if p.needed_by < end + NEAR_SECONDS]
    found.sort(key=lambda proposal: abs(proposal.needed_by - clock.now()))
    return [_entry(home, proposal) for proposal in found[:MOST]]


def _entry(home: Home, proposal: Proposal) -> Entry:
    """As code, a stranger's words can be neither a mention nor a link."""
    text, facts = (
        f"A mail suggests `{one_line(proposal.text, 50)}`",
        partial(proposal_cards.summary, home, proposal),
    )
    return Entry("proposal", proposal.name, text, proposal.at, "open", facts=facts, deadline=True)


def caution(home: Home, reminder: Reminder, due: float) -> str:
    """Nothing changes until they accept, but a ring must not send them to what was moved or called off."""
    tie = ties.of(home, reminder.id)
    about = (reminder.name, tie and f"e{tie.event}")
    for proposal in (p for p in proposals.waiting(home) if p.thing in about):
        if proposal.effect == "cancel":
            return f"a mail says that it is called off ({proposal.name})"
        if proposal.at == proposal.was:
            return f"a mail says that it has changed ({proposal.name})"
        time = clock.with_weekday(proposal.at, max(due, clock.now()), home.zone())
        day = time.partition(" at ")[0]
        return f"a mail says that it has moved to {day if proposal.all_day else time} ({proposal.name})"
    return ""
