"""A cue is the news that something happened, such as `home`. It rings the reminders that wait for it."""

import re
import unicodedata
from contextlib import suppress

from core import clock
from core.errors import BadInput
from core.text import did_you_mean, nearest, one_line, storable
from core.when import When
from state.changes import acts, undo
from state.home import Home
from state.kinds import Fields
from state.reminders import editing, reminders
from state.reminders.reminders import Reminder

LONGEST_NAME = 40
REMEMBERED = 50  # cues whose last time is kept, for undo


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
    awaited = waiting(home)
    latest = [(cue, at) for cue, at in home.ledger.get("cues_given", {}).items() if cue != name][-REMEMBERED:]
    home.ledger.put("cues_given", dict([*latest, (name, clock.now())]))
    for number in awaited.get(name, ()):
        _release(home, number, name)
    if name in awaited:
        return f"Cue {name}: ringing {', '.join(f'r{number}' for number in awaited[name])}."
    close = nearest(name, awaited)
    return f"Nothing waits for the cue {name}." + did_you_mean(close)


def _release(home: Home, reminder: int, name: str) -> None:
    editing.move(home, reminder, When.at(clock.now()))
    reminders.note(home, reminder, f"The cue {name} came.")
    detach(home, reminder)


def catch_up(home: Home, reminder: Reminder, since: float) -> str:
    """For a reminder that an undo has brought back, whose cue may have come meanwhile."""
    name = _cue_of(home, reminder.id)
    if not name or home.ledger.get("cues_given", {}).get(name, 0) <= since:
        return ""
    _release(home, reminder.id, name)
    return f"The cue {name} has come since, so {reminder.label} rings now."


def waiting(home: Home) -> dict[str, list[int]]:
    """The open reminders that wait for each cue."""
    found: dict[str, list[int]] = {}
    sql = (
        "SELECT cue, id FROM cue_ties CROSS JOIN reminders ON id = reminder WHERE status = 'open' ORDER BY id"
    )
    for cue, reminder in home.ledger.all(sql):
        found.setdefault(cue, []).append(reminder)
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


def restore(home: Home, reminder: int, old: Fields | None) -> None:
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
