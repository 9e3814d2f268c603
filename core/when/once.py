"""Turns the parts of a phrase into one instant."""

import calendar
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo
from itertools import islice

from core.clock import DAY, HOUR, day_of
from core.errors import BadInput
from core.when.clocks import USUAL, Clock, times_of_day
from core.when.durations import Duration
from core.when.parts import EXAMPLES, WEEKEND, Date, Parts, Place, Unclear, WhichHalf
from core.when.rules import instant_of

_LATE, _EARLY = 21, 7  # between these hours, the person may well mean the small hours
_NAP = 3 * HOUR


def resolve(parts: Parts, now: float, zone: tzinfo, waking: bool = False) -> float:
    """The next instant that fits; one in the past only if the phrase allows no other."""
    offset = parts.offset
    if parts == Parts(minute=parts.minute or 0):  # "next hour", "at half past"
        wall = datetime.fromtimestamp(now, zone)
        return now + HOUR - (wall.minute * 60 + wall.second + now % 1 - 60 * (parts.minute or 0)) % HOUR
    if parts.period or parts.minute is not None or not (offset or parts.names_day or parts.names_time):
        raise BadInput(f"It is not a time. {EXAMPLES}")
    if offset is None:
        return _next_instant(parts, now, zone, waking)
    if not (parts.names_day or parts.names_time) or (
        offset.seconds and parts == Parts(offset=offset, days_ahead=0)
    ):
        if parts.anchored:
            raise BadInput(f"It does not say what to count from. {EXAMPLES}")
        return offset.after(now, zone)
    if parts.anchored:
        timed = parts if parts.names_time else replace(parts, dayparts=[""])  # "a week from today"
        return offset.after(_next_instant(timed if parts.days_ahead == 0 else parts, now, zone), zone)
    if offset.seconds or offset == Duration():
        raise BadInput("It gives both a wait and a time. Keep one of them.")
    return instant_of(_day_with_offset(parts, offset, day_of(now, zone)), _time(parts), zone)


def _time(parts: Parts) -> int:
    times = times_of_day(parts.clocks, parts.dayparts)
    if len(times) > 1:
        raise _several()
    return times[0]


def _several() -> BadInput:
    return BadInput('It names more than one time. Set a reminder for each, or start with "every" to repeat.')


def _day_with_offset(parts: Parts, offset: Duration, today: date) -> date:
    """As in "in 2 days at 9", "a week tomorrow" and "in 2 weeks on Friday"."""
    if (
        parts.weekdays
        and offset.days > 7
        and len(parts.weekdays) == 1
        and parts.weekdays[0] < today.weekday()
    ):
        raise BadInput("It could count from this week's or the coming one. Give the date.")
    if (parts.weekdays and (offset.days % 7 or offset.months)) or parts.dates or parts.places or parts.frame:
        raise BadInput("It gives both a wait and a day. Keep one of them.")
    return offset.shift(next(_days(parts, today)) if parts.names_day else today)


def _bare_hour(clock: Clock, now: float, zone: tzinfo, waking: bool) -> float:
    """The next time that the clock shows it, leaving out the small hours unless it is for waking."""
    halves = [Parts(clocks=[Clock(clock.hour % 12 + half, clock.seconds)]) for half in (0, 12)]
    am, pm = (_next_instant(half, now, zone) for half in halves)
    unclear = WhichHalf("It could be either half of the day.", "Add am or pm.", halves)
    if waking and now + _NAP < pm < am:
        raise unclear
    small = datetime.fromtimestamp(am, zone).hour < _EARLY and clock.hour != _EARLY
    if waking or pm < am or not small:
        return min(am, pm)
    on_a_day = now == instant_of(day_of(now, zone), 0, zone)  # a lead time counts from its day's start
    if not (on_a_day or _EARLY <= datetime.fromtimestamp(now, zone).hour < _LATE):
        raise unclear
    return pm


def _next_instant(parts: Parts, now: float, zone: tzinfo, waking: bool = False) -> float:
    today, seconds = day_of(now, zone), _time(parts)
    if parts.has_bare_hour:
        if not parts.names_day:
            return _bare_hour(parts.clocks[0], now, zone, waking)
        if parts.days_ahead == 0 and seconds < 12 * HOUR and instant_of(today, seconds, zone) <= now:
            seconds += 12 * HOUR  # "today at 8", said in the afternoon
    if parts in (Parts(dayparts=["closing"]), Parts(dayparts=["closing"], days_ahead=0)):
        ends = (instant_of(today, end, zone) for end in (seconds, USUAL["night"], DAY - 60, DAY))
        return next(end for end in ends if end > now)  # the day is not over when work is
    if parts.days_ahead == 0 and not parts.names_time:
        raise BadInput('It does not say when today. Add a time, as in "today at 5pm".')
    # Said after midnight, "tonight at 2" is in the night that is under way.
    this_night = parts.days_ahead == 0 and seconds >= DAY and now < instant_of(today, 5 * HOUR, zone)
    if not parts.names_day or (this_night and not parts.weekdays):
        days = (today + timedelta(days=ahead) for ahead in range(-1, 1 if this_night else 3))
    else:
        days = _days(parts, today)
    instants = [instant_of(day, seconds, zone) for day in days]
    if not parts.names_day and instants[1] <= now:  # a time in the repeated hour may still come round again
        instants.append(instant_of(today, seconds, zone, fold=1))
    return min((instant for instant in instants if instant > now), default=instants[-1])


def _days(parts: Parts, today: date) -> Iterator[date]:
    """The days that the phrase can mean, in order."""
    weekdays = parts.weekdays[:1] if parts.weekdays == WEEKEND else parts.weekdays
    if len(weekdays) > 1 or len(parts.dates) + len(parts.places) > 1 or len(parts.months + parts.weeks) > 1:
        raise _several()
    named = _named_days(parts, weekdays, today)
    if named is None:
        yield from (day + timedelta(weeks=parts.skip) for day in _weekday(parts, weekdays, today))
        return
    if weekdays and named[0].weekday() != weekdays[0]:
        raise _wrong_weekday(parts, named[0], weekdays[0])
    yield from named[:1] if weekdays else named


def _wrong_weekday(parts: Parts, day: date, weekday: int) -> Unclear:
    """Either word may be the slip. With no month, as in "Friday the 13th", a later month may fit both."""
    days = [day, day + timedelta(days=(weekday - day.weekday() + 3) % 7 - 3)]
    if parts.places and not (parts.frame or parts.months or parts.year):
        later = (_among(parts.places[0], Duration(months=n).shift(day.replace(day=1)), 1) for n in range(28))
        days += islice((other for other in later if other and other.weekday() == weekday), 1)
    cause = f"{_spelt(day)} is not a {calendar.day_name[weekday]}."
    return Unclear(cause, "Give the date with its month.", [_on(other, parts) for other in days])


def _on(day: date, parts: Parts) -> Parts:
    """The same time of day, on that date."""
    dates = [Date(day.month, day.day, day.year)]
    return Parts(parts.clocks, parts.dayparts, dates, offset=parts.offset, anchored=parts.anchored)


def _named_days(parts: Parts, weekdays: list[int], today: date) -> list[date] | None:
    near = None if parts.days_ahead is None else today + timedelta(days=parts.days_ahead)
    if parts.dates:
        days = [_date(parts.dates[0]._replace(year=parts.dates[0].year or parts.year), parts.frame, today)]
    elif parts.places:
        days = _placed(parts, today)
    elif parts.weeks and weekdays:
        days = _in_week(parts.weeks[0], weekdays[0], parts.year, today)
    elif parts.year or parts.weeks:
        raise BadInput('It does not say which day. Name one, as in "20 March 2030".')
    elif parts.months:
        raise BadInput('It names a month but no day. Add one, as in "20 March 9am".')
    else:
        days = None if near is None else [near]
    if near and days and (days[0] != near or parts.frame):
        raise _several()
    return days


def _date(named: Date, frame: tuple[int, str] | None, today: date) -> date:
    if frame and (frame[1] != "year" or named.year):
        raise _several()
    year = named.year or (today.year + frame[0] if frame else None)
    for candidate in [year] if year else range(today.year, today.year + 9):
        if named.day <= calendar.monthrange(candidate, named.month)[1]:
            day = date(candidate, named.month, named.day)
            if year or day >= today:
                return day
    raise BadInput(f"There is no such date: February {year} has 28 days.")


def _placed(parts: Parts, today: date) -> list[date]:
    place, (ahead, unit) = parts.places[0], parts.frame or (None, "")
    if unit == "week" or (unit == "month" and (parts.months or parts.year)):
        raise BadInput('It is unclear which month is meant. Give the date, as in "20 March 2030".')
    year = today.year + ahead if ahead is not None and unit == "year" else parts.year
    if not parts.months and (year or parts.of_year or place.number > 31):
        if not place.fits_a_year:
            raise BadInput('It is unclear which month is meant. Give the date, as in "20 March 2030".')
        months, firsts = 12, [date(year or today.year + step, 1, 1) for step in range(1 if year else 9)]
    else:
        start = date(year, 1, 1) if year else today.replace(day=1)
        steps = [ahead or 0] if unit == "month" else range(12 if year else 12 * 28)
        months, firsts = 1, [Duration(months=step).shift(start) for step in steps]
    found = (
        _among(place, first, months) for first in firsts if first.month in (parts.months or [first.month])
    )
    days = (day for day in found if day and (parts.frame or year or day >= today))
    if not (first_two := list(islice(days, 2))):
        raise BadInput("There is no such date in that month.")
    return first_two


def _among(place: Place, first: date, months: int) -> date | None:
    days = [first + timedelta(days=n) for n in range((Duration(months=months).shift(first) - first).days)]
    days = [day for day in days if not place.weekdays or day.weekday() in place.weekdays]
    return days[place.number - (place.number > 0)] if abs(place.number) <= len(days) else None


def _in_week(week: int, weekday: int, year: int | None, today: date) -> list[date]:
    years = [year] if year else range(today.year - 1, today.year + 8)
    having = (year for year in years if date(year, 12, 28).isocalendar().week >= week)
    days = [date.fromisocalendar(year, week, weekday + 1) for year in having]
    if not days:
        raise BadInput(f"There is no such date: {year} has 52 weeks.")
    return [day for day in days if year or day >= today][:2]


def _weekday(parts: Parts, weekdays: list[int], today: date) -> list[date]:
    if not weekdays or (parts.frame and parts.frame[1] != "week"):
        raise BadInput('It does not say which day. Name one, as in "Monday next week" or "20 March".')
    if parts.frame:
        return [today + timedelta(days=7 * parts.frame[0] + weekdays[0] - today.weekday())]
    ahead = (weekdays[0] - today.weekday()) % 7
    coming, week = today + timedelta(days=ahead), timedelta(days=7)
    if parts.weekdays == WEEKEND and today.weekday() in WEEKEND and parts.which in (None, "this"):
        return [today, today + timedelta(days=6 - today.weekday())]
    if parts.which == "next" and ahead and (ahead == 1 or weekdays[0] > today.weekday()):
        options = [_on(coming + week * (parts.skip + later), parts) for later in (0, 1)]
        raise Unclear('"Next" could be the coming one or the one after.', "Give the date.", options)
    if parts.which == "last":
        return [coming - week]
    if not ahead and (parts.which in ("next", "coming") or not (parts.which or parts.names_time)):
        return [coming + week]
    return [coming] if parts.which else [coming, coming + week]


def _spelt(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"
