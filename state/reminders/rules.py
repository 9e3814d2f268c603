"""Rules such as "25m before every event with a place". Each makes a tied reminder for the events that match."""

import re
from dataclasses import asdict, dataclass, replace
from functools import partial

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import When
from core.words import holds_words
from state.calendars import events
from state.calendars.events import Event
from state.changes import acts, undo
from state.home import Home
from state.kinds import Fields, ids
from state.ledger.records import Numbered
from state.reminders import closing, occurrences, reminders, ties
from state.reminders.ties import Offset, Side, Tie

AHEAD = 36 * 3600  # reminders are made this long before they are due, so that the lists stay short
NEXT_AHEAD = 60 * 86_400  # how far a rule for the next event looks
MOST_AHEAD = 50
MOST = 20
LONGEST_TEXT = 500
_ONLINE = re.compile(
    r"(?i)(https?://\S+|microsoft teams|teams|zoom|google meet|skype|webex|online)( meeting)?"
)


@dataclass(frozen=True)
class Rule(Numbered):
    letter = "c"
    text: str
    seconds: float
    side: Side
    with_place: bool
    words: str
    important: bool
    once: bool = False  # it is for the next such event only
    reminder: int | None = None  # the one that such a rule has made

    @property
    def label(self) -> str:
        return f"{one_line(self.text)} ({self.name})"

    @property
    def offset(self) -> Offset:
        return Offset(self.seconds, self.side)

    @property
    def phrase(self) -> str:
        named = f" named {self.words}" if self.words else ""
        place = " with a place" if self.with_place else ""
        return f"{self.offset} {'the next' if self.once else 'every'} event{named}{place}"

    def matches(self, event: Event) -> bool:
        """An all-day event only if it is asked for by name. A link to a call is not a place."""
        if self.with_place and (not event.place or _ONLINE.fullmatch(event.place)):
            return False
        return holds_words(event.title, self.words) if self.words else not event.all_day


def add(
    home: Home,
    text: str,
    offset: Offset,
    with_place: bool,
    words: str,
    important: bool = False,
    once: bool = False,
) -> Rule:
    text = home.settings.clean(text).strip()
    if not 0 < len(text) <= LONGEST_TEXT:
        raise BadInput(f"Say what the reminder is for, in up to {LONGEST_TEXT} characters.")
    fields = {
        "text": text,
        **asdict(offset),
        "with_place": with_place,
        "words": words,
        "important": important,
        "once": once,
    }
    with home.ledger.transaction():
        known = listing(home)
        if same := next((rule for rule in known if rule == replace(rule, **fields)), None):
            return same
        if len(known) >= MOST:
            raise BadInput(f"There are {MOST} rules for events, which is the limit. Drop one first.")
        rule = get(home, f"c{home.ledger.insert('event_rules', **fields)}")
        undo.keep(home, "rule", rule.id, None)
        apply(home)
    return rule


def restore(home: Home, number: int, old: Fields | None) -> None:
    if old is None:
        remove(home, get(home, number))
    else:
        home.ledger.execute("DELETE FROM event_rules WHERE id = ?", number)
        home.ledger.insert("event_rules", **old)


def get(home: Home, name: str | int) -> Rule:
    found = home.ledger.record(Rule, "SELECT * FROM event_rules WHERE id = ?", ids.number(name, "c"))
    return ids.existing(found, "rule", name, listed_by="calendar")


def listing(home: Home) -> list[Rule]:
    return home.ledger.records(Rule, "SELECT * FROM event_rules ORDER BY id")


def remove(home: Home, rule: Rule) -> None:
    undo.keep(home, "rule", rule.id, asdict(rule))
    for tie in ties.of_rule(home, rule.id):
        ties.detach(home, tie.reminder)
        if reminders.get(home, tie.reminder).status == "open":
            closing.drop(home, tie.reminder, f"Ended with its rule, {rule.name}.")
    home.ledger.execute("DELETE FROM event_rules WHERE id = ?", rule.id)


def apply(home: Home) -> None:
    """Makes the reminders that are due soon and missing. Call it in a transaction."""
    for rule in listing(home):
        if rule.once:
            _aim_at_next(home, rule)
            continue
        served = {_identity(events.get(home, tie.event)) for tie in ties.of_rule(home, rule.id)}
        for event in _coming(home, rule):
            if _identity(event) not in served:
                # Once, even if they then untie the reminder by giving it a time of their own.
                acts.once(home, f"rule/{rule.id}/{event.id}", partial(_remind, home, rule, event))


def _aim_at_next(home: Home, rule: Rule) -> None:
    """Until its reminder has rung, that goes to whichever matching event comes first."""
    tie = ties.of(home, rule.reminder or 0)
    if rule.reminder:
        is_closed = reminders.get(home, rule.reminder).status != "open"
        if not tie or (is_closed and not tie.ended) or occurrences.last_rung(home, rule.reminder):
            return _spend(home, rule)
    first = next(iter(_coming(home, rule)), None)
    if not first or (tie and not tie.ended and events.get(home, tie.event).start <= first.start):
        return None
    undo.keep(home, "rule", rule.id, asdict(rule))
    if tie:
        ties.detach(home, tie.reminder)
        closing.drop(home, tie.reminder, "Ended: another event is now the next.")
    return home.ledger.update("event_rules", rule.id, reminder=ids.number(_remind(home, rule, first), "r"))


def note_rung(home: Home, reminder: int) -> None:
    if rule := home.ledger.record(Rule, "SELECT * FROM event_rules WHERE reminder = ?", reminder):
        _spend(home, rule)


def _spend(home: Home, rule: Rule) -> None:
    """Its reminder stays as it is."""
    home.ledger.execute("UPDATE event_ties SET rule = NULL WHERE rule = ?", rule.id)
    home.ledger.execute("DELETE FROM event_rules WHERE id = ?", rule.id)


def _coming(home: Home, rule: Rule) -> list[Event]:
    """With those whose reminder is past due while they have yet to start: a late one beats none."""
    now, offset = clock.now(), rule.offset
    ahead = NEXT_AHEAD if rule.once else AHEAD
    near = [
        e
        for e in events.between(home, now - rule.seconds, now + ahead + rule.seconds)
        if offset.time(e) < now + ahead
    ]
    # No poll brings Strix's own events near, so they get their reminders at once.
    far = [e for e in events.own_after(home, now) if offset.time(e) >= now + ahead]
    useful = (e for e in near + far if max(e.start, offset.time(e)) > now)
    return list(filter(rule.matches, useful))[:MOST_AHEAD]


def _identity(event: Event) -> tuple[str, str]:
    return event.uid, event.instance  # the same in each calendar that shares the event


def _remind(home: Home, rule: Rule, event: Event) -> str:
    when = When.at(max(rule.offset.time(event), clock.now()))
    text, ends_at = f"{rule.text} ({one_line(event.title, 60)})", rule.offset.ends_at(event)
    number = reminders.add(home, text, when, important=rule.important, ends_at=ends_at)
    ties.attach(home, number, event, rule.offset, rule.id)
    return f"r{number}"


def still_applies(home: Home, tie: Tie, event: Event) -> bool:
    return tie.rule is None or get(home, tie.rule).matches(event)


def receipt(home: Home, rule: Rule) -> str:
    now = clock.now()
    soon = (e for e in events.between(home, now, now + 60 * 86_400) if e.start > now and rule.matches(e))
    first = next(soon, None)
    matched = f"The first is {one_line(first.title, 60)}, {first.starts(home.zone())}." if first else ""
    return (
        f"Rule {rule.name} set, {rule.phrase}: {one_line(rule.text, 200)}. {matched or 'None matches yet.'}"
    )
