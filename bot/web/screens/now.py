"""Now: the one thing to do, what waits for an answer, the day, and a box for whatever comes to mind."""

import re
from dataclasses import dataclass

from aiohttp import web

from bot.web import timeline, web_commands
from bot.web.rendering import link, page
from bot.web.screens import setup, trackers
from bot.web.views import Answer, Visit, view
from core import clock
from core.messages import Button, Card
from core.text import one_line
from state.calendars import agenda, calendars
from state.changes import undo
from state.day import choice, fresh_start, welcome
from state.health import health
from state.home import Home
from state.intake import capture as capturing
from state.jobs import work
from state.lists import bringing_up
from state.lists.lists import NamedList
from state.messaging import attention, cards, messages, presence
from state.proposals import proposals
from state.reminders import occurrences, open_reminders, ring_cards
from state.reminders.open_reminders import Open
from state.runs import approvals
from state.sessions import sessions
from state.tasks import tasks

WAITING = 3  # at first sight
PLANNED = 5
UNDO_SECONDS = 600
FRESH_SECONDS = 900  # so long, a reminder that rang stands above the one thing


@dataclass(frozen=True)
class Waiting:
    text: str
    note: str
    card: Card
    named_list: NamedList | None  # that it brings up


@view("GET", "/")
def now(visit: Visit) -> web.Response:
    home, room = visit.home, min(visit.number("waiting") or WAITING, 500)
    session, state = sessions.current(home), health.judge(home)
    chosen = None if session else choice.what_now(home)
    waiting = open_reminders.find(home, "waiting", limit=room + 1)
    day = timeline.today(home)
    at_hand = tasks.lookup(home, session.task) if session else chosen and chosen.task
    planned = [task for task in day.any_time if not (at_hand and at_hand.id == task.id)]
    last = next(iter(undo.latest(home, since=clock.now() - UNDO_SECONDS)), None)
    return page(
        visit,
        "now.html",
        trouble=next((problem.text for problem in state.problems if problem.kind != "starting"), ""),
        session=session,
        session_card=session and cards.get(home, session.name),
        first_step=at_hand and at_hand.first_step,
        choice=chosen,
        is_new=not (messages.last_id(home) or undo.latest(home) or len(day.stops) > 1),
        waiting=[_waiting(home, item) for item in waiting[:room]],
        just_rang=any((item.sent_at or 0) > clock.now() - FRESH_SECONDS for item in waiting),
        more_waiting=len(waiting) > room and link("/", waiting=room + 10),
        can_start_fresh=(
            presence.is_lapsed(home) or presence.is_owed_welcome(home) or fresh_start.open_offer(home)
        )
        and fresh_start.has_stale(home),
        fresh_start_offer=welcome.OFFER,
        questions=capturing.open_questions(home),
        asks=bool(approvals.waiting(home)),
        last=last if last and last.made_by == "button" and not (last.undone or last.final) else None,
        has_a_zone=setup.has_a_zone(home),
        quiet_until=attention.quiet_until(home),
        day=day,
        working=work.under_way(home),
        proposed=len(proposals.waiting(home)),
        tracked=trackers.for_now(home),
        caveats=agenda.caveats(home) if calendars.listing(home) else [],
        planned=planned[:PLANNED],
        can_replan=bool(at_hand or planned or any(stop.done for stop in day.stops)),
        more_planned=len(planned) > PLANNED,
    )


def _waiting(home: Home, item: Open) -> Waiting:
    name = f"o{item.occurrence}"
    plain = (Button("Done", f"done {name}", "primary"), Button("Snooze", f"snooze {name}"))
    card = cards.get(home, name) or Card(name, one_line(item.text), plain)
    card = ring_cards.still_possible(home, occurrences.get(home, name), card)
    note = card.note or clock.friendly(item.at, clock.now(), home.zone())
    return Waiting(item.text, note, card, bringing_up.list_of(home, item.text))


@view("GET", "/now/ping")
def ping(visit: Visit) -> Answer:
    return Answer()


@view("POST", "/do")
def do(visit: Visit) -> Answer:
    """What every button sends."""
    go = visit.get("go")
    if visit.get("command") == "replan":  # here a plan is shown on a page of its own
        return Answer(go="/now/replan")
    return web_commands.run(visit, visit.get("command"), go if re.fullmatch(r"/|(/[a-z]+)+", go) else "")


@view("POST", "/now/preview")
def preview(visit: Visit) -> Answer:
    """What `capture` would make of the words so far."""
    text = visit.get("text")
    return Answer(
        " ".join(row["says"] for row in capturing.preview(visit.home, text, visit.at)) if text else ""
    )


@view("POST", "/now/capture")
def capture(visit: Visit) -> Answer:
    return web_commands.call(visit, "capture", text=visit.get("text"))
