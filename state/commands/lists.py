"""Today and the open reminders, a page at a time. Nothing is left out without saying so."""

from core import clock
from core.clock import friendly
from core.errors import BadInput
from core.messages import Button
from core.text import clip, one_line
from state.commands.base import Reply, Request, command
from state.day import today as day
from state.files.atomic import read_text
from state.home import STARTER, Home
from state.memory import prompt_budget
from state.messaging import cards
from state.schedule import open_reminders
from state.schedule.open_reminders import Open

PAGE = 20
_HINTS = {"page": "Which page (the first)"}


@command(
    "today", about="Show what is on today", hints=_HINTS, words=r"today(?: (?P<page>[0-9]{1,4}))?", reads=True
)
def today(request: Request, page: int = 1) -> Reply:
    home, skipped = request.home, skipped_before(page)
    lines = [entry_line(home, entry) for entry in day.entries(home, skipped + PAGE)[skipped : skipped + PAGE]]
    notes = prompt_budget.read(home, "state/today.md").strip()
    if page == 1 and notes and notes != read_text(STARTER / "workspace/state/today.md").strip():
        lines.append(f"\n{clip(notes, 600)}")
    return paged(home, "today", page, lines, day.count(home), "Nothing is set for today.")


@command(
    "reminders",
    about="List open reminders",
    hints=_HINTS,
    words=r"reminders(?: (?P<page>[0-9]{1,4}))?",
    reads=True,
)
def reminders(request: Request, page: int = 1) -> Reply:
    home = request.home
    lines = [
        reminder_line(home, item)
        for item in open_reminders.find(home, limit=PAGE, offset=skipped_before(page))
    ]
    return paged(home, "reminders", page, lines, open_reminders.count(home), "No reminders are open.")


def skipped_before(page: int) -> int:
    if not 1 <= page < 10**6:
        raise BadInput("Pages count from 1.")
    return (page - 1) * PAGE


def paged(home: Home, name: str, page: int, lines: list[str], total: int, empty: str) -> Reply:
    if total <= page * PAGE:
        return Reply("\n".join(lines).strip() or (empty if page == 1 else "That is all."))
    subject, more = f"{name}-{page + 1}", f"{name} {page + 1}"
    cards.show(home, subject, "The next page", [Button("More", more)])
    return Reply("\n".join([*lines, f"…and {total - page * PAGE} more: `/{more}`"]), cards=(subject,))


def entry_line(home: Home, entry: day.Entry) -> str:
    if entry.reminder:
        return reminder_line(home, entry.reminder)
    at = entry.at and friendly(entry.at, clock.now(), home.zone())
    fact = "all day" if entry.status == "all day" else at and f"{'due ' * (entry.kind == 'task')}{at}"
    return f"{entry.id} {one_line(entry.text, 60)}" + (f" ({fact})" if fact else "")


def reminder_line(home: Home, item: Open) -> str:
    def at(instant: float) -> str:
        return friendly(instant, clock.now(), home.zone())

    facts = [
        at(item.at),
        item.leads_to and f"for {at(item.leads_to)}",
        item.is_waiting
        and item.next_at
        and item.next_at < day.bounds(home)[1]
        and f"again {at(item.next_at)}",
        item.phrase,
        item.important and "important",
    ]
    facts.append(
        "waits for an answer" if item.status == "sent" else item.status != "scheduled" and item.status
    )
    return f"{item.name} {one_line(item.text, 60)} ({', '.join(fact for fact in facts if fact)})"
