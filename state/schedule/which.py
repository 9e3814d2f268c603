"""A bare "done", "snooze" or "drop" names no reminder. Code acts only when there is just one that it can mean."""

import re
from dataclasses import dataclass

from core import clock
from state.home import Home
from state.schedule import occurrences, reminders
from state.schedule.occurrences import Occurrence

RECENT_SECONDS = 86_400
_ID = r"[rt]\d+"
_DONE = r"done|did it|all done|finished|taken|took (?:it|them)|[✅☑✔]"
_ANSWER = re.compile(
    rf"(?:(?P<before>{_ID}):? )?(?:(?P<done>{_DONE})|(?P<drop>drop(?: it)?)|(?P<snooze>snooze(?: it)?)"
    rf"|(?P<skip>skip(?: it)?|not today))(?: (?P<after>{_ID}))?"
    r"(?(snooze)(?: (?:for |(?P<until>until |till |to ))?(?P<when>.+))?)"
)


@dataclass(frozen=True)
class Answer:
    action: str
    id: str  # empty if it names none
    when: str


def plain(text: str) -> str:
    return " ".join(text[:200].replace("\ufe0f", "").split()).strip("`").rstrip(".! ").removeprefix("/")


def read(text: str) -> Answer | None:
    match = _ANSWER.fullmatch(plain(text).lower()) if len(text) <= 200 else None
    if not match:
        return None
    action = next(name for name in ("done", "drop", "snooze", "skip") if match[name])
    rest = match["when"] or ""
    when = f"at {rest}" if match["until"] and rest.isdigit() else rest  # a lone number would mean minutes
    return Answer(action, match["before"] or match["after"] or "", when)


def candidates(home: Home, at: float) -> list[Occurrence]:
    """Those that had lately rung by then, and await an answer."""
    return [o for o in occurrences.rung_since(home, at - RECENT_SECONDS) if (o.sent_at or 0) <= at + 2]


def ask(home: Home, text: str) -> tuple[str, list[str]] | None:
    """The question and its cards, for when there is no model to work out which one was meant."""
    answer = read(text)
    found = candidates(home, clock.now()) if answer and not answer.id else []
    if not answer or not found:
        return None
    named = [reminders.get(home, occurrence.reminder) for occurrence in found]
    question = f"Which one? Use its button, or write such as `{answer.action} {named[0].name}`."
    return "\n".join([question, *(f"- {reminder.label}" for reminder in named)]), [o.name for o in found]
