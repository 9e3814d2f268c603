"""Reminders whose time hangs on something else: a calendar event (`30m before e12`) or a cue (`cue:home`)."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import When, parse, parse_duration
from state.calendars import events
from state.home import Home
from state.reminders import cues, rules, ties
from state.sources import store

_OFFSET = r"(?:(?P<length>.+?) )??(?:(?P<side>before|after|at) )?"
_EVENT = rf"{_OFFSET}(?:event )?(?P<event>e[0-9]+)"
_RULE = rf"{_OFFSET}(?:every|each|all|(?P<once>(?:the |my )?next)) (?:calendar )?events?(?P<which> .+)?"
_NEXT_TIME = r"(?:(?:the )?next time i|when i next)(?: see| meet|(?:['’]| a)m with) "
_WITH_PLACE = r" (?:and )?(?:with|that has|that have) an? (?:place|location|address)"
_CUE = r"cue ?: ?(?P<name>.*?)(?:,? (?:or|by|else) (?:by )?(?P<fallback>.+))?"


@dataclass(frozen=True)
class Anchor:
    when: When  # as things stand; for a cue, the fallback
    describe: str
    attach: Callable[[Home, int], None]  # call with the reminder's number, in the transaction that stores it
    ends_at: float | None = None  # it is of no use after this


def read(home: Home, phrase: str) -> Anchor | None:
    """None for an ordinary time phrase."""
    words = " ".join(phrase[:300].lower().split())
    if found := re.fullmatch(_CUE, words):
        return _at_cue(home, cues.clean(found["name"]), found["fallback"])
    if found := re.fullmatch(_EVENT, words):
        return _at_event(home, events.get(home, found["event"]), found["length"], found["side"])
    if re.fullmatch(_RULE, words):
        raise BadInput("A reminder cannot be changed into a rule for every event. Set a new one.")
    return None


def add_rule(home: Home, phrase: str, text: str, important: bool = False) -> str | None:
    """Stores a rule such as `25m before every event with a place`, and says so. None for any other phrase."""
    words = re.sub(rf"\b{_NEXT_TIME}", "next event named ", " ".join(phrase[:300].lower().split()))
    if not (found := re.fullmatch(_RULE, words)):
        return None
    which, with_place = re.subn(_WITH_PLACE, "", found["which"] or "")
    if not (named := re.fullmatch(r"(?: (?:named|called|titled) (.+))?", which)):
        raise BadInput("A rule can say: every event with a place, or every event named WORDS.")
    offset = _offset(found["length"], found["side"], "every event")
    if not (store.listing(home, "calendar") or events.has_own(home)):
        raise BadInput("There is no calendar yet. Add one under Set-up in the web app.")
    words = (named[1] or "").strip("\"'“”‘’")
    return rules.receipt(
        home, rules.add(home, text, offset, bool(with_place), words, important, bool(found["once"]))
    )


def _offset(length: str | None, side: str | None, what: str) -> ties.Offset:
    if length and side not in ("before", "after"):
        raise BadInput(f"Say before or after, such as: 30m before {what}.")
    if side == "before" and not length:
        raise BadInput(f"Say how long before, such as: 30m before {what}.")
    return ties.Offset(parse_duration(length) if length else 0, "after" if side == "after" else "before")


def _at_cue(home: Home, name: str, fallback: str | None) -> Anchor:
    now = clock.now()
    when = parse(fallback, now, home.zone()) if fallback else When.at(now + home.settings.cue_hours * 3600)
    if when.repeats:
        raise BadInput(f"A cue takes one fallback time, such as: cue:{name} or 8pm.")
    return Anchor(when, cues.describe(name), lambda home, reminder: cues.attach(home, reminder, name))


def _at_event(home: Home, event: events.Event, length: str | None, side: str | None) -> Anchor:
    offset = _offset(length, side, event.name)
    at, zone = offset.time(event), home.zone()
    if event.cancelled:
        raise BadInput(f"{one_line(event.title)} ({event.name}) is no longer in the calendar.")
    if at <= clock.now():
        raise BadInput(f"That time has passed: {one_line(event.title)} is {event.starts(zone)}.")
    return Anchor(
        When.at(at),
        offset.describe(event, zone),
        lambda home, reminder: ties.attach(home, reminder, event, offset),
        offset.ends_at(event),
    )


def describe(home: Home, reminder: int) -> str:
    """What a reminder hangs on, as it stands now, or ''."""
    return ties.describe(home, reminder) or cues.waits_for(home, reminder)
