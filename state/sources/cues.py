"""A cue is the news that something happened, such as `home`. It rings the reminders that wait for it."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass

from core import clock
from core.errors import BadInput
from core.text import nearest, one_line, storable
from core.when import When
from state.home import Home
from state.ledger import acts, undo
from state.ledger.records import Record
from state.schedule import editing, reminders

LONGEST_NAME = 40


@dataclass(frozen=True)
class _Tie(Record):
    reminder: int
    cue: str


def clean(name: str) -> str:
    """ "Left work", "left_work" and "left-work" are one cue."""
    words = unicodedata.normalize("NFKC", storable(name[:200])).casefold().strip().removeprefix("cue:")
    cleaned = re.sub(r"[\s_-]+", "-", words.strip(" \"'“”‘’"))
    lettered = all(unicodedata.category(letter)[0] in "LMN" for letter in cleaned.replace("-", ""))
    if not (lettered and cleaned.strip("-") and len(cleaned) <= LONGEST_NAME):
        raise BadInput(
            f"{one_line(name)!r} cannot name a cue. "
            f"Use up to {LONGEST_NAME} letters, digits and dashes, such as home or left-work."
        )
    return cleaned


def give(home: Home, name: str, id: str | None = None) -> str:
    """Rings what waits for the cue, and says what that was. With an `id`, a repeat of the request does nothing."""
    name = clean(name)
    with home.ledger.transaction():
        return acts.once(home, f"cue/{name}/{id}", lambda: _ring(home, name)) if id else _ring(home, name)


def _ring(home: Home, name: str) -> str:
    """Also one that has rung at its fallback time and has no answer: only now can they act on it."""
    awaited, now = waiting(home), clock.now()
    for number in awaited.get(name, ()):
        editing.move(home, number, When.at(now))
        reminders.note(home, number, f"The cue {name} came.")
    for tie in home.ledger.records(_Tie, "SELECT * FROM cue_ties WHERE cue = ?", name):
        detach(home, tie.reminder)
    if name in awaited:
        return f"Cue {name}: ringing {', '.join(f'r{number}' for number in awaited[name])}."
    close = nearest(name, awaited)
    return f"Nothing waits for the cue {name}." + (f" Did you mean {close}?" if close else "")


def waiting(home: Home) -> dict[str, list[int]]:
    """The open reminders that wait for each cue."""
    found: dict[str, list[int]] = {}
    for tie in home.ledger.records(_Tie, "SELECT * FROM cue_ties ORDER BY reminder"):
        if reminders.get(home, tie.reminder).status == "open":
            found.setdefault(tie.cue, []).append(tie.reminder)
    return found


def is_awaited(home: Home, name: str) -> bool:
    with suppress(BadInput):
        return clean(name) in waiting(home)
    return False


def attach(home: Home, reminder: int, name: str) -> None:
    undo.keep(home, "cue_tie", reminder, {"cue": _cue_of(home, reminder)})
    home.ledger.execute("REPLACE INTO cue_ties (reminder, cue) VALUES (?, ?)", reminder, name)


def detach(home: Home, reminder: int) -> None:
    if name := _cue_of(home, reminder):
        undo.keep(home, "cue_tie", reminder, {"cue": name})
        home.ledger.execute("DELETE FROM cue_ties WHERE reminder = ?", reminder)


@undo.restorer("cue_tie", prefix="-")  # it has no id of its own
def _restore(home: Home, reminder: int, old: undo.Fields | None) -> None:
    if old and old["cue"]:
        attach(home, reminder, old["cue"])
    else:
        detach(home, reminder)


def _cue_of(home: Home, reminder: int) -> str | None:
    return home.ledger.value("SELECT cue FROM cue_ties WHERE reminder = ?", reminder)


def describe(name: str) -> str:
    return f"or sooner, at the cue {name}"


def waits_for(home: Home, reminder: int) -> str:
    name = _cue_of(home, reminder)
    return describe(name) if name else ""
