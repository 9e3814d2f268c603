"""RFC 5545 recurrence rules, with an optional DTSTART line, split into days and times of day."""

import re
from dataclasses import replace
from datetime import UTC, datetime, tzinfo

from core.clock import DAY, load_zone
from core.errors import BadInput
from core.when.recurring_days import LAST_YEAR
from core.when.rules import Calendar, Interval, Rule, counted, too_often

WEEKDAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_STEPS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600}
_FREQUENCIES = (*_STEPS, "DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_RANGES = {
    "INTERVAL": (1, 100_000),
    "COUNT": (1, 10**9),
    "BYSECOND": (0, 59),
    "BYMINUTE": (0, 59),
    "BYHOUR": (0, 23),
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
}
_CODE = f"(?:{'|'.join(WEEKDAY_CODES)})"
_FORMS = {
    "FREQ": "|".join(_FREQUENCIES),
    "BYDAY": rf"(?:(?:[+-]?(?:[1-9]|[1-4]\d|5[0-3]))?{_CODE}(?:,(?!$)|$))+",
    "WKST": _CODE,
    "UNTIL": r"\d{8}(?:T\d{6}Z?)?",
}
_DAY_PARTS = ("BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYDAY")
_DTSTART = re.compile(r"DTSTART(?:;VALUE=[A-Z-]+)?(?:;TZID=([^:;\s]+))?[:=](\d{8}(?:T\d{6}Z?)?);?", re.I)


def is_rfc5545(text: str) -> bool:
    return bool(re.search(r"\bFREQ ?=|RRULE:", text, re.I))


def read_rfc5545(text: str, now: float, zone: tzinfo) -> tuple[Rule, str]:
    """The rule, and the zone that its DTSTART names, if any."""
    given, named = _DTSTART.search(text), ""
    if given and (given[1] or given[2].upper().endswith("Z")):
        zone = load_zone(given[1] or "UTC")
        named = zone.key
    parts = _parts(_DTSTART.sub("", text.replace("\\n", " ")))
    start = _moment(given[2], zone) if given else _usual_start(parts, now, zone)
    since = start.timestamp() - 1 if given else now
    if parts["FREQ"] in _STEPS and not any(name.startswith("BY") for name in parts):
        step = _STEPS[parts["FREQ"]] * int(parts.get("INTERVAL", 1))
        if step < 60:
            raise too_often()
        rule: Rule = Interval(start.timestamp() if given else now + step, step)
    else:
        rule = _calendar(parts, start, since)
    if "UNTIL" in parts:
        until = parts["UNTIL"] if "T" in parts["UNTIL"] else parts["UNTIL"] + "T235959"
        rule = rule.ending(_moment(until, zone).timestamp(), zone)
    if "COUNT" in parts:
        rule = counted(rule, int(parts["COUNT"]), zone)
    return replace(rule, since=max(since, now)) if isinstance(rule, Calendar) else rule, named


def _parts(text: str) -> dict[str, str]:
    parts: dict[str, str] = {}
    for part in filter(None, re.sub(r"\s|RRULE:", "", text.upper()).split(";")):
        name, _, value = part.partition("=")
        if name in parts or (name not in _RANGES and name not in _FORMS):
            raise BadInput(
                f"{name} is unknown or given twice. A rule is like FREQ=WEEKLY;BYDAY=SA;BYHOUR=10."
            )
        if not (re.fullmatch(_FORMS[name], value) if name in _FORMS else _in_range(name, value)):
            raise BadInput(f"{name} cannot be {value or 'empty'} in an RFC 5545 rule.")
        parts[name] = value
    if "FREQ" not in parts:
        raise BadInput("A rule needs FREQ, as in FREQ=WEEKLY;BYDAY=SA;BYHOUR=10.")
    return parts


def _in_range(name: str, value: str) -> bool:
    low, high = _RANGES[name]
    items = value.split(",") if name.startswith("BY") else [value]
    return all(
        re.fullmatch(r"[+-]?[0-9]+", item) and low <= int(item) <= high and (int(item) or low == 0)
        for item in items
    )


def _moment(text: str, zone: tzinfo) -> datetime:
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise BadInput(f"There is no such date or time as {text}.") from None
    moment = moment.replace(year=LAST_YEAR, day=1) if moment.year > LAST_YEAR else moment
    if moment.year < 1971:
        raise BadInput(f"{text} is too far in the past.")
    return moment.replace(tzinfo=UTC if moment.tzinfo else zone)


def _usual_start(parts: dict[str, str], now: float, zone: tzinfo) -> datetime:
    """Now; but BYHOUR means on the hour, not at whichever minute the rule was typed."""
    start = datetime.fromtimestamp(now, zone).replace(second=0, microsecond=0)
    if parts["FREQ"] in _STEPS:
        return start.replace(hour=int(parts.get("BYHOUR", "0").split(",")[0]), minute=0)
    return start.replace(minute=0) if "BYHOUR" in parts else start


def _calendar(parts: dict[str, str], start: datetime, since: float) -> Calendar:
    times, frequency = _times(parts, start), parts["FREQ"]
    if "BYSETPOS" in parts and (len(times) > 1 or frequency in (*_STEPS, "DAILY")):
        raise BadInput("BYSETPOS works with a weekly, monthly or yearly rule that has one time of day.")
    days = {"FREQ": "DAILY"} if frequency in _STEPS else {"FREQ": frequency, "INTERVAL": _interval(parts)}
    days |= {name: parts[name] for name in (*_DAY_PARTS, "BYMONTH", "BYSETPOS", "WKST") if name in parts}
    if (frequency == "MONTHLY" or "BYMONTH" in parts) and re.search(r"[6-9]|\d\d", parts.get("BYDAY", "")):
        raise BadInput("It never fires: a month has at most five of each weekday.")
    if not any(name in parts for name in _DAY_PARTS):  # the standard takes what is missing from the start
        days |= {
            "WEEKLY": {"BYDAY": WEEKDAY_CODES[start.weekday()]},
            "MONTHLY": {"BYMONTHDAY": str(start.day)},
            "YEARLY": {"BYMONTH": parts.get("BYMONTH", str(start.month)), "BYMONTHDAY": str(start.day)},
        }.get(frequency, {})
    rule = ";".join(f"{name}={value}" for name, value in days.items())
    all_day = len({seconds // 3600 for seconds in times}) == 24
    return Calendar([rule], start.date().isoformat(), times, since, all_day=all_day)


def _interval(parts: dict[str, str]) -> str:
    interval = int(parts.get("INTERVAL", 1))
    if interval > 1000:
        raise BadInput("INTERVAL can be at most 1000 in a daily or longer rule.")
    return str(interval)


def _times(parts: dict[str, str], start: datetime) -> list[int]:
    def listed(name: str, default: range | list[int]) -> list[int]:
        return sorted({int(item) for item in parts[name].split(",")}) if name in parts else list(default)

    unit = _STEPS.get(parts["FREQ"], DAY)
    step = unit * int(parts.get("INTERVAL", 1)) if unit < DAY else DAY
    seconds = listed("BYSECOND", [start.second])
    if unit == 1 or len(seconds) > 1:
        raise too_often()
    if DAY % step:
        raise BadInput("With BY parts, an hourly or minutely INTERVAL must divide a day evenly.")
    hours = listed("BYHOUR", range(24) if unit < DAY else [start.hour])
    minutes = listed("BYMINUTE", range(60) if unit == 60 else [start.minute])
    phase = (start.hour * 3600 + start.minute * 60) // unit
    times = (hour * 3600 + minute * 60 + seconds[0] for hour in hours for minute in minutes)
    if not (kept := [at for at in times if (at // unit - phase) * unit % step == 0]):
        raise BadInput("It never fires: its INTERVAL steps over every time that it lists.")
    return kept
