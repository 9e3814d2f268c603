"""What the ledger calls for on the push server. Every function blocks on the ledger."""

import math
from collections import Counter
from dataclasses import dataclass, replace

from bot.push import limits, presses, scope, store, wording
from bot.push.ntfy import Notification
from core import clock
from core.messages import Button
from state.home import Home
from state.memory import forget
from state.memory.sentences import GONE
from state.messaging import attention, items
from state.reminders import actions, earlier, occurrences, reminders, ring_cards, rings, trip_times


@dataclass(frozen=True)
class Copy:
    """The standby copy of one ring."""

    ring: rings.Ring
    notification: Notification
    buttons: list[Button]
    rank: int = 0  # how many rings of its reminder come before it

    @property
    def sequence(self) -> str:
        return self.notification.sequence


def _copy_of(home: Home, ring: rings.Ring, rank: int = 0) -> Copy:
    reminder = reminders.get(home, ring.reminder)
    offered = buttons(home, reminder, ring.due, ring.id, ring.at)
    return Copy(ring, wording.standby(home, reminder, ring), offered, rank)


def buttons(home: Home, reminder: reminders.Reminder, due: float, occurrence: str, at: float) -> list[Button]:
    """For a ring at that time, with no snooze that would end after it has expired.

    There is room for three, so "Not today" gives way when Done could count one dose twice.
    """
    left = _expiry(home, reminder, due) - at
    done = [Button("Done", f"done {occurrence}")]
    snooze = [Button(presses.SNOOZE, f"snooze {occurrence}")] if left > actions.SNOOZE_SECONDS else []
    if earlier.maybe_done_at(home, reminder, due):
        return [*done, Button("That was it", f"same {occurrence}"), *snooze]
    if reminder.repeats:
        return [*done, *snooze, Button("Not today", f"skip {occurrence}")]
    # What does not repeat has no next time, so "Not today" makes one.
    tomorrow = [Button("Not today", f"snooze {occurrence} in 1 day")] if left > clock.DAY else []
    return [*done, *snooze, *tomorrow]


def _expiry(home: Home, reminder: reminders.Reminder, due: float) -> float:
    """Infinity if it has none."""
    known = occurrences.due_at(home, reminder.id, due)
    ends_at = known.ends_at if known else reminder.lifetime and due + reminder.lifetime
    return (ends_at and ring_cards.expiry(home, reminder, ends_at)) or math.inf


def wanted(home: Home) -> list[Copy]:
    """Soonest first. What Strix would hold back, the server must not ring."""
    which = scope.parked(home)
    if which == "off":
        return []
    # Each sort is looked up by itself, so that many ordinary rings cannot crowd out an important one.
    coming = _coming(home, important=True)
    if which == "all":
        ordinary = [ring for ring in _coming(home, important=False) if not ring.important]
        coming = sorted(coming + ordinary, key=lambda ring: ring.at)
    state, seen, copies = attention.current(home), Counter[int](), []
    for ring in coming:
        then = replace(state, now=ring.at, zone=trip_times.zone_at(home, ring.at), focus=None)
        held = then.hold("reminder", ring.important)
        if not held and (ring.important or not state.focus or state.focus.until <= ring.at):
            copies.append(_copy_of(home, ring, seen[ring.reminder]))
            seen[ring.reminder] += 1
    return copies


def _coming(home: Home, important: bool) -> list[rings.Ring]:
    until = clock.now() + limits.FURTHEST_SECONDS
    return rings.coming(home, until, important=important, limit=limits.MOST_RINGS, each=limits.RINGS_EACH + 1)


def outdated(home: Home, copies: list[Copy]) -> list[str]:
    """The sequence ids to take back: copies that are not called for, then what was answered, replaced or forgotten."""
    called_for = {(copy.sequence, copy.ring.at) for copy in copies}
    shown = [row for row in store.uncleared(home) if row.reminder]
    # One that may have just landed has the copy's sequence id, and would be taken off the phone with it.
    landing = {row.sequence for row in shown if not row.landed}
    parked = [
        row.sequence
        for row in store.parked(home)
        if row.reminder
        and (row.sequence, row.at) not in called_for
        and not ((row.status == "rung" or row.sequence in landing) and _awaits_answer(home, row))
    ]
    answered = [row.sequence for row in shown if not _awaits_answer(home, row)]
    return list(dict.fromkeys([*parked, *answered, *_replaced(home), *_forgotten(home)]))


def _replaced(home: Home) -> list[str]:
    """What is on the phone from before the last notification of its thread, as a ring is after its nudge."""
    rung = [(row.rings_at, row.sequence) for row in store.parked(home) if row.status == "rung"]
    landed = [(row.at, row.sequence) for row in store.uncleared(home) if row.landed]
    names = [name for _, name in sorted(rung + landed, key=lambda shown: shown[0])]
    last = {wording.thread_of(name): name for name in names}
    return [name for name in names if name != last[wording.thread_of(name)]]


def _forgotten(home: Home) -> list[str]:
    """What is on the phone with words that have been forgotten since."""
    since = forget.last_time(home)
    rung = [row for row in store.parked(home) if row.status == "rung" and row.rings_at < since]
    texts = [(row.sequence, reminders.get(home, row.reminder).text) for row in rung if row.reminder]
    for row in (row for row in store.uncleared(home) if row.at < since):
        held = (item for item in items.of_post(home, row.post) if row.reminder in (None, item.reminder))
        texts += [(row.sequence, item.text) for item in held]
    return [sequence for sequence, text in texts if GONE in text]


def unanswered(home: Home, row: store.Parked) -> Copy | None:
    """The copy that this row stands for, if that still awaits an answer."""
    if not (row.reminder and _awaits_answer(home, row)):
        return None
    reminder = reminders.get(home, row.reminder)
    ring = rings.Ring(reminder.id, row.due, row.at, reminder.text, reminder.important, reminder.repeats)
    return _copy_of(home, ring)


def _awaits_answer(home: Home, row: store.Parked | store.Shown) -> bool:
    occurrence = occurrences.due_at(home, row.reminder or 0, row.due)
    return occurrence is not None and occurrence.status == "open"
