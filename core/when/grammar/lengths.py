"""Readers of periods and waits: "every 2 weeks", "in 20 minutes"."""

from core.errors import BadInput
from core.when.clocks import Clock
from core.when.durations import DURATION, Duration
from core.when.parts import Parts, Readers, weekdays_in
from core.when.words import DAYPART, MONTH, UNIT, WEEKDAY

readers = Readers()


@readers.of(r"(?:bi|semi)(?:week|month|annual)(?:ly)?")
def _two_meanings(parts: Parts) -> None:
    raise BadInput('It could mean twice in that period or every other one. Write it like "every 2 weeks".')


@readers.of(rf"every (?:(other|\d*\.?\d+)(?:th(?! \w*day (?:of|every|in)))? )?({UNIT})(?! (?:and )?\d+ min)")
def _period(parts: Parts, number: str | None, unit: str) -> None:
    parts.once("period", (2 if number == "other" else float(number or 1), unit))


@readers.of(rf"every ({DURATION})")
def _mixed_period(parts: Parts, text: str) -> None:
    if (length := Duration.read(text)).months or length.workdays:
        raise BadInput('Give a repeat in one unit, such as "every 6 weeks".')
    parts.once("period", (length.days * 86_400 + length.seconds, "sec"))


@readers.of(rf"every (\d+)(?:(?<![1-5])th)?(?= (?:{WEEKDAY}|weekend)\b)")
def _every_few_weeks(parts: Parts, number: str) -> None:
    parts.once("period", (float(number), "week"))


@readers.of(rf"every (\d+)(?![:.]| [ap]m| oclock| (?:of )?{MONTH})")
def _period_without_unit(parts: Parts, number: str) -> None:
    raise BadInput(f'It has no unit. Write "every {number} days" or "every {number} weeks".')


@readers.of(rf"every other(?= (?:({DAYPART})|{WEEKDAY}|weekend)\b)")
def _every_other(parts: Parts, daypart: str | None) -> None:
    parts.once("period", (2, "day" if daypart else "week"))


@readers.of(rf"every ([2-5])th (?:{WEEKDAY}|weekend)(?!.*\b(?:month|year|{MONTH})\b)")
def _every_nth_weekday(parts: Parts, number: str) -> None:
    raise BadInput(f'It could mean every {number} weeks or once a month. Add "of the month", or count weeks.')


@readers.of(
    r"(?:on the|(?:at )?(?:the )?top of the) (0\.5 )?hour|(?:at )?(?::|xx:)([0-5]\d)"
    r"|at (\d\d?|half|quarter)(?: min)? past(?: the hour)?(?! \d| noon| midnight)"
)
def _past_each_hour(parts: Parts, half: str | None, digits: str | None, word: str | None) -> None:
    named = {"half": "30", "quarter": "15"}.get(word or "", word)
    parts.once("minute", 30 if half else int(digits or named or 0))


@readers.of(r"at (\d\d?) hour(?: ([0-5]\d))?|(?:at )?((?:0\d|1\d|2[0-3])[0-5]\d) hour(?! from| later)")
def _continental_clock(parts: Parts, hour: str | None, minute: str | None, military: str | None) -> None:
    parts.clocks.append(Clock.read(military or f"{hour:0>2}:{minute or '00'}"))


@readers.of(rf"(?:in )?(\d\d?) ({WEEKDAY}|weekend) (?:from now|from today|time)|in (\d\d?) ({WEEKDAY})")
def _counted_weekday(parts: Parts, *groups: str | None) -> None:
    number, name = filter(None, groups)
    parts.once("which", "coming")
    parts.weekdays += weekdays_in(name)
    parts.skip = int(number) - 1


@readers.of(r"(?:in |at )?(?:the )?(?:next|coming) hour")
def _next_hour(parts: Parts) -> None:
    parts.once("minute", 0)


@readers.of(
    rf"(?:in |after |within |for )?({DURATION})(?! past| to | until )"
    r"(?: (from now|later|time|ahead|out|ago|before|after|from))?"
)
def _offset(parts: Parts, text: str, word: str | None) -> None:
    length = Duration.read(text)
    parts.once("offset", -length if word in ("ago", "before") else length)
    parts.anchored = word in ("before", "after", "from")


@readers.of(r"in (?!2[01]\d\d)(\d+)(?::\d\d)?$")
def _offset_without_unit(parts: Parts, number: str) -> None:
    raise BadInput(f'It has no unit. Write "in {number} minutes" or "in {number} hours".')


@readers.of(r"now")
def _now(parts: Parts) -> None:
    parts.once("offset", Duration())
