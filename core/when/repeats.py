"""Turns a phrase with "every" into a rule, with its start, its end and the days that it leaves out."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo
from itertools import pairwise

from core.clock import DAY, HOUR, day_of
from core.errors import BadInput
from core.when import once
from core.when.clocks import CLOCK, Clock, times_of_day
from core.when.durations import DURATION, MOST_YEARS, SECONDS, Duration, too_far
from core.when.grammar import read_parts
from core.when.left_out import read_left_out
from core.when.parts import Parts, Place, weekdays_in
from core.when.repeat_days import day_rules
from core.when.rules import Calendar, Interval, Rule, counted, instant_of, too_often
from core.when.spans import bounds
from core.when.words import MONTH, UNIT, WEEKDAY

_LEFT_OUT = rf"(?:{WEEKDAY}(?:-{WEEKDAY})?|weekend|weekday)"
_SOME_WEEKDAYS = rf"(?:(?:on|the|every) )*{_LEFT_OUT}(?: (?:every )?{_LEFT_OUT})*"
_A_CLOCK = r"(?:\d\d?(?::\d\d| [ap]m)|noon|midnight|in the)"
# Where the repeat itself begins, after a start or an end that was put first.
_REPEAT = r"(?: on)?(?: the)?(?: (?:\d+th|last)(?: \w+)? of)? every\b"
_CLAUSES = {
    "without": rf"\bexcept ((?:from .+? until )?.+?)(?= (?:at|starting|for|between|every (?:other |[\d.]+ )?{UNIT})\b"
    rf"| (?:from|until) | {_A_CLOCK}|$)",
    "window": rf"(?:\b(?:between|from) |(?<![\w:./-]))({CLOCK})"
    rf"(?: ?- ?| to | until |(?<=.) and )({CLOCK})(?= |$)(?! {MONTH})",
    "length": rf"\bfor (?:the )?(next )?({DURATION})",
    "each": r"\b(\d+) timesper\b",
    "count": r"\b(?:for )?(\d+) (?:times|x)\b|\bx (\d+)\b",
    "start": rf"\b(?:starting|from) (?!of )(.+?)(?={_REPEAT}| (?:until|to)\b|$)",
    "end": rf"\b(?:until|to(?! (?:the )?last)) (.+?)(?={_REPEAT}|$)",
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
    if others := [item for item in _left_out(phrase) if not re.fullmatch(_SOME_WEEKDAYS, item)]:
        if unit in ("sec", "min", "hour") and phrase.parts.clocks:
            raise BadInput("Only whole days can be left out. Take the time of day away.")
        rule = replace(rule, left_out=read_left_out(others, now, zone))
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
    if parts.frame and not (start or end):  # "every day next week"
        start, end = Parts(frame=parts.frame), Parts(frame=parts.frame)
        parts, clauses = replace(parts, frame=None), clauses | {"through": ()}
    if short and not (start or end) and (parts.days_ahead == 0 or (parts.days_ahead and "window" in clauses)):
        end = Parts(days_ahead=parts.days_ahead)  # "every hour today"
        start = replace(end, clocks=[Clock(0)]) if parts.days_ahead else None
        parts.days_ahead = None
    if not short and start and end and not (start.names_day or end.names_day or end.offset):
        end = None  # in "every Monday from 9 to 10", ten is when the thing ends and not the repeat
    return _Phrase(parts, start, end, clauses)


def _left_out(phrase: _Phrase) -> list[str]:
    listed = phrase.clauses.get("without", ("",))[0]
    return [item for item in re.split(rf" (?:and|or) |(?<={MONTH}) (?={MONTH})", listed) if item]


def _weekdays(phrase: _Phrase) -> list[int]:
    items = (item for item in _left_out(phrase) if re.fullmatch(_SOME_WEEKDAYS, item))
    if not (left_out := re.findall(_LEFT_OUT, " ".join(items))):
        return sorted(set(phrase.parts.weekdays))
    kept = set(phrase.parts.weekdays or range(7)) - {day for name in left_out for day in weekdays_in(name)}
    if not kept:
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
    start = _start(beginning, now, zone) if beginning else None
    if start is not None and start <= now and (start == now or (beginning and _is_stretch(beginning))):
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
    days = day_rules(Parts(period=(1, "day")), weekdays, day_of(now, zone))
    since = max(now, start - 1 if start else now)
    anchor = day_of(since, zone) - timedelta(days=0 if start else 1)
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
    today = day_of(now, zone)
    start = _start_day(phrase.start, now, zone) if phrase.start else today
    if parts.period and parts.period[0] > 1 and (6, 0) in pairwise(parts.weekdays) and len(weekdays) > 2:
        raise BadInput('Those days lie in two weeks. Set a reminder for each, as in "every other Saturday".')
    days = day_rules(parts, weekdays, start)
    _check_each(phrase, len(times), len(weekdays) or len(parts.places) or len(parts.dates))
    if not (phrase.start or parts.names_day or parts.names_time) and parts.period not in (None, (1, "day")):
        return Calendar(days, today.isoformat(), times, max(now, instant_of(today, DAY - 1, zone)))
    return _counted_from_first(Calendar(days, start.isoformat(), times, now), phrase, zone)


def _is_stretch(parts: Parts) -> bool:
    """A week, a month or a year, with no day in it."""
    return bool(parts.frame or parts.months) and not (parts.weekdays or parts.places or parts.dates)


def _start(start: Parts, now: float, zone: tzinfo) -> float:
    if _is_stretch(start) and not start.names_time:
        return bounds(start, now, zone)[0]
    return once.resolve(start, now, zone)


def _start_day(start: Parts, now: float, zone: tzinfo) -> date:
    if _is_stretch(start):
        return day_of(bounds(replace(start, clocks=[], dayparts=[]), now, zone)[0], zone)
    return day_of(_end_of(start, now, zone) if start.names_day else once.resolve(start, now, zone), zone)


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
    days_back = 1 if rule.times[0] >= DAY else 0
    return replace(rule, anchor=(day_of(first, zone) - timedelta(days=days_back)).isoformat())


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
    if phrase.end and _is_stretch(phrase.end):  # "until November" is until its first day
        opens, closes = bounds(phrase.end, now if phrase.end.frame else max(now, first), zone)
        whole = "through" in phrase.clauses or opens <= first
        rule = rule.ending((closes if whole else instant_of(day_of(opens, zone), DAY, zone)) - 1, zone)
    elif phrase.end:
        timed = phrase.end.names_time or not phrase.end.names_day
        since = max(now, first - 1) if phrase.start and phrase.end.days_ahead is None else now
        since = now if phrase.end.offset or phrase.end.frame else since
        rule = rule.ending((once.resolve if timed else _end_of)(phrase.end, since, zone), zone)
    if "length" in phrase.clauses:  # "for 3 days" is three days of it, counted from the first
        *from_now, text = phrase.clauses["length"]
        length = Duration.read(text)
        end = length.after(first, zone) - 1
        if from_now and length.months and not phrase.start:  # "for the next month" ends on today's date
            end = instant_of(length.shift(day_of(now, zone)), DAY - 1, zone)
        rule = rule.ending(end, zone)
    if "count" in phrase.clauses:
        rule = counted(rule, int(phrase.clauses["count"][0]), zone)
    return rule


def _end_of(day: Parts, now: float, zone: tzinfo) -> float:
    return once.resolve(replace(day, clocks=[Clock(23, HOUR - 1)], dayparts=[]), now, zone)
