"""The days that a repeat leaves out: "except in May", "except 23 June and 4 July"."""

import re
from datetime import datetime, timedelta, tzinfo

from core.clock import day_of
from core.errors import BadInput
from core.when.grammar import read_parts
from core.when.repeat_days import day_rules
from core.when.spans import read_span
from core.when.words import MONTH

_MOST_DAYS = 400


def read_left_out(items: list[str], now: float, zone: tzinfo) -> list[str]:
    """For `rules.is_left_out`. A month or an "every" is left out each time, and a date only once."""
    days: list[str] = []
    for item, following in zip(items, [*items[1:], ""], strict=False):
        if re.fullmatch(r"(?:on )?(?:the )?\d\d?(?:th)?", item):  # "June 23 and 24", "23 and 24 June"
            month = re.search(MONTH, " ".join([*reversed(items[: items.index(item)]), following]))
            item = f"{item} {month[0]}" if month else f"every {item}"
        days += _days(item, now, zone)
    if len(days) > _MOST_DAYS:
        raise BadInput(f"At most {_MOST_DAYS} days can be left out. Give the repeat a later start instead.")
    return days


def _days(item: str, now: float, zone: tzinfo) -> list[str]:
    today = day_of(now, zone)
    if re.fullmatch(rf"(?:in |during |every )?{MONTH}", item):
        return [f"FREQ=DAILY;BYMONTH={read_parts(item[-3:]).months[0]}"]
    if re.search(r"\bevery\b|of the month$", item):
        parts = read_parts(item)
        if parts.names_time or not (parts.places or parts.dates):
            raise _only_days()
        return day_rules(parts, parts.weekdays, today)
    start, end = (datetime.fromtimestamp(instant, zone) for instant in read_span(item, now, zone))
    if end.hour > 1 or end.minute or re.search(r"\bat\b|\d [ap]m|\d:\d|noon|midnight", item):
        raise _only_days()
    count = min((end.date() - start.date()).days, _MOST_DAYS + 1)
    return [(start.date() + timedelta(days=step)).isoformat() for step in range(count)]


def _only_days() -> BadInput:
    return BadInput('Only whole days can be left out, as in "daily except Sunday" or "except 23 June".')
