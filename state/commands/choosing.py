"""Choosing and starting: "what now?" with its buttons, the morning plan and the review."""

import secrets

from core import clock
from core.messages import LOCAL, Incoming
from state.commands.base import Reply, Request, command
from state.commands.sessions import as_it_stands
from state.commands.tasks import PUT_OFF_SECONDS
from state.day import briefings, schedules, sessions, task_cards, task_changes, task_fields, tasks
from state.messaging import messages, rescue

_LIMIT = r"(?P<minutes>[0-9]{1,3}) ?(?:m|mins?|minutes)|(?P<energy>no|low|high) energy"
_WHAT_NOW = rf"(?:what now|now|what should i do(?: now| next)?)(?:[ ,?]+(?:{_LIMIT})){{0,2}}[ ?]*"
_WHEN = {"when": "Have it come by itself, such as: weekdays at 8. Or: off"}


@command(
    "now",
    about="The one thing to do next",
    hints={"minutes": "How long you have", "energy": "low or high"},
    words=_WHAT_NOW,
)
def now(request: Request, minutes: int | str = "", energy: str = "") -> Reply:
    home = request.home
    on = sessions.current(home)
    if on and on.status == "running" and not (minutes or energy):
        return as_it_stands(home, on)
    return Reply(*task_cards.offer(home, task_fields.minutes(minutes), task_fields.energy(energy)))


@command("another")
def another(request: Request) -> Reply:
    return Reply(*task_cards.offer_another(request.home), shown=True)


@command("show", ids="t")
def show(request: Request, id: str) -> Reply:
    home, task = request.home, tasks.get(request.home, id)
    lines = [task_cards.line(home, task), *task_cards.first_step(task)]
    return Reply("\n".join(lines), (task_cards.show(home, task),))


@command("skip", ids="t")
@command("later", ids="t")
def later(request: Request, id: str) -> Reply:
    """The answer "not now". If it was the one on offer, the next takes its place."""
    home, task = request.home, tasks.still_open(request.home, id)
    offer = task_cards.offering(home, task)
    task_changes.change(home, task, hidden_until=clock.now() + PUT_OFF_SECONDS)
    if offer is None:
        return Reply(f"Not now: {task.label}")
    react = "👍" if request.by == "word" and request.channel != LOCAL else ""
    return Reply(*task_cards.offer_next(home, offer), shown=True, react=react)


@command("smaller", ids="t", consents=True)
def smaller(request: Request, id: str) -> Reply:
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
    hints=_WHEN,
    words="morning plan",
)
def plan(request: Request, when: str = "") -> Reply:
    if when.strip():
        return Reply(schedules.put(request.home, "plan", "", when, request.at))
    return Reply(*briefings.plan(request.home) or ("Nothing is planned. The day is yours.", ()))


@command("review", about="Keep or let go of a few old tasks", hints=_WHEN)
def review(request: Request, when: str = "") -> Reply:
    if when.strip():
        return Reply(schedules.put(request.home, "review", "", when, request.at))
    return Reply(*briefings.review(request.home) or ("Nothing is waiting in someday.", ()))
