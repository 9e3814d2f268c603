"""The day's one message: what has consequences and no answer, each morning until it gets one."""

import re
from datetime import datetime, timedelta

from core import clock
from core.text import one_line
from state.changes import history
from state.day import fresh_start, today
from state.home import Home
from state.kinds import Entry
from state.messaging import attention, channels, items, outbox, presence
from state.messaging.items import Item
from state.tasks.deadlines import morning_near

IN_FULL = 5  # the others are only named
WITH_BUTTONS = 3
_LOOKED = "matters_looked"


def find(home: Home) -> list[Entry]:
    """What is important and waits for them, and the deadlines that are near or have passed while they were away."""
    entries = today.entries(home, since=presence.left_at(home))
    found = [e for e in entries if e.deadline or (e.important and (e.waiting or not e.at))]
    return sorted(found, key=lambda entry: (not entry.important, not entry.waiting))


def line(home: Home, entry: Entry) -> str:
    """Of what has rung, only its time is said, since that tells one dose from the next."""
    if entry.waiting and entry.at and not entry.deadline:
        return f"- {_label(entry)}: due {clock.friendly(entry.at, clock.now(), home.zone())}"
    facts = entry.facts()
    return f"- {_label(entry)}" + (f": {facts}" if facts else "")


def next_time(home: Home) -> float:
    """Once on each of their days. A morning on which Strix was off is made up for, until quiet hours."""
    looked, now = home.ledger.get(_LOOKED), clock.now()
    if looked is None:
        return now - 1
    this_morning = morning_near(home, now, 0)
    if this_morning <= looked <= now:
        return morning_near(home, now, 1)
    if this_morning > now:
        return this_morning
    state = attention.current(home)
    return state.quiet_hours_end() or (state.focus.until if state.focus else this_morning)


def send_due(home: Home) -> None:
    """Call inside `posts.together` and after all else that is due, so that it repeats nothing."""
    looked, now = home.ledger.get(_LOOKED), clock.now()
    if next_time(home) > now:
        return
    home.ledger.put(_LOOKED, now)
    if presence.last_seen(home) is None:
        presence.start_counting(home)
    if looked is None:
        return
    outbox.withdraw_unposted(home, f"matters/{looked}")
    if is_lapsed := presence.is_lapsed(home):
        items.let_through(home)
    else:
        fresh_start.withdraw_old_offer(home)
    if found := _to_mention(home, is_lapsed):
        shown = [entry.draw() for entry in found[:WITH_BUTTONS]]
        shown.append(fresh_start.offer(home) if is_lapsed else "")
        manner = {"important": any(entry.important for entry in found), "wanted": True, "pushed": True}
        text, cards = _words(home, found), list(filter(None, shown))
        outbox.send(home, f"matters/{now}", channels.main(home), "notice", text, None, cards, **manner)
        history.note(home, "day", f"Brought up {', '.join(entry.id for entry in found[:IN_FULL])}.")


def _to_mention(home: Home, is_lapsed: bool) -> list[Entry]:
    """In a lapse, all that matters. On other days, only what would otherwise go unmentioned for over a day."""
    state, entries, said = attention.current(home), today.entries(home), items.lately_posted(home)
    leaving = [i for i in items.pending(home) if not state.hold(i.kind, i.important, i.insistent, i.wanted)]
    if is_lapsed:
        found = find(home)
    else:
        found = [e for e in entries if e.important and e.waiting and _would_go_silent(home, e, said)]
    found += [entry for entry in entries if _is_coming_back(home, entry, said)]
    unique = {entry.id: entry for entry in found}.values()
    return [entry for entry in unique if not any(_names(item, entry) for item in leaving)]


def _would_go_silent(home: Home, entry: Entry, said: list[Item]) -> bool:
    day_after = _last_named(home, entry, said) + timedelta(days=1)
    return day_after.timestamp() < min(filter(None, (entry.again, morning_near(home, clock.now(), 1))))


def _is_coming_back(home: Home, entry: Entry, said: list[Item]) -> bool:
    if not entry.rest_days:
        return False
    rested = clock.day_of(clock.now(), home.zone()) - _last_named(home, entry, said).date()
    return rested.days >= entry.rest_days


def _last_named(home: Home, entry: Entry, said: list[Item]) -> datetime:
    at = max((item.claimed_at or 0 for item in said if _names(item, entry)), default=0)
    return clock.local(at, home.zone())


def _names(item: Item, entry: Entry) -> bool:
    """Code writes a thing's id in brackets after its words."""
    return f"r{item.reminder}" == entry.id or bool(re.search(rf"\({entry.id}[,)]", item.text))


def _words(home: Home, found: list[Entry]) -> str:
    others = ", ".join(_label(entry) for entry in found[IN_FULL:])
    lines = [
        "📌 When you have a moment:",
        *(line(home, e) for e in found[:IN_FULL]),
        others and f"Also: {others}",
    ]
    return "\n".join(filter(None, lines))


def _label(entry: Entry) -> str:
    return f"{one_line(entry.text, 80)} ({entry.id})"
