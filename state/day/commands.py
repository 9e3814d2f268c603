"""The day as a whole: today, "what now?" with its buttons, the morning plan, the review and routines."""

import re
import secrets
from dataclasses import replace
from typing import Annotated, Any, TypedDict, Unpack

from core import clock
from core.errors import BadInput
from core.messages import LOCAL, Button, Incoming
from core.text import clip, one_line
from core.when import parse_until
from state.changes import record
from state.commands import Arg, Reply, Request, command
from state.day import (
    briefings,
    fresh_start,
    offers,
    plan_cards,
    plan_window,
    replanning,
    schedules,
    today,
    welcome,
    zone_changes,
)
from state.files.atomic import read_text
from state.home import STARTER, Home
from state.intake import rescue
from state.kinds import Entry
from state.memory import prompt_budget
from state.messaging import cards, messages, paging, presence
from state.sessions import routines, sessions, walkthrough
from state.sessions.commands import as_it_stands, started
from state.tasks import repeats, task_cards, task_changes, task_fields, tasks
from state.tasks.commands import PUT_OFF_SECONDS, Id, what_follows

_LIMIT = r"(?P<minutes>[0-9]{1,3}) ?(?:m|mins?|minutes)|(?P<energy>no|low|high) energy"
_WHAT_NOW = rf"(?:what now|now|what should i do(?: now| next)?)(?:[ ,?]+(?:{_LIMIT})){{0,2}}[ ?]*"
PLAN_KEEPS = 15 * 60  # so long after its start, a plan that was shown can be accepted as it is
Window = TypedDict(  # written as a call, since "from" cannot be an attribute
    "Window",
    {
        "on": Annotated[str, Arg("The day (today)", value="DAY")],
        "from": Annotated[str, Arg("When you start (now, or 9:00 on another day)", value="WHEN")],
        "until": Annotated[str, Arg("When you stop (at quiet hours, or 22:00)", value="WHEN")],
    },
    total=False,
)
_TRIP_QUESTION = "ask-zone"
When = Annotated[str, Arg("Have it come by itself, such as: weekdays at 8. Or: off", flag="--when")]


@command("today", about="Show what is on today", words=r"today(?: (?P<page>[0-9]{1,4}))?", reads=True)
def show_today(request: Request, page: paging.Page = 1) -> Reply:
    """List all that is open or still to come today: reminders, tasks and appointments, in order of time."""
    home, entries = request.home, today.entries(request.home)
    shown = entries[paging.skipped_before(page) :][: paging.PAGE]
    lines = [_line(entry) for entry in shown]
    notes = prompt_budget.read(home, "state/today.md").strip()
    if page == 1 and notes and notes != read_text(STARTER / "workspace/state/today.md").strip():
        lines.append(f"\n{clip(notes, 600)}")
    data = today.as_json(home, shown)
    reply = paging.paged(home, "today", page, lines, data, len(entries), "Nothing is set for today.")
    return replace(reply, cards=(*reply.cards, *(entry.card for entry in shown if entry.card)))


def _line(entry: Entry) -> str:
    facts = entry.facts()
    return f"{entry.id} {one_line(entry.text, 60)}" + (f" ({facts})" if facts else "")


@command("now", about="The one thing to do next", words=_WHAT_NOW)
def now(
    request: Request,
    minutes: Annotated[int | str, Arg("How long you have")] = "",
    energy: Annotated[str, Arg("How much you have: low or high")] = "",
) -> Reply:
    """Show the one thing to do next, with the reason and the first step."""
    home = request.home
    on = sessions.current(home)
    if on and on.status == "running" and not (minutes or energy):
        return as_it_stands(home, on)
    return Reply(*offers.offer(home, task_fields.minutes(minutes), task_fields.energy(energy)))


@command("another")
def another(request: Request) -> Reply:
    """Offer the next task, within the same time and energy."""
    return Reply(*offers.offer_another(request.home), shown=True)


@command("show", ids="t")
def show(request: Request, id: Id) -> Reply:
    """Show a task with its buttons."""
    home, task = request.home, tasks.get(request.home, id)
    lines = [task_cards.line(home, task), *task_cards.first_step(task), one_line(task.notes, 1000)]
    return Reply("\n".join(lines).strip(), (task_cards.show(home, task),))


@command("skip", ids="t")
def skip(request: Request, id: Id) -> Reply:
    """Leave a repeating task out this time. For any other, it is the answer "not now"."""
    home, task = request.home, tasks.still_open(request.home, id)
    if not task.every:
        return later(request, id)
    last = record.last_added(home, task.name, "skipped")
    if last and last.at >= (task.done_at or 0) and repeats.is_just_answered(task, last.at, home.zone()):
        return Reply("\n".join([f"Already skipped: {task.label}", *what_follows(home, task)]))
    skipped = task_changes.skip_round(home, task)
    return Reply("\n".join([f"Skipped this time: {task.label}", *what_follows(home, skipped)]))


@command("later", ids="t")
def later(request: Request, id: Id) -> Reply:
    """The answer "not now". If it was the one on offer, the next takes its place."""
    home, task = request.home, tasks.still_open(request.home, id)
    offer = offers.offering(home, task)
    task_changes.change(home, task, hidden_until=clock.now() + PUT_OFF_SECONDS)
    if offer is None:
        return Reply(f"Not now: {task.label}")
    react = "👍" if request.by == "word" and request.channel != LOCAL else ""
    return Reply(*offers.offer_next(home, offer), shown=True, react=react)


@command("smaller", ids="t", consents=True)
def smaller(request: Request, id: Id) -> Reply:
    """The one button that needs the model. It reaches the agent as a message of theirs would."""
    home, task = request.home, tasks.still_open(request.home, id)
    asking = f"Make {task.name} smaller: {task.text}"
    if not any(message.text == asking for message in messages.last(home, request.channel, 1)):  # a double tap
        event = Incoming(f"smaller:{secrets.token_hex(12)}", request.channel, asking, clock.now())
        rescue.hand_to_agent(home, messages.store(home, event) or 0)
    return Reply("Looking for a smaller first step.", react="🔍")


@command(
    "plan",
    about="Appointments, and at most three things for today",
    words="morning plan",
)
def plan(request: Request, when: When = "") -> Reply:
    """Show today's appointments, at most three things, and the first step."""
    if when.strip():
        return Reply(schedules.put(request.home, "plan", "", when, request.at))
    return Reply(*briefings.plan(request.home) or ("Nothing is planned. The day is yours.", ()))


@command("replan", about="Fit the day's tasks into the time that is left", words="replan")
def replan(
    request: Request,
    *,
    yes: Annotated[bool, Arg("Accept the plan; without this it is only shown")] = False,
    **window: Unpack[Window],
) -> Reply:
    """Fit the day's tasks round its appointments. It moves no deadline and no appointment."""
    home, times = request.home, (window.get("on", ""), window.get("from", ""), window.get("until", ""))
    return _plan_reply(home, replanning.draft(home, plan_window.read(home, *times, request.at)), yes)


@command("use-plan")
def use_plan(request: Request, key: Annotated[str, Arg("Names a plan that replan showed")]) -> Reply:
    """Accept a plan that was shown. If the day has moved on since, the new plan is shown in its place."""
    home, now = request.home, clock.now()
    if not (found := re.fullmatch(r"([0-9]{10})-([0-9]{10})-[0-9a-f]{10}", key)):
        raise BadInput("That names no plan. Ask for replan to see one.")
    window = float(found[1]), float(found[2])
    if window[0] < now - PLAN_KEEPS:
        start, end = plan_window.read(home, "", "", "", now)
        window = start, window[1] if window[1] > start else end
    plan = replanning.draft(home, window)
    if not plan.changes:
        plan_cards.close(home, key, "The plan stands.")
        return Reply("The plan stands as it is.", shown=True)
    if plan.key == key:
        replanning.accept(home, plan)
        plan_cards.mark_accepted(home, key)
        return Reply(f"The new plan for {plan_cards.day_name(home, plan.day)} is set.")
    plan_cards.close(home, key, "The day has moved on since this.")
    newer = _plan_reply(home, plan, accept=False)
    return Reply(f"The day has moved on, so have another look.\n{newer.text}", newer.cards)


def _plan_reply(home: Home, plan: replanning.Plan, accept: bool) -> Reply:
    text, data = plan_cards.words(home, plan), _plan_rows(home, plan)
    if not plan.changes:
        return Reply(f"{text}\nNothing was changed." if accept else text, data=data)
    if not accept:
        return Reply(f"{text}\n{plan_cards.UNCHANGED}", (plan_cards.offer(home, plan),), data=data)
    replanning.accept(home, plan)
    plan_cards.mark_accepted(home, plan.key)
    return Reply(text, data=data)


def _plan_rows(home: Home, plan: replanning.Plan) -> list[dict[str, Any]]:
    zone, day = home.zone(), plan.day.isoformat()
    rows: list[tuple[tasks.Task, str | None, str | None, str | None]]
    rows = [(s.task, day, clock.iso(s.start, zone), clock.iso(s.end, zone)) for s in plan.slots]
    for left in plan.left_over:
        rows.append((left.task, left.goes_to.isoformat() if left.goes_to else left.task.on(zone), None, None))
    return [
        {"id": task.name, "text": task.text, "on": on, "at": at, "end": end} for task, on, at, end in rows
    ]


@command("fresh-start", about="Set old reminders and plans aside", words="fresh start|start fresh")
def start_fresh(request: Request) -> Reply:
    """Set aside the rings that wait for an answer, and the plans of past days.

    What is important, repeating or still ahead stays. Nothing is deleted, and one undo brings it all back.
    """
    home, is_on_card = request.home, bool(fresh_start.open_offer(request.home))
    if request.by != "agent":
        presence.note(home)
    presence.take_welcome(home)  # this answer is the welcome
    said = "A fresh start. Old reminders and plans are set aside, and nothing is deleted."
    if not fresh_start.clear(home):
        said = "All clear: there is nothing old to set aside."
    text = f"{said}\n\n{welcome.what_matters(home)}".strip()
    return Reply(text, shown=is_on_card, about=fresh_start.NAME)


@command("review", about="Keep or let go of a few old tasks")
def review(request: Request, when: When = "") -> Reply:
    if when.strip():
        return Reply(schedules.put(request.home, "review", "", when, request.at))
    return Reply(*briefings.review(request.home) or ("Nothing is waiting in someday.", ()))


@command("travel")
def travel(
    request: Request,
    zone: Annotated[str, Arg("Such as Europe/London, or off to call a trip off")],
    *,
    start: Annotated[str, Arg("When it starts, if not now: tonight at 9", flag="--from")] = "",
    until: Annotated[str, Arg("Your last day there, after which your zone comes back")] = "",
    anyway: Annotated[bool, Arg("Although two doses then come closer than their gap")] = False,
) -> Reply:
    """Change your time zone, for good or for a trip. Repeating reminders follow your clock."""
    home = request.home
    try:
        if zone.strip().lower() == "off":
            return Reply(zone_changes.call_off(home), about="zone")
        return Reply(zone_changes.travel(home, zone, until, request.at, start, anyway), about="zone")
    except zone_changes.TooClose as close:
        if request.by == "command":
            raise BadInput(f"{close} To change it all the same, add --anyway.") from None
        line = f"travel-anyway {close.zone} {int(close.start or 0)} {int(close.end or 0)}"
        cards.show(home, _TRIP_QUESTION, close.zone, [Button("Change it anyway", line)])
        return Reply(f"{close} Should your zone change all the same?", cards=(_TRIP_QUESTION,), about="zone")


@command("travel-anyway", consents=True)
def travel_anyway(request: Request, zone: str, start: int, end: int) -> Reply:
    """The button under the question about doses. It holds the trip's times as they were read then."""
    cards.show(request.home, _TRIP_QUESTION, zone)
    said = zone_changes.go(request.home, clock.load_zone(zone), start or None, end or None, anyway=True)
    return Reply(said, about="zone")


@command("routine", about="Walk through a routine", words=r"(?:routine |(?=.+ routine$))(?P<name>.+)")
def start_routine(
    request: Request,
    name: Annotated[str, Arg("A file in state/routines")] = "",
    *,
    by: Annotated[str, Arg("When you must be out of the door")] = "",
    when: When = "",
) -> Reply | None:
    """Walk through state/routines/NAME.md, a step at a time. With no name, list the routines."""
    home = request.home
    if not name.strip():
        return Reply(listed(home))
    if when.strip().lower() in schedules.OFF and any(name == known.name for known in schedules.listing(home)):
        return Reply(schedules.put(home, "routine", name, when, request.at))  # its file may be gone
    try:
        routines.path_of(home, name)
    except BadInput:
        if request.by == "word":  # such as "I need a better routine"
            return None
        raise
    routine = routines.read(home, name)
    leave_by = parse_until(by, request.at, home.zone()) if by.strip() else None
    if when.strip():
        return Reply(schedules.put(home, "routine", routine.name, when, request.at, by.strip()))
    if leave_by and leave_by > clock.now() + 12 * 3600:
        at = clock.friendly(leave_by, clock.now(), home.zone())
        raise BadInput(f"That time to leave is {at}. Give one within 12 hours, or none.")
    return started(request, walkthrough.start(home, routine, request.channel, leave_by))


def listed(home: Home) -> str:
    times = {known.name: f" ({known.when.phrase})" for known in schedules.listing(home)}
    lines = [f"- {name}{times.get(name, '')}" for name in routines.names(home)]
    return (
        "\n".join(lines)
        or f"There are no routines yet. Write a list in {routines.FOLDER}/NAME.md, or ask me to."
    )
