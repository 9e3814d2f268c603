"""Turns what a mail states into a proposal: a new thing, or a change to one that was proposed before."""

import json
import secrets
from dataclasses import asdict, dataclass, replace
from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from core import clock
from core.text import one_line
from state.calendars import events
from state.calendars.event_times import Times
from state.calendars.events import Event
from state.files.atomic import version_of
from state.home import Home
from state.proposals import proposal_cards, proposals, things
from state.proposals.proposals import Proposal, What
from state.proposals.things import Facts

LONGEST_TEXT, LONGEST_QUOTE = 200, 400
MOST_OF_A_MAIL = 20
TOO_MANY = f"Only its first {MOST_OF_A_MAIL} dates were proposed."
LEAVE_SECONDS, CALL_SECONDS = 30 * 60, 10 * 60
BY_TIME = "The mail is matched to this appointment by its time alone."
MOVED_SINCE = "You have changed its time, so the mail may be about the old one."
OTHER_SENDER = "It comes from another sender than the first mail."


@dataclass(frozen=True)
class Sender:
    shown: str
    address: str
    written: float


@dataclass(frozen=True)
class Statement:
    """One thing that a mail states."""

    kind: What
    facts: Facts
    quote: str
    uid: str = ""  # of an invitation or a booking
    sequence: int = 0
    is_numbered: bool = False  # its sender raises `sequence` for each change, as an invitation's must
    cancelled: bool = False
    moved: bool = False  # the mail says that this takes the place of an earlier time
    was: float | None = None  # that time, if it names it
    lead: float = 0  # if the usual one would be too short, as for a flight
    note: str = ""

    @property
    def old_time(self) -> float | None:
        return self.facts.at if self.was is None and self.cancelled else self.was


def offer(home: Home, sender: Sender, statement: Statement) -> Proposal | None:
    """None if there is nothing new for the person to answer. Run it in a transaction."""
    statement = _cleaned(home, statement)
    series = _series(home, sender, statement)
    earlier = proposals.of_series(home, series)
    theirs = [proposal for proposal in earlier if proposal.address == sender.address]
    is_older = theirs and (statement.sequence, sender.written) < (theirs[0].sequence, theirs[0].written)
    if is_older or (earlier and _repeats(earlier[0], statement)):
        return None
    for proposal in theirs:
        if proposal.status in ("open", "refused"):
            proposal_cards.show(home, proposals.update(home, proposal.id, status="outdated"))
    columns = _columns(home, sender, statement, earlier)
    if columns is None and not (statement.uid or earlier):
        return None
    # What needs no answer is kept too, so that an older version which arrives later is known to be older.
    proposal = proposals.insert(
        home,
        **_as_stated(sender, statement) | (columns or {"status": "outdated", "quote": ""}),
        series=series,
    )
    if columns is None:
        return None
    proposal_cards.show(home, proposal)
    return proposal


def timed(kind: What, text: str, times: Times, zone: ZoneInfo, place: str = "") -> Facts:
    """A deadline with no time of day is that day's end, and such a reminder rings in the morning."""
    if kind == "event":
        return Facts(text, times.start, times.end, times.all_day, place)
    if not times.all_day:
        return Facts(text, times.start, times.start)
    hour = time(23, 59, 59) if kind == "task" else clock.MORNING
    at = datetime.combine(clock.day_of(times.start, zone), hour, zone).timestamp()
    return Facts(text, at, at, kind == "task")


def plain(home: Home, text: str, limit: int) -> str:
    """A stranger's words on one line, with nothing hidden, and with no Markdown that could disguise a link."""
    words = home.settings.clean_line(text[: limit * 8])
    shown = "".join(letter for letter in words if letter.isprintable())
    return one_line(shown.replace("`", "'").replace("](", "] ("), limit)


def _cleaned(home: Home, statement: Statement) -> Statement:
    facts = statement.facts
    text, place = (plain(home, words, LONGEST_TEXT) for words in (facts.text, facts.place))
    facts = replace(facts, text=text or "(no title)", place=place)
    return replace(statement, facts=facts, quote=plain(home, statement.quote, LONGEST_QUOTE))


def _series(home: Home, sender: Sender, statement: Statement) -> str:
    """Names the thing that it is about. A mail with no id joins an earlier one only where that is certain."""
    own = _series_of_uid(home, statement) if statement.uid else secrets.token_hex(8)
    if statement.uid and (statement.was is None or proposals.of_series(home, own)):
        return own
    known = proposals.current(home, statement.kind)
    if same := next((p for p in known if not statement.uid and _says_the_same(p, statement)), None):
        return same.series
    if not (statement.moved or statement.cancelled):
        return own
    latest = {p.series: p for p in reversed(known) if p.address == sender.address}.values()
    if (named := statement.old_time) is None:
        fitting = [p for p in latest if p.text.casefold() == statement.facts.text.casefold()]
    else:
        fitting = [p for p in latest if _stated(p).at == named]
        fitting = fitting or [p for p in latest if _is_day_of(home, named, _stated(p).at)]
    return fitting[0].series if len(fitting) == 1 else own


def _series_of_uid(home: Home, statement: Statement) -> str:
    """Some programs give every booking one UID. A new title and time with no new number is another booking."""
    facts = statement.facts
    usual, by_title = version_of(statement.uid), version_of(f"{statement.uid}\n{facts.text.casefold()}")
    if proposals.of_series(home, by_title):
        return by_title
    earlier = proposals.of_series(home, usual)
    if not (earlier and statement.is_numbered) or statement.cancelled:
        return usual
    is_related = any(
        statement.sequence != p.sequence or facts.at == _stated(p).at or facts.text == _stated(p).text
        for p in earlier
    )
    return usual if is_related else by_title


def _is_day_of(home: Home, midnight: float, instant: float) -> bool:
    return clock.day_around(instant, home.zone())[0] == midnight


def _says_the_same(proposal: Proposal, statement: Statement) -> bool:
    """As when a letter is forwarded twice. The model may word it differently each time."""
    stated, facts = _stated(proposal), statement.facts
    same_words = stated.text.casefold() == facts.text.casefold()
    # One sentence can set two tasks, so the same quote is enough only for an event.
    same_event = statement.kind == "event" and proposal.quote == statement.quote
    return stated.at == facts.at and (same_words or same_event)


def _stated(proposal: Proposal) -> Facts:
    return Facts(**json.loads(proposal.stated)["facts"])


def _repeats(last: Proposal, statement: Statement) -> bool:
    if json.loads(last.stated)["cancelled"] != statement.cancelled:
        return False
    if statement.uid or statement.moved:
        return _stated(last) == statement.facts
    return _says_the_same(last, statement)


def _as_stated(sender: Sender, statement: Statement) -> dict[str, Any]:
    facts = statement.facts
    usual = LEAVE_SECONDS if things.needs_travel(facts.place) else CALL_SECONDS
    return asdict(facts) | {
        "kind": statement.kind,
        "effect": "add",
        "status": "open",
        "lead": (statement.lead or usual) if statement.kind == "event" and not facts.all_day else 0,
        "quote": statement.quote,
        "sender": sender.shown,
        "address": sender.address,
        "written": sender.written,
        "note": statement.note,
        "sequence": statement.sequence,
        "stated": _as_json(statement),
        "thing": "",
    }


def _as_json(statement: Statement, **more: object) -> str:
    stated = {"facts": asdict(statement.facts), "cancelled": statement.cancelled}
    return json.dumps(stated | more, ensure_ascii=False)


def _columns(
    home: Home, sender: Sender, statement: Statement, earlier: list[Proposal]
) -> dict[str, Any] | None:
    """Those that differ from a plain addition. None if there is nothing to propose."""
    taken = next((proposal for proposal in earlier if proposal.status == "accepted"), None)
    if taken and (standing := things.as_it_stands(home, taken)):
        if taken.kind == "event" and not events.get(home, taken.thing).is_own:
            return None  # its calendar follows the update
        note = OTHER_SENDER if taken.address != sender.address else statement.note
        return _change(taken.thing, standing, _stated(taken), statement, note)
    if event := _own_event_meant(home, statement):
        return _change(event.name, things.of_event(event), things.of_event(event), statement, BY_TIME)
    if not _is_worth_adding(home, statement):
        return None
    is_waiting = earlier and earlier[0].status == "open" and earlier[0].address == sender.address
    return {"effect": "add"} | (_their_changes(earlier[0], statement) if is_waiting else {})


def _their_changes(waiting: Proposal, statement: Statement) -> dict[str, Any]:
    """What the person changed in a proposal goes over to the one that takes its place."""
    theirs = things.of_proposal(waiting)
    wanted = statement.facts if theirs == _stated(waiting) else _updated(theirs, _stated(waiting), statement)
    same_way = things.needs_travel(wanted.place) == things.needs_travel(theirs.place)
    return asdict(wanted) | ({"lead": waiting.lead} if same_way and wanted.all_day == theirs.all_day else {})


def _own_event_meant(home: Home, statement: Statement) -> Event | None:
    """A letter may move or cancel an appointment that the person told Strix of themselves."""
    if statement.uid or statement.kind != "event" or (at := statement.old_time) is None:
        return None
    there = [e for e in events.between(home, at, at + 1) if e.is_own and e.start == at and not e.all_day]
    return there[0] if len(there) == 1 else None


def _change(
    thing: str, standing: Facts, before: Facts, statement: Statement, note: str
) -> dict[str, Any] | None:
    wanted = standing if statement.cancelled else _updated(standing, before, statement)
    if wanted == standing and not statement.cancelled:
        return None
    effect = "cancel" if statement.cancelled else "change"
    if statement.cancelled and standing.at not in (before.at, statement.old_time):
        note = f"{note} {MOVED_SINCE}".strip()
    change = {"effect": effect, "thing": thing, "was": standing.at, "note": note}
    return asdict(wanted) | change | {"stated": _as_json(statement, stood=asdict(standing))}


def _updated(standing: Facts, before: Facts, statement: Statement) -> Facts:
    """Only what the sender changed, so that the person's own title or place stays."""
    now = statement.facts
    if (now.at, now.until) != (before.at, before.until):
        standing = replace(standing, at=now.at, until=now.until, all_day=now.all_day)
    if now.place and now.place != before.place:
        standing = replace(standing, place=now.place)
    return replace(standing, text=now.text) if statement.uid and now.text != before.text else standing


def _is_worth_adding(home: Home, statement: Statement) -> bool:
    facts, grace = statement.facts, proposals.KEPT_SECONDS if statement.kind == "task" else 0
    if statement.cancelled or facts.until + grace <= clock.now():
        return False
    if statement.kind != "event":
        return True
    # Google and Outlook put an invitation in the calendar by themselves.
    there = [event for event in events.between(home, facts.at, facts.at + 1) if event.start == facts.at]
    return not any(e.uid == statement.uid or e.title.casefold() == facts.text.casefold() for e in there)
