"""When the person's zone changes, repeats follow the wall clock and one-offs keep their instant."""

from zoneinfo import ZoneInfo

from core import clock
from core.clock import friendly, load_zone, local
from core.when import parse_days
from state import kinds
from state.changes import undo
from state.home import Home
from state.memory import blocks


def travel(home: Home, zone: str, until: str, now: float) -> str:
    """Sets the zone. With `until`, the one that they left comes back by itself."""
    there, trip = load_zone(zone), home.ledger.get("trip") or {}
    back = trip["back"] if trip.get("zone") == home.zone().key else home.zone().key
    end = (
        parse_days(f"until {until.strip().lower().removeprefix('until ')}", now, there)[1]
        if until.strip()
        else None
    )
    home.ledger.put("trip", {"zone": there.key, "back": back, "until": end} if end else None)
    _set_zone(home, there.key)
    follow_zone(home)
    returns = f" It goes back to {back} {friendly(end, clock.now(), there)}." if end else ""
    said = f"Your time zone is {there.key} now, where it is {local(clock.now(), there):%H:%M}.{returns}"
    undo.mark_final(home, said)
    return said


def follow_zone(home: Home) -> None:
    _end_trip(home)
    zone = home.zone()
    if home.ledger.get("zone") == zone.key:
        return
    with home.ledger.transaction():
        old = ZoneInfo(home.ledger.get("zone", zone.key))
        home.ledger.put("zone", zone.key)
        for kind in kinds.every():
            if kind.follow_zone:
                kind.follow_zone(home, old)


def _end_trip(home: Home) -> None:
    trip = home.ledger.get("trip")
    if trip and trip["until"] <= clock.now():
        if home.zone().key == trip["zone"]:  # or else they have gone on somewhere, and said so
            _set_zone(home, trip["back"])
        home.ledger.put("trip", None)


def _set_zone(home: Home, zone: str) -> None:
    store = blocks.open_blocks(home)
    current = next((block for block in store.all() if block.label == "time_zone"), None)
    if current:
        store.set("time_zone", zone, current.version)
    else:
        store.create("time_zone", zone)
