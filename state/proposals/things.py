"""The appointment, task or reminder behind a proposal. It is made and changed by the ordinary commands."""

import json
from dataclasses import asdict, dataclass, replace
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


def of_proposal(proposal: Proposal) -> Facts:
    return Facts(proposal.text, proposal.at, proposal.until, proposal.all_day, proposal.place)


def as_it_stood(proposal: Proposal) -> Facts | None:
    """The thing that it changes, at the time when the mail was read."""
    stood = json.loads(proposal.stated).get("stood")
    return Facts(**stood) if stood else None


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
    standing = as_it_stands(request.home, proposal) if proposal.thing else None
    if proposal.effect == "cancel":
        return _cancel(request, proposal, standing)
    if proposal.until <= clock.now() and proposal.kind != "task":
        raise BadInput("Its time has passed. Change its time, or say no to it.")
    if standing:
        return _change(request, replace(proposal, **asdict(_merged(proposal, standing))), standing)
    time = _time(request.home, proposal)
    if proposal.kind == "event":
        added = commands.call(request, "event", title=proposal.text, **time)
        has_one = ties.of_event(request.home, events.get(request.home, added.about).id)  # as from a rule
        return added if has_one else _with_reminder(request, added, proposal)
    name = "task" if proposal.kind == "task" else "remind"
    return commands.call(request, name, text=proposal.text, **time)


def _cancel(request: Request, proposal: Proposal, standing: Facts | None) -> Reply:
    if standing is None:
        return Reply("It is no longer there, so nothing was changed.", about=proposal.thing)
    if proposal.kind == "event" and standing.at != proposal.was:
        raise BadInput(
            "Nothing was dropped: the appointment has another time now than the one that was called off. "
            "Say no to this, or drop the appointment itself."
        )
    return commands.call(request, "drop", id=proposal.thing)


def _merged(proposal: Proposal, standing: Facts) -> Facts:
    """Only what the proposal changes, since the person may have edited the rest while it waited."""
    wanted, stood = of_proposal(proposal), as_it_stood(proposal) or standing
    words = {name: getattr(wanted, name) for name in ("text", "place")}
    merged = replace(standing, **{name: new for name, new in words.items() if new != getattr(stood, name)})
    at = standing.at if wanted.at == proposal.was else wanted.at
    same_length = (wanted.until - wanted.at, wanted.all_day) == (stood.until - stood.at, stood.all_day)
    shaped = standing if same_length else wanted
    return replace(merged, at=at, until=at + shaped.until - shaped.at, all_day=shaped.all_day)


def _change(request: Request, wanted: Proposal, standing: Facts) -> Reply:
    """An appointment that only now has a time, or a place to go to, gets the reminder for that."""
    home = request.home
    edited = commands.call(request, "edit", id=wanted.thing, text=wanted.text, **_time(home, wanted))
    if wanted.kind != "event":
        return edited
    tied = [
        reminders.get(home, tie.reminder) for tie in ties.of_event(home, events.get(home, wanted.thing).id)
    ]
    must_now_go = needs_travel(wanted.place) and not needs_travel(standing.place)
    if (must_now_go and not any(one.leave for one in tied)) or (standing.all_day and not tied):
        return _with_reminder(request, replace(edited, about=wanted.thing), wanted)
    return edited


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
    home, event = request.home, events.get(request.home, added.about)
    if not proposal.lead or event.all_day or event.start <= clock.now():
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
