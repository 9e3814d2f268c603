"""The one clock, zones, and times as people read them. The ledger keeps instants as Unix seconds."""

import functools
import re
import time as system
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from core.errors import BadInput
from core.text import nearest, one_line

HOUR, DAY = 3600, 86_400
NIGHT_ENDS = 5  # before this hour, the person may not have slept yet
MORNING = time(9)  # when Strix brings up what has a day and no time

_sources: list[Callable[[], float]] = []


def now() -> float:
    """What time it is for the person. For how long something took, use `time.monotonic`."""
    return _sources[-1]() if _sources else system.time()


@contextmanager
def using(source: Callable[[], float]) -> Iterator[None]:
    """Has `now` read `source` in this whole process, so that a fortnight can be played in seconds."""
    _sources.append(source)
    try:
        yield
    finally:
        _sources.remove(source)


@functools.cache
def _zones() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones() - {"localtime"}}


def load_zone(name: str) -> ZoneInfo:
    name = name.strip()
    if name != "localtime":  # it would make the person's zone depend on the host
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            pass
    key = name.casefold().replace(" ", "_")
    if key in _zones():
        return ZoneInfo(_zones()[key])
    city = next((zone for zone in sorted(_zones()) if zone.endswith(f"/{key}")), None)
    close = city or nearest(key, _zones(), 0.75)
    hint = f"Did you mean {_zones()[close]}?" if close else "Use an IANA name such as Europe/Berlin."
    raise BadInput(f"Unknown time zone {one_line(name)!r}. {hint}")


def zone_in(text: str) -> ZoneInfo:
    """The first zone that a free text, such as the time_zone block, names."""
    for word in re.findall(r"[A-Za-z_]+(?:/[\w+-]+)+|\bUTC\b(?![+-])", text)[:20]:
        try:
            return load_zone(word)
        except BadInput:
            continue
    return load_zone(text.strip().partition("\n")[0])


def host_zone() -> ZoneInfo:
    import tzlocal

    try:
        return load_zone(tzlocal.get_localzone_name() or "UTC")
    except (BadInput, LookupError, ValueError):
        return ZoneInfo("UTC")


def local(instant: float, zone: ZoneInfo) -> datetime:
    return datetime.fromtimestamp(instant, zone)


def iso(instant: float, zone: ZoneInfo | None = None) -> str:
    return datetime.fromtimestamp(instant, zone or UTC).isoformat(timespec="seconds")


def start_of(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def day_of(instant: float, zone: tzinfo) -> date:
    return datetime.fromtimestamp(instant, zone).date()


def morning_of(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, MORNING, zone).timestamp()


def dated(instant: float, zone: ZoneInfo) -> str:
    """Such as "Tue 9 Mar 2027 18:40": right whenever it is read."""
    at = local(instant, zone)
    return f"{at:%a} {at.day} {at:%b %Y %H:%M}"


def friendly(instant: float, now: float, zone: ZoneInfo) -> str:
    """Such as "today at 09:00" or "Fri 12 Mar at 15:00"."""
    at, today = local(instant, zone), local(now, zone).date()
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((at.date() - today).days)
    year = "" if at.year == today.year else f" {at.year}"
    return f"{near or f'{at:%a} {at.day} {at:%b}{year}'} at {at:%H:%M}"


def with_weekday(instant: float, now: float, zone: ZoneInfo) -> str:
    """For receipts, such as "tomorrow (Wed) at 07:00": after midnight, "tomorrow" alone is easily misread."""
    day, _, hour = friendly(instant, now, zone).partition(" at ")
    weekday = f"{local(instant, zone):%a}"
    return f"{day} at {hour}" if day.startswith(weekday) else f"{day} ({weekday}) at {hour}"


def day_name(instant: float, zone: ZoneInfo) -> str:
    """As `with_weekday` words it now, without the time: "tomorrow (Wed)"."""
    return with_weekday(instant, now(), zone).partition(" at ")[0]


def span(seconds: float) -> str:
    """Such as "45 min", "2 h 10 min" or "3 days"."""
    if seconds < 59.5:
        return f"{max(0, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 48:
        return f"{round(hours / 24)} days"
    return " ".join(f"{n} {unit}" for n, unit in ((hours, "h"), (minutes, "min")) if n)


def day_around(instant: float, zone: ZoneInfo) -> tuple[float, float]:
    """The midnights before and after it."""
    day = local(instant, zone).date()
    return start_of(day, zone), start_of(day + timedelta(days=1), zone)
