"""The appointment, task or reminder behind a proposal. It is made and changed by the ordinary commands."""

from dataclasses import dataclass
from typing import Any

from core import clock
from core.clock import DAY
from core.errors import BadInput
from state import commands
from state.calendars import events, own_events
from state.calendars.events import Event
from state.commands import Reply, Request
from state.home import Home
from state.proposals.proposals import Proposal
from state.reminders import reminders, ties
from state.tasks import tasks


@dataclass(frozen=True)
class Facts:
    text: str
    at: float
    until: float
    all_day: bool = False
    place: str = ""


def of_event(event: Event) -> Facts:
    return Facts(event.title, event.start, event.end, event.all_day, event.place)


def as_it_stands(home: Home, proposal: Proposal) -> Facts | None:
    """None if it has been dropped or done since."""
    try:
        if proposal.kind == "event":
            event = events.get(home, proposal.thing)
            return None if event.cancelled else of_event(event)
        if proposal.kind == "task":
            task = tasks.get(home, proposal.thing)
            due = task.due or proposal.at
            return None if task.is_closed else Facts(task.text, due, due, proposal.all_day)
        reminder = reminders.get(home, proposal.thing)
        rings = reminder.next_at or proposal.at
        return Facts(reminder.text, rings, rings) if reminder.status == "open" else None
    except BadInput:
        return None


def carry_out(request: Request, proposal: Proposal) -> Reply:
    """The reply's `about` is the thing's id."""
    is_there = bool(proposal.thing and as_it_stands(request.home, proposal))
    if proposal.effect == "cancel":
        if not is_there:
            return Reply("It is no longer there, so nothing was changed.", about=proposal.thing)
        return commands.call(request, "drop", id=proposal.thing)
    if proposal.until <= clock.now() and proposal.kind != "task":
        raise BadInput("Its time has passed. Change its time, or say no to it.")
    time = _time(request.home, proposal)
    if is_there:
        return commands.call(request, "edit", id=proposal.thing, text=proposal.text, **time)
    if proposal.kind == "event":
        added = commands.call(request, "event", title=proposal.text, **time)
        return _with_reminder(request, added, proposal)
    name = "task" if proposal.kind == "task" else "remind"
    return commands.call(request, name, text=proposal.text, **time)


def _time(home: Home, proposal: Proposal) -> dict[str, Any]:
    """The arguments that give the proposal's time and place to the commands of its kind."""
    start = clock.local(proposal.at, home.zone())
    when = f"{start:%Y-%m-%d}" if proposal.all_day else start.isoformat(timespec="seconds")
    if proposal.kind == "task":
        return {"due": when if proposal.at > clock.now() else "today"}
    if proposal.kind == "reminder":
        return {"when": when}
    seconds = proposal.until - proposal.at
    length = f"{max(1, round(seconds / DAY))}d" if proposal.all_day else f"{max(1, round(seconds / 60))}m"
    return {"when": when, "length": length, "place": proposal.place}


def _with_reminder(request: Request, added: Reply, proposal: Proposal) -> Reply:
    """An event that has a reminder already, as from a rule, gets no second one."""
    home, event = request.home, events.get(request.home, added.about)
    if not proposal.lead or event.all_day or event.start <= clock.now() or ties.of_event(home, event.id):
        return added
    if needs_travel(proposal.place):
        said = own_events.on_leave_time(home, event, proposal.lead, request.origin)
    elif event.start - proposal.lead > clock.now():
        when = f"{round(proposal.lead / 60)}m before {event.name}"
        said = [commands.call(request, "remind", when=when, text=event.title).plain]
    else:
        said = []
    first, *rest = added.text.splitlines()
    return Reply("\n".join([first, *said, *rest]), about=added.about)


def needs_travel(place: str) -> bool:
    online = ("://", "microsoft teams", "google meet", "zoom", "webex", "online")
    return bool(place) and not any(word in place.lower() for word in online)
