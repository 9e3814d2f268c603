"""Turns a phrase with "every" into a rule, with its start, its end and the days that it leaves out."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo

from core.errors import BadInput
from core.when import once
from core.when.clocks import CLOCK, HOUR, Clock, times_of_day
from core.when.durations import DURATION, MOST_YEARS, SECONDS, Duration, too_far
from core.when.parts import Parts, Place, read_parts, weekdays_in
from core.when.repeat_days import day_rules
from core.when.rules import DAY, Calendar, Interval, Rule, counted, instant_of, too_often
from core.when.words import MONTH, WEEKDAY

_LEFT_OUT = rf"(?:{WEEKDAY}(?:-{WEEKDAY})?|weekend|weekday)"
_CLAUSES = {
    "without": rf"\bexcept((?: (?:on|the|and|or|every|{_LEFT_OUT})\b)+)",
    "window": rf"(?:\b(?:between|from) |(?<![\w:./-]))({CLOCK})"
    rf"(?: ?- ?| to | until |(?<=.) and )({CLOCK})(?= |$)(?! {MONTH})",
    "length": rf"\bfor (?:the next )?({DURATION})",
    "each": r"\b(\d+) timesper\b",
    "count": r"\b(?:for )?(\d+) (?:times|x)\b|\bx (\d+)\b",
    "start": r"\b(?:starting|from) (.+?)(?= (?:every|until|to)\b|$)",
    "end": r"\b(?:until|to(?! last)) (.+?)(?= every\b|$)",
}


@dataclass
class _Phrase:
    parts: Parts
    start: Parts | None
    end: Parts | None
    clauses: dict[str, tuple[str, ...]]


def is_repeat(words: str) -> bool:
    return bool(re.search(r"\bevery\b", words))


def read_repeat(words: str, now: float, zone: tzinfo) -> Rule:
    phrase = _split(words)
    number, unit = phrase.parts.period or (1, "day")
    if phrase.parts.offset or phrase.parts.frame or phrase.parts.which or phrase.parts.days_ahead is not None:
        raise BadInput('It mixes a repeat with one date. Write it like "every day at 9am starting Monday".')
    if number * SECONDS[unit] > MOST_YEARS * 366 * DAY:
        raise too_far()
    if number * SECONDS[unit] < 60:
        raise too_often()
    if unit in ("sec", "min", "hour"):
        rule = _within_day(phrase, round(number * SECONDS[unit]), now, zone)
    else:
        rule = _on_days(phrase, now, zone)
    return _ended(rule, phrase, now, zone)


def _split(words: str) -> _Phrase:
    clauses: dict[str, tuple[str, ...]] = {}
    short = re.search(r"\bevery (?:other |[\d.]+ )?(?:sec|min|hour)\b", words)
    for name, pattern in _CLAUSES.items():
        if name == "window":
            pattern = pattern if "between" in words else pattern.replace("|(?<=.) and ", "")
        if (name != "window" or short) and (found := re.search(pattern, words)):
            if name == "end" and found[0].startswith("to") and "start" not in clauses:
                continue  # "quarter to nine"
            clauses[name] = tuple(filter(None, found.groups()))
            words = " ".join(f"{words[: found.start()]} {words[found.end() :]}".split())
    start, end = (read_parts(clauses[name][0]) if name in clauses else None for name in ("start", "end"))
    if short:  # "every day, every 2 hours" says no more than its second half
        words = re.sub(r"\bevery day\b ?", "", words).strip()
    parts = read_parts(words)
    if parts.which == "last" and len(parts.weekdays) == 1:  # in a repeat, the last of the month
        parts = replace(parts, which=None, weekdays=[], places=[*parts.places, Place(-1, parts.weekdays)])
    return _Phrase(parts, start, end, clauses)


def _weekdays(phrase: _Phrase) -> list[int]:
    left_out = re.findall(_LEFT_OUT, phrase.clauses.get("without", ("",))[0])
    if "without" not in phrase.clauses:
        return sorted(set(phrase.parts.weekdays))
    kept = set(phrase.parts.weekdays or range(7)) - {day for name in left_out for day in weekdays_in(name)}
    if not kept or not left_out:
        raise BadInput('Only some weekdays can be left out, as in "every day except Sunday".')
    return sorted(kept)


def _within_day(phrase: _Phrase, step: int, now: float, zone: tzinfo) -> Rule:
    parts, weekdays, window = phrase.parts, _weekdays(phrase), phrase.clauses.get("window")
    if parts.dates or parts.places or parts.months or parts.dayparts or "each" in phrase.clauses:
        raise BadInput('Limit it by hours and weekdays, as in "every 2 hours from 9 to 5 on weekdays".')
    if parts.clocks and (phrase.start or weekdays or window):
        raise BadInput('It is unclear what the time is for. Write it like "every hour from 9 to 5".')
    if parts.minute is not None and (parts.minute > 59 or step % HOUR):
        raise BadInput('Minutes past the hour go with whole hours, as in "every hour at :15".')
    beginning = phrase.start or (Parts(clocks=parts.clocks) if parts.clocks else None)
    start = once.resolve(beginning, now, zone) if beginning else None
    if start == now:
        start = None
    if not weekdays and not window:
        if parts.minute is not None:
            wall = datetime.fromtimestamp(start or now, zone)
            on_time = wall.replace(minute=parts.minute, second=0, microsecond=0).timestamp()
            start = on_time if on_time > now and on_time >= (start or 0) else on_time + HOUR
        return Interval(start or now + step, step)
    if step >= DAY or (not window and DAY % step):
        raise BadInput('That step does not fit a day evenly. Add hours, as in "from 9am to 5pm".')
    first, last = _window(*window) if window else (0, DAY - 1)
    times = list(range(first + 60 * (parts.minute or 0), last + 1, step))
    days = day_rules(Parts(period=(1, "day")), weekdays, _day(now, zone))
    since = max(now, start - 1 if start else now)
    anchor = _day(since, zone) - timedelta(days=not start)
    return Calendar(days, anchor.isoformat(), times, since, all_day=not window and step <= HOUR)


def _window(opening: str, closing: str) -> tuple[int, int]:
    first, close = Clock.read(opening).of_day() % DAY, Clock.read(closing)
    # A bare closing hour is the next time that the clock shows it: 9 to 9 is twelve hours.
    turn = DAY // 2 if close.bare and not close.daypart else DAY
    return first, min(first + ((close.of_day() - first) % turn or turn), first + DAY - 1)


def _on_days(phrase: _Phrase, now: float, zone: tzinfo) -> Calendar:
    parts = phrase.parts
    if parts.minute is not None:
        raise BadInput('It does not say which hour. Write it like "every day at 9:15".')
    for bound in filter(None, (phrase.start, phrase.end)):
        if not parts.clocks and bound.clocks:  # "every day until Friday at 9" gives the repeat's time
            parts.clocks, parts.dayparts = bound.clocks, parts.dayparts or bound.dayparts
            if bound is phrase.end and not bound.names_day:
                raise BadInput('It does not say at what time. Write it like "every day at 9am".')
    times, weekdays = times_of_day(parts.clocks, parts.dayparts), _weekdays(phrase)
    today = _day(now, zone)
    start = _start_day(phrase.start, now, zone) if phrase.start else today
    days = day_rules(parts, weekdays, start)
    _check_each(phrase, len(times), len(weekdays) or len(parts.places) or len(parts.dates))
    since = now
    if not (phrase.start or parts.names_day or parts.names_time) and parts.period not in (None, (1, "day")):
        return Calendar(days, today.isoformat(), times, max(now, instant_of(today, DAY - 1, zone)))
    rule = Calendar(days, start.isoformat(), times, since)
    return _counted_from_first(rule, phrase, zone)


def _start_day(start: Parts, now: float, zone: tzinfo) -> date:
    if start.frame and not (start.weekdays or start.places or start.dates):
        today, (ahead, unit) = _day(now, zone), start.frame
        if unit == "week":
            return today + timedelta(days=7 * ahead - today.weekday())
        first = today.replace(day=1, month=1 if unit == "year" else today.month)
        return Duration(months=ahead * (12 if unit == "year" else 1)).shift(first)
    return _day(_end_of(start, now, zone) if start.names_day else once.resolve(start, now, zone), zone)


def _counted_from_first(rule: Calendar, phrase: _Phrase, zone: tzinfo) -> Calendar:
    """Every other Tuesday starts with the next Tuesday, whichever week that is in."""
    number, unit = phrase.parts.period or (1, "day")
    if number == 1 or (phrase.start and not phrase.parts.names_day):
        return rule
    if unit != "day" and not phrase.parts.names_day:
        return rule
    each = replace(rule, days=[re.sub(r";INTERVAL=\d+", "", days) for days in rule.days])
    first = each.next_after(rule.since, zone)
    if first is None:
        return rule
    # The small hours of a night belong to the day before.
    late = rule.times[0] >= DAY
    return replace(rule, anchor=(_day(first, zone) - timedelta(days=late)).isoformat())


def _check_each(phrase: _Phrase, times: int, days: int) -> None:
    """A phrase such as "twice a day" must come with its two times."""
    daily = phrase.parts.period == (1, "day")
    if "each" in phrase.clauses and int(phrase.clauses["each"][0]) != (times if daily else times * days):
        raise BadInput('It does not say when each is. Write "daily at 9am and 6pm" or "every Mon and Thu".')


def _ended(rule: Rule, phrase: _Phrase, now: float, zone: tzinfo) -> Rule:
    first = rule.next_after(now, zone)
    if first is None:
        return rule
    if phrase.end and "length" in phrase.clauses:
        raise BadInput('It has two ends. Keep either "for" or "until".')
    if phrase.end:
        timed = phrase.end.names_time or not phrase.end.names_day
        since = max(now, first - 1) if phrase.start and phrase.end.days_ahead is None else now
        since = now if phrase.end.offset or phrase.end.frame else since
        rule = rule.ending((once.resolve if timed else _end_of)(phrase.end, since, zone), zone)
    if "length" in phrase.clauses:  # "for 3 days" is three days of it, counted from the first
        rule = rule.ending(Duration.read(phrase.clauses["length"][0]).after(first, zone) - 1, zone)
    if "count" in phrase.clauses:
        rule = counted(rule, int(phrase.clauses["count"][0]), zone)
    return rule


def _end_of(day: Parts, now: float, zone: tzinfo) -> float:
    return once.resolve(replace(day, clocks=[Clock(23, HOUR - 1)], dayparts=[]), now, zone)


def _day(instant: float, zone: tzinfo) -> date:
    return datetime.fromtimestamp(instant, zone).date()
