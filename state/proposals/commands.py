"""Listing and answering proposals, whose ids are such as p3."""

from dataclasses import replace
from typing import Annotated, Any

from core.errors import BadInput
from state.calendars import event_times, own_events
from state.calendars.events import Event
from state.changes import undo
from state.commands import Arg, Reply, Request, command
from state.home import Home
from state.messaging.paging import PAGE, Page, paged, skipped_before
from state.proposals import offering, proposal_cards, proposals, things
from state.proposals.proposals import Proposal

Id = Annotated[str, Arg("A proposal, such as p3")]
NONE = "No proposals are waiting."


@command("proposals", about="What your mail suggests", words="proposals", reads=True)
def show_proposals(request: Request, page: Page = 1) -> Reply:
    """List what your mail suggests, each with its sender and the sentence that it rests on."""
    home, found = request.home, proposals.waiting(request.home)
    shown = found[skipped_before(page) :][:PAGE]
    lines = [proposal_cards.words(home, proposal) for proposal in shown]
    if request.by == "command":  # a terminal shows no Markdown
        lines = [line.replace("\n```", "").replace("\n", "\n    ") for line in lines]
    reply = paged(home, "proposals", page, lines, [p.as_json(home.zone()) for p in shown], len(found), NONE)
    return replace(reply, cards=(*(proposal.name for proposal in shown), *reply.cards))


@command("accept", ids="p", about="Accept what a mail suggests", consents=True)
def accept(request: Request, id: Id) -> Reply:
    """Accept a proposal: add what it suggests, or make the change that it offers."""
    home, proposal = request.home, proposals.get(request.home, id)
    if proposal.status == "accepted":
        return Reply(f"You have accepted that already: {proposal.label}.")
    _check_current(proposal)
    reply = things.carry_out(request, proposal)
    _change(home, proposal, status="accepted", thing=reply.about or proposal.thing)
    if proposal.effect == "add" and proposal.note:  # such as that only one time of a repeat was added
        first, *rest = reply.text.splitlines()
        reply = replace(reply, text="\n".join([f"{first} {proposal.note}", *rest]))
    return replace(reply, shown=False, gist="Accepted {} proposals.")


@command("drop", ids="p")
def drop(request: Request, id: Id) -> Reply:
    """Say no to a proposal. The sender is not told."""
    proposal = proposals.get(request.home, id)
    if proposal.status == "accepted":
        raise BadInput("You have accepted that. Drop what it made instead.", hint=f"`drop {proposal.thing}`")
    if proposal.status == "open":
        _change(request.home, proposal, status="refused")
    return Reply(f"Left out: {proposal.label}.", gist="Left out {} proposals.")


@command("edit", ids="p")
def edit(
    request: Request,
    id: Id,
    text: Annotated[str, Arg("Its new words")] = "",
    *,
    when: Annotated[str, Arg("Its new time")] = "",
    length: Annotated[str, Arg("How long it lasts, such as 45m")] = "",
    place: Annotated[str | None, Arg("Where it is")] = None,
    leave_before: Annotated[str, Arg("Its reminder rings this long before it, or off")] = "",
) -> Reply:
    """Change a proposal before you accept it."""
    home, proposal = request.home, proposals.get(request.home, id)
    _check_current(proposal)
    if proposal.status == "accepted" or proposal.effect == "cancel":
        raise BadInput(f"That can no longer be changed here. Change {proposal.thing} itself.")
    if proposal.kind != "event" and (length or place or leave_before):
        raise BadInput("Only an appointment has a length, a place or a reminder to leave.")
    fields = _times(request, proposal, when, length) if when or length else {}
    if text.strip():
        fields["text"] = own_events.line(home, text, "title")
    if place is not None:
        fields["place"] = own_events.line(home, place, "place")
    if leave_before:
        fields["lead"] = event_times.lead(leave_before) or 0
    if not fields:
        where = f"{home.web_url}/lists/proposal?id={proposal.name}"
        return Reply(f"Tell me what to change about {proposal.label}, or change it at <{where}>.")
    changed = _change(home, proposal, **fields)
    said = f"{proposal_cards.title(changed)} ({changed.name}): {proposal_cards.summary(home, changed)}"
    proposal_cards.show(home, changed, f"Changed. {proposal_cards.summary(home, changed)}")
    return Reply(f"{said} It still waits for you to accept it.", (changed.name,))


def _check_current(proposal: Proposal) -> None:
    if proposal.status == "outdated":
        raise BadInput("A later mail took the place of that proposal.", listed_by="proposals")


def _times(request: Request, proposal: Proposal, when: str, length: str) -> dict[str, Any]:
    """A day alone keeps its time, and a time alone its day, as for an appointment."""
    zone = request.home.zone()
    until = max(proposal.until, proposal.at + 60)
    old = Event(0, 0, "", "", proposal.text, proposal.at, until, proposal.all_day, "", True, False)
    times = event_times.read(when, length, request.at, zone, old)
    facts = offering.timed(proposal.kind, proposal.text, times, zone)
    return {"at": facts.at, "until": facts.until, "all_day": facts.all_day}


def _change(home: Home, proposal: Proposal, **fields: Any) -> Proposal:
    undo.keep(home, "proposal", proposal.id, {name: getattr(proposal, name) for name in fields})
    proposal_cards.show(home, changed := proposals.update(home, proposal.id, **fields))
    return changed
