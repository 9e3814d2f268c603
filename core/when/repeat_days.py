"""Writes the days of a repeating phrase as RFC 5545 rules."""

import re
from datetime import date

from core.errors import BadInput
from core.when.parts import Date, Parts, Place
from core.when.rfc5545 import WEEKDAY_CODES

_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}


def day_rules(parts: Parts, weekdays: list[int], start: date) -> list[str]:
    """A day that the phrase leaves open, as "every month" does, is taken from `start`."""
    number, unit = parts.period or (1, _implied_unit(parts, weekdays))
    if number % 1 or unit not in _FREQUENCIES:
        raise BadInput('Count a repeat in whole days, weeks, months or years, or in hours: "every 36 hours".')
    head = f"FREQ={_FREQUENCIES[unit]};INTERVAL={int(number)}"
    head += f";BYMONTH={','.join(map(str, parts.months))}" if parts.months else ""
    if parts.weeks and unit == "year" and not (parts.dates or parts.places or parts.months):
        return [f"{head};BYWEEKNO={','.join(map(str, parts.weeks))};BYDAY={_codes(weekdays or [*range(7)])}"]
    if parts.weeks or parts.year:
        raise _unclear()
    if unit in ("day", "week") and not (parts.dates or parts.places):
        listed = weekdays or ([start.weekday()] if unit == "week" else [])
        return [f"{head};BYDAY={_codes(listed)}" if listed else head]
    if not weekdays and not parts.dates and unit != "day" and unit != "week":
        if unit == "month" and (parts.places or not parts.months):
            return [f"{head};{_place(place)}" for place in parts.places or [Place(start.day, [])]]
        if unit == "year" and parts.places and parts.months:
            each = (re.sub(r"BYMONTH=.*", f"BYMONTH={month}", head) for month in parts.months)
            return [f"{head};{_place(place)}" for head in each for place in parts.places]
        if unit == "year" and parts.places and all(place.fits_a_year for place in parts.places):
            return [f"{head};{_place_in_year(place)}" for place in parts.places]
    dated = parts.dates or [Date(start.month, start.day)]
    if unit == "year" and not (weekdays or parts.places or parts.months or any(day.year for day in dated)):
        return [f"{head};BYMONTH={day.month};{_place(Place(day.day, []))}" for day in dated]
    raise _unclear()


def _unclear() -> BadInput:
    return BadInput(
        'It is unclear which days are meant. Write it like "every Monday", "every month on the 15th", '
        '"first Monday of every month" or "every year on 20 March".'
    )


def _implied_unit(parts: Parts, weekdays: list[int]) -> str:
    if not (parts.names_day or parts.names_time):
        raise BadInput('It does not say how often. Write it like "every day at 9am".')
    if parts.months and not (parts.places or parts.names_time or weekdays):  # "every March"
        raise _unclear()
    if parts.dates or parts.weeks or parts.of_year:
        return "year"
    return "month" if parts.places else "week" if weekdays else "day"


def _codes(weekdays: list[int]) -> str:
    return ",".join(WEEKDAY_CODES[day] for day in weekdays)


def _place_in_year(place: Place) -> str:
    return _place(place) if place.weekdays else f"BYYEARDAY={place.number}"


def _place(place: Place) -> str:
    if place.number > 31:
        raise BadInput(f"There is no such date: no month has {place.number} days.")
    if place.weekdays:
        return f"BYDAY={_codes(place.weekdays)};BYSETPOS={place.number}"
    if place.number <= 28:
        return f"BYMONTHDAY={place.number}"
    # A short month uses its last day: the rent is still due.
    return f"BYMONTHDAY={','.join(map(str, range(28, place.number + 1)))};BYSETPOS=-1"
