"""Making trackers, logging, and reading and correcting the record. An id is a tracker (k2) or an entry (h12)."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from core import clock
from core.clock import dated, iso, with_weekday
from core.errors import BadInput
from core.messages import Button
from core.text import one_line
from core.when.past import parse_past
from state import kinds
from state.changes import record
from state.changes.record import Entry
from state.commands import Arg, Reply, Request, command
from state.home import Home
from state.kinds import ids
from state.messaging import cards
from state.reminders import occurrences, reminders
from state.reminders.outcomes import TIME_NOT_GIVEN
from state.reminders.ring_cards import at_time
from state.trackers import amounts, corrections, doses, limits, refills, settings, tables, trackers, wording
from state.trackers import stock as stocks
from state.trackers.amounts import plain
from state.trackers.trackers import Tracker

SHOWN = 40  # entries of a record in words; its CSV and its JSON have all
Name = Annotated[str, Arg("What is tracked, such as painkiller")]
TrackerId = Annotated[str, Arg("A tracker, such as k2")]
EntryId = Annotated[str, Arg("An entry of the record, such as h12")]
At = Annotated[str, Arg("When it happened, such as 7:35, 20 min ago or yesterday 8pm", value="WHEN")]
Amount = Annotated[str, Arg("How many, such as 2 or 1.5", value="N")]
_ITS_NAME = r"(?:(?:an?|my|the) )?(?P<name>[^?]+?)"
_TOOK = rf"(?:log|(?:i )?(?:just )?took) {_ITS_NAME}"
_ASKS = (
    rf"(?:when did i last(?: take| have| log)?|when was (?:my|the) last|how many) {_ITS_NAME}(?: today)? ?\??"
)


@command("track")
def track(
    request: Request,
    name: Name,
    *,
    reminder: Annotated[str, Arg("Done on this reminder logs one", flag="--for", value="ID")] = "",
    gap: Annotated[str, Arg("Your own least time between two, such as 6h")] = "",
    most: Annotated[str, Arg("Your own most in 24 hours", value="N")] = "",
    dose: Annotated[str, Arg("How many one log or Done stands for (1)", value="N")] = "",
    stock: Annotated[str, Arg("How many you have now", value="N")] = "",
    add: Annotated[str, Arg("How many more you have got", value="N")] = "",
    refill: Annotated[str, Arg("Warn this long before it runs out (7d)")] = "",
    rename: Annotated[str, Arg("Its new name")] = "",
) -> Reply:
    """Make or change a tracker: anything that you log, such as a medicine. `off` clears a setting."""
    home, fields = request.home, settings.read(gap, most, dose, refill)
    known = trackers.lookup(home, name)
    close = None if known else trackers.closest(home, name)
    if close and add.strip():
        raise BadInput(f"There is no tracker {one_line(name)!r} to add to. Did you mean {close.text}?")
    tracker = known or trackers.add(home, name)
    if rename.strip():
        if trackers.lookup(home, rename) not in (None, tracker):
            raise BadInput(f"There is a tracker {one_line(rename)!r} already.")
        fields["text"] = trackers.checked(home, rename)
    tracker = trackers.update(home, tracker, status="open", **fields)
    if reminder.strip():
        tracker = settings.link(home, tracker, reminder)
    if stock.strip():
        settings.count(home, tracker, stock)
    if add.strip():
        settings.add_stock(home, tracker, add)
    trackers.look_again(home, tracker)
    held = stocks.of(home, tracker)
    facts = [*wording.of_settings(home, tracker, held), *([wording.of_stock(home, held)] if held else [])]
    said = f"Tracking {tracker.label}" + (f": {'; '.join(facts)}." if facts else ".")
    return Reply(said + (f" It is a new one, apart from {close.text}." if close else ""), about=tracker.name)


@command("log", about="Log a medicine or anything else that you track", words=_TOOK)
def log(
    request: Request,
    name: Name,
    *,
    at: At = "",
    amount: Amount = "",
    note: Annotated[str, Arg("Anything to keep with it")] = "",
) -> Reply | None:
    """Log that something happened, now or earlier. The first log of a name makes its tracker."""
    home, first, _, word = request.home, *name.strip().rpartition(" ")
    again = trackers.lookup(home, first) if word.lower() == "again" else None
    tracker = again or trackers.lookup(home, name)
    if request.by == "word" and not (tracker and tracker.status == "open"):
        return None  # "took a walk" is for the agent
    tracker = trackers.update(home, tracker, status="open") if tracker else _new(home, name)
    may_repeat = request.by != "command" and not (again or at.strip() or amount.strip() or note.strip())
    if may_repeat and (done := doses.just_done(home, tracker, request.at)):
        return _ask_if_another(home, tracker, done)
    if again and (question := cards.get(home, f"ask-{tracker.name}")):
        if request.by == "button" and not question.buttons:  # a double tap
            return Reply(
                f"That question has been answered. {tracker.text}: {wording.of_last(home, tracker)}."
            )
        cards.keep(home, question.subject)
        cards.show(home, question.subject, tracker.text)
    when, note = _happened(request, tracker, at, note)
    says_only_when = request.by != "command" and at.strip() and not (again or amount.strip() or note)
    if says_only_when and (done := doses.planned_near(home, tracker, when)):
        return Reply(
            f"Already logged: {tracker.label}, {at_time(home, done.at)} ({done.name}). If its time is wrong, "
            "correct that entry. If this was another one, log it with an amount.",
            about=done.name,
        )
    entry = doses.log(home, tracker, when, amounts.read(amount) if amount.strip() else None, note)
    return Reply(_receipt(home, tracker, entry), about=entry.name)


def _new(home: Home, name: str) -> Tracker:
    if close := trackers.closest(home, name):
        raise BadInput(
            f"Nothing was logged: there is no tracker {one_line(name)!r}. Did you mean {close.text}? "
            "If it is something else, make a tracker for it first, with track."
        )
    return trackers.add(home, name)


def _ask_if_another(home: Home, tracker: Tracker, done: Entry) -> Reply:
    subject, line = f"ask-{tracker.name}", f"log {tracker.name} again"
    cards.show(home, subject, tracker.text, [Button("It was another", line, typed=False)])
    said = f"Already logged: {tracker.label}, {at_time(home, done.at)}. Was this another one?"
    return Reply(said, cards=(subject,), about=subject)


def _happened(request: Request, tracker: Tracker, at: str, note: str) -> tuple[float, str]:
    """The time, and the note, which says so if they gave only a day."""
    if not at.strip():
        return request.at, note
    past = parse_past(at, request.at, request.home.zone())
    if past.rough and (tracker.gap_seconds or tracker.most):
        raise BadInput(f"At about what time was it? Your limits for {tracker.text} count from that.")
    return past.readings[0], f"{TIME_NOT_GIVEN} {note}" if past.rough else note


def _receipt(home: Home, tracker: Tracker, entry: Entry) -> str:
    how_many = "" if entry.amount == 1 else f"{plain(entry.amount)} × "
    said = [
        f"Logged {how_many}{tracker.text} {with_weekday(entry.at, clock.now(), home.zone())} ({entry.name})."
    ]
    if entry.occurrence and entry.due:
        said.append(f"That is the one due {at_time(home, entry.due)}, so its reminder is done.")
    said.append(limits.overstepped(home, tracker, entry))
    said.append(wording.sentences(wording.standing(home, tracker, stocks.of(home, tracker))))
    return " ".join(filter(None, said))


@command("trackers", about="When you last logged each thing", words="trackers", reads=True)
def list_trackers(request: Request) -> Reply:
    """List the trackers, each with its last time, the next that your limits allow, and its stock."""
    home = request.home
    found = [(tracker, stocks.of(home, tracker)) for tracker in trackers.in_use(home)]
    lines = [f"{tracker.name} {_how_it_stands(home, tracker, held)}" for tracker, held in found]
    data = [_described(home, tracker, held) for tracker, held in found]
    return Reply(
        "\n".join(lines) or "Nothing is tracked yet. Logging something starts its tracker.", data=data
    )


@command("last", words=_ASKS, reads=True)
def last(request: Request, name: Name) -> Reply | None:
    """Say when you last logged something, and how many there have been today."""
    home = request.home
    if request.by == "word" and not trackers.lookup(home, name):
        return None
    tracker = trackers.named(home, name)
    held = stocks.of(home, tracker)
    return Reply(_how_it_stands(home, tracker, held), data=[_described(home, tracker, held)])


def _how_it_stands(home: Home, tracker: Tracker, held: stocks.Stock | None) -> str:
    standing = wording.sentences(wording.standing(home, tracker, held))
    return f"{tracker.text}: {wording.of_last(home, tracker)}. {standing}"


def _described(home: Home, tracker: Tracker, held: stocks.Stock | None) -> dict[str, Any]:
    zone, entry, allowed = home.zone(), trackers.last(home, tracker), limits.next_ok(home, tracker)
    return {
        "id": tracker.name,
        "name": tracker.text,
        "last": entry and iso(entry.at, zone),
        "next_ok": allowed and iso(allowed, zone),
        "stock": held and plain(held.left),
        "runs_out": held and held.runs_out and clock.day_of(held.runs_out, zone).isoformat(),
        "today": plain(limits.today(home, tracker)),
    }


@command("record", reads=True)
def show_record(
    request: Request,
    name: Annotated[str, Arg("A tracker's name, or an id such as r4")],
    *,
    csv: Annotated[bool, Arg("As CSV, for a spreadsheet")] = False,
) -> Reply:
    """Show what happened to a tracker, a reminder or a task, oldest first, as corrected."""
    rows = tables.rows(request.home, thing_named(request.home, name))
    if csv:
        return Reply(tables.as_csv(rows).rstrip("\n"), data=rows)
    lines = [f"…and {len(rows) - SHOWN} earlier, which its CSV has."] if len(rows) > SHOWN else []
    lines += [_line(row) for row in rows[-SHOWN:]]
    return Reply("\n".join(lines) or "Nothing is on its record yet.", data=rows)


def thing_named(home: Home, name: str) -> str:
    """The id under which the record keeps it."""
    if tracker := trackers.lookup(home, name):
        return tracker.name
    letter, number = ids.parse(name)
    if letter == "o":
        return f"r{occurrences.get(home, number).reminder}"
    if letter == "h":
        return record.get(home, number).thing
    if (found := kinds.of(name)) and found[0].get and found[0].get(home, number):
        return f"{letter}{number}"
    same = [r for r in reminders.with_words(home, name, 20) if trackers.key(r.text) == trackers.key(name)]
    return same[0].name if same else trackers.named(home, name).name


def _line(row: dict[str, Any]) -> str:
    amount = "" if row["amount"] in (None, 1) else f" {row['amount']}"
    note = f" ({one_line(row['note'], 120)})" if row["note"] else ""
    return f"{row['id']} {row['at'][:16].replace('T', ' ')} {row['status']}{amount}{note}"


@command("correct", ids="h")
def correct(
    request: Request,
    id: EntryId,
    status: Annotated[Literal["done", "skipped", "removed"] | None, Arg("done, skipped or removed")] = None,
    *,
    at: At = "",
    amount: Amount = "",
    note: Annotated[str | None, Arg("Its new note")] = None,
) -> Reply:
    """Correct an entry of the record: what became of it, when, how many, or its note. What it said is kept."""
    home, entry = request.home, record.get(request.home, id)
    if not (status or at.strip() or amount.strip() or note is not None):
        raise BadInput("Say what was different, such as its time or its amount.")
    past = parse_past(at, request.at, home.zone(), about=entry.at) if at.strip() else None
    if past and past.rough:
        raise BadInput("At about what time was it? Give the day and the time, such as Tuesday 8am.")
    when = past.readings[0] if past else None
    how_many = amounts.read(amount, zero=entry.status == "counted") if amount.strip() else None
    now = corrections.correct(home, entry, status, when, how_many, note)
    named = replace(now, at=entry.at) if now.status == "removed" else now  # by the time that they knew it by
    followed = filter(None, record.on_corrected(home, entry, now))
    return Reply(" ".join([_corrected(home, named), *followed]), about=entry.name)


def _corrected(home: Home, entry: Entry) -> str:
    tracker = trackers.get(home, entry.thing) if ids.letter(entry.thing) == "k" else None
    kind, number = kinds.of(entry.thing) or (None, 0)
    label = kind.get(home, number).label if kind and kind.get else entry.thing
    amount = "" if entry.amount in (None, 1) or entry.status == "removed" else f" {plain(entry.amount)}"
    said = [f"Corrected: {label}, {dated(entry.at, home.zone())}, {entry.status}{amount}."]
    if tracker and entry.happened:
        said.append(limits.overstepped(home, tracker, entry))
    if tracker and (held := stocks.of(home, tracker)):
        said.append(wording.sentences([wording.of_stock(home, held)]))
    return " ".join(filter(None, said))


@command("done", ids="h")
def entry_done(request: Request, id: EntryId, *, at: At = "") -> Reply:
    return correct(request, id, "done", at=at)


@command("skip", ids="h")
def entry_skipped(request: Request, id: EntryId) -> Reply:
    return correct(request, id, "skipped")


@command("drop", ids="h")
def entry_removed(request: Request, id: EntryId) -> Reply:
    return correct(request, id, "removed")


@command("refill", ids="k")
def refill(
    request: Request, id: TrackerId, amount: Annotated[str, Arg("How many you have got, or: drop")]
) -> Reply:
    """Answer a refill. A second press of its button adds nothing."""
    home, tracker = request.home, trackers.get(request.home, id)
    if not refills.is_open(tracker, stocks.of(home, tracker)) and (
        request.by == "button" or amount == "drop"
    ):
        return Reply(f"No refill of {tracker.label} is open.")
    return drop(request, id) if amount == "drop" else track(request, tracker.name, add=amount)


@command("done", ids="k")
def refill_done(request: Request, id: TrackerId) -> Reply:
    tracker = trackers.get(request.home, id)
    raise BadInput(f"How many {tracker.text} did you get? Add them to its stock. If you took one, log it.")


@command("drop", ids="k")
def drop(request: Request, id: TrackerId) -> Reply:
    """Drop a tracker's refill. With none open, end the tracker."""
    tracker = trackers.get(request.home, id)
    if refills.drop(request.home, tracker):
        return Reply(f"Dropped the refill of {tracker.label}. The tracker goes on.")
    return untrack(request, tracker.name)


@command("untrack")
def untrack(request: Request, name: Name) -> Reply:
    """End a tracker. Its record is kept, and `track` brings it back."""
    tracker = trackers.update(request.home, trackers.named(request.home, name), status="ended")
    refills.settle(request.home, tracker, "Ended.")
    return Reply(f"No longer tracking {tracker.label}. Its record is kept.", about=tracker.name)
