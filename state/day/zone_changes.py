"""When the person's zone changes, repeats follow the wall clock and one-offs keep their instant.

The ledger keeps the trip that is under way, as `trip`, and the one that has yet to start, as `next_trip`.
`zone_before` is the zone that they last left, with the time that they spent in it.
"""

from zoneinfo import ZoneInfo

from core import clock
from core.clock import friendly, local, with_weekday
from core.errors import BadInput
from core.when import parse, parse_days
from core.when.places import zone_meant
from state import kinds
from state.changes import undo
from state.home import Home
from state.kinds import Fields
from state.memory import blocks
from state.messaging import channels, outbox
from state.reminders import firing, restoring
from state.trackers import crossing

_STEPS = "trip_steps"  # when a trip lately began or ended by itself, each with how things stood before
_STEPS_KEPT = 4


class TooClose(BadInput):
    """The change would bring two doses closer than their gap, so it waits for their word."""

    def __init__(self, text: str, zone: str, start: float | None, end: float | None) -> None:
        super().__init__(f"{text} Nothing is changed yet.")
        self.zone, self.start, self.end = zone, start, end


def travel(home: Home, zone: str, until: str, now: float, start: str = "", anyway: bool = False) -> str:
    """Sets the zone, now or from `start`. With `until`, the one that they left comes back by itself."""
    there, begins = zone_meant(zone, now, home.zone()), _start(home, start, now)
    last_day = until.strip().lower().removeprefix("until ")
    end = parse_days(f"until {last_day}", now, there)[1] if last_day else None
    if begins and end and end <= begins:  # "from Friday until Monday", said on a Sunday
        end = parse_days(f"until {last_day}", begins, there)[1]
    return go(home, there, begins, end, anyway)


def _start(home: Home, phrase: str, now: float) -> float | None:
    words = phrase.strip().lower().removeprefix("from ")
    if words in ("", "now"):
        return None
    when = parse(words, now, home.zone())
    if when.repeats:
        raise BadInput("A trip starts once. Give a time such as: tonight at 9.")
    return when.first


def go(home: Home, there: ZoneInfo, start: float | None, end: float | None, anyway: bool) -> str:
    now, here, back = clock.now(), home.zone(), _usual_zone(home)
    start = start if start and start > now else None
    if end and end <= (start or now):
        raise BadInput("That trip is over before it starts. Give its last day again.")
    legs = [(start or now, here, there), *([(end, there, ZoneInfo(back))] if end else [])]
    if not anyway and (close := [said for leg in legs for said in crossing.too_close(home, *leg)]):
        raise TooClose(" ".join(close), there.key, start, end)
    returns = f" It goes back to {back} {friendly(end, now, there)}." if end else ""
    notes = [*crossing.sooner(home, *legs[0]), *crossing.left_out(home, *legs[0])]
    sooner = "".join(f"\n{said}" for said in notes)
    with home.ledger.transaction():
        undo.keep(home, "trip", 0, _as_it_stands(home))
        _announce(home)
        if start:
            replaced = home.ledger.get("next_trip")
            home.ledger.put("next_trip", {"zone": there.key, "start": start, "until": end})
            said = f"Your time zone becomes {there.key} {with_weekday(start, now, here)}, on your clock here."
            replaces = f" This replaces the trip to {replaced['zone']}." if replaced else ""
            return said + returns + replaces + sooner
        if (home.ledger.get("next_trip") or {}).get("zone") == there.key:  # they have arrived early
            home.ledger.put("next_trip", None)
        _arrive(home, there.key, end, now)
    return f"Your time zone is {there.key} now, where it is {local(now, there):%H:%M}.{returns}{sooner}"


def call_off(home: Home) -> str:
    """The trip that has yet to start, or else the one that is under way."""
    if planned := home.ledger.get("next_trip"):
        undo.keep(home, "trip", 0, _as_it_stands(home))
        home.ledger.put("next_trip", None)
        _announce(home)
        return f"The trip to {planned['zone']} is off."
    if not home.ledger.get("trip"):
        raise BadInput("No trip is planned or under way.")
    return go(home, ZoneInfo(_usual_zone(home)), None, None, anyway=False)


def _usual_zone(home: Home) -> str:
    trip = home.ledger.get("trip") or {}
    return trip["back"] if trip.get("zone") == home.zone().key else home.zone().key


def _as_it_stands(home: Home) -> Fields:
    return {"zone": home.zone().key} | {name: home.ledger.get(name) for name in ("trip", "next_trip")}


def set_again(home: Home, since: float, ahead: float) -> None:
    """Takes back the start or the end of a trip that a clock brought on while it was ahead."""
    steps = home.ledger.get(_STEPS, [])
    if early := [before for at, before in steps if at > since]:
        home.ledger.put(_STEPS, [[at, before] for at, before in steps if at <= since])
        if not undo.set_since(home, "trip", "zone", since):  # what they said meanwhile stands
            restore(home, 0, early[0])
            for visited in {before["zone"] for before in early} - {home.zone().key}:
                restoring.leave_clock(home, ZoneInfo(visited))


def restore(home: Home, number: int, old: Fields | None) -> None:
    assert old
    for name in ("trip", "next_trip"):
        home.ledger.put(name, old[name])
    if home.zone().key != old["zone"]:
        _set_zone(home, old["zone"])
    follow_zone(home)
    _announce(home)


def describe(home: Home) -> list[str]:
    """A line for each change of zone that is to come."""
    zone, trip, planned = home.zone(), home.ledger.get("trip"), home.ledger.get("next_trip")
    lines = [f"The zone goes back to {trip['back']} on {clock.dated(trip['until'], zone)}."] if trip else []
    if planned:
        end = planned["until"] and f", until {clock.dated(planned['until'], ZoneInfo(planned['zone']))}"
        lines.append(
            f"The zone becomes {planned['zone']} on {clock.dated(planned['start'], zone)}{end or ''}."
        )
    return lines


def next_time(home: Home) -> float | None:
    times = ((home.ledger.get("trip") or {}).get("until"), (home.ledger.get("next_trip") or {}).get("start"))
    return min(filter(None, times), default=None)


def follow_zone(home: Home) -> None:
    """Starts and ends trips, and carries any change of the zone to all that follows it."""
    while (at := next_time(home)) and at <= clock.now():
        with home.ledger.transaction(), undo.unrecorded():
            if at == next_time(home):  # another process may have got the lock first
                _take_step(home, at)
    _carry_over(home, clock.now())


def _take_step(home: Home, at: float) -> None:
    """Strix may have been off since `at`. It goes by that time, as the phone's copies have."""
    steps = [*home.ledger.get(_STEPS, []), [clock.now(), _as_it_stands(home)]]
    home.ledger.put(_STEPS, steps[-_STEPS_KEPT:])
    firing.catch_up_repeats(home, at)
    _end_trip(home, at)
    _start_trip(home, at)


def _carry_over(home: Home, at: float) -> None:
    zone = home.zone()
    if home.ledger.get("zone") == zone.key:
        return
    # An undo changes the zone back, and all follows that in the same way, so nothing is kept here.
    with home.ledger.transaction(), undo.unrecorded():
        old = ZoneInfo(home.ledger.get("zone", zone.key))
        home.ledger.put("zone", zone.key)
        since = home.ledger.get("zone_before", {}).get("until", 0)
        home.ledger.put("zone_before", {"zone": old.key, "since": since, "until": at})
        for kind in kinds.every():
            if kind.follow_zone:
                kind.follow_zone(home, old)


def _start_trip(home: Home, at: float) -> None:
    planned = home.ledger.get("next_trip")
    if not planned or planned["start"] > at:
        return
    home.ledger.put("next_trip", None)
    # The doses were compared when the trip was set, and one may have been taken late since.
    close = crossing.too_close(home, at, home.zone(), ZoneInfo(planned["zone"]))
    _arrive(home, planned["zone"], planned["until"], at)
    if close and (planned["until"] is None or planned["until"] > clock.now()):
        outbox.notice(home, f"trip/{planned['start']}", f"Your trip has begun. {' '.join(close)}")


def _arrive(home: Home, zone: str, end: float | None, at: float) -> None:
    home.ledger.put("trip", {"zone": zone, "back": _usual_zone(home), "until": end} if end else None)
    _set_zone(home, zone)
    _carry_over(home, at)


def _end_trip(home: Home, at: float) -> None:
    trip = home.ledger.get("trip")
    if trip and trip["until"] <= at:
        if home.zone().key == trip["zone"]:  # or else they have gone on somewhere, and said so
            _set_zone(home, trip["back"])
            _carry_over(home, at)
        home.ledger.put("trip", None)


def _announce(home: Home) -> None:
    """Day starts and ends the trip, and the phone's copies follow its plan."""
    home.ledger.wake("Day")
    channels.reminders_changed(home)


def _set_zone(home: Home, zone: str) -> None:
    store = blocks.open_blocks(home)
    current = next((block for block in store.all() if block.label == "time_zone"), None)
    if current:
        store.set("time_zone", zone, current.version)
    else:
        store.create("time_zone", zone)
