"""How a proposal reads, and its card."""

from core import clock
from core.messages import Button
from state.home import Home
from state.messaging import cards
from state.proposals import things
from state.proposals.proposals import Proposal

NOTES = {"accepted": "Accepted.", "refused": "Left out.", "outdated": "A later mail took its place."}
_NOUNS = {"event": "Appointment", "task": "Task, due", "reminder": "Reminder"}


def when(home: Home, instant: float, all_day: bool) -> str:
    words = clock.with_weekday(instant, clock.now(), home.zone())
    return words.partition(" at ")[0] if all_day else words


def summary(home: Home, proposal: Proposal) -> str:
    """What accepting it does, in Strix's own words alone."""
    time = when(home, proposal.at, proposal.all_day)
    if proposal.kind == "event" and proposal.until - proposal.at > 25 * 3600:
        time += f" until {when(home, proposal.until - 1, all_day=True)}"
    elif proposal.kind == "event" and not proposal.all_day:
        time += f"-{clock.local(proposal.until, home.zone()):%H:%M}"
    if proposal.effect == "cancel":
        said = f"Called off: {time}. Accepting drops it."
    elif proposal.was and proposal.was != proposal.at:
        stood = things.as_it_stood(proposal) or proposal
        said = f"Moved to {time}, from {when(home, proposal.was, stood.all_day)}."
    elif proposal.effect == "change":
        said = f"Changed, and still {time}."
    else:
        said = f"{_NOUNS[proposal.kind]} {time}{_reminder(proposal)}."
    return f"{said} {proposal.note}".strip()


def _reminder(proposal: Proposal) -> str:
    if not proposal.lead or proposal.all_day:
        return ""
    to_leave = " to leave" if things.needs_travel(proposal.place) else ""
    return f", with a reminder{to_leave} {clock.span(proposal.lead)} before"


def title(proposal: Proposal) -> str:
    return f"{proposal.text}, at {proposal.place}" if proposal.place else proposal.text


def words(home: Home, proposal: Proposal) -> str:
    """In a code block, a stranger's words can be neither a mention nor a link."""
    theirs = f"{title(proposal)}\n“{proposal.quote}”\nFrom {proposal.sender}"
    return f"{proposal.name}: {summary(home, proposal)}\n```\n{theirs}\n```"


def show(home: Home, proposal: Proposal, note: str = "") -> str:
    """Draws its card, and returns the card's subject. A stray "no" in chat must press nothing."""
    name = proposal.name
    change = [] if proposal.effect == "cancel" else [Button("Change", f"edit {name}", typed=False)]
    accept = Button("Accept", f"accept {name}", "primary", typed=False)
    buttons = [accept, *change, Button("No", f"drop {name}", typed=False)]
    is_open = proposal.status == "open"
    cards.show(home, name, proposal.label, buttons if is_open else (), NOTES.get(proposal.status, note))
    return name
