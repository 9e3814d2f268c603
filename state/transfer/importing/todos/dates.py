"""A to-do's dates and repeat, as the columns of a task."""

import re
from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from core.when.rfc5545 import WEEKDAY_CODES, is_rfc5545
from state.home import Home
from state.tasks import repeats
from state.tasks.tasks import END_OF_DAY
from state.transfer.importing.todos.export import Moment, Todo

YEARS = range(1971, 2200)
_UNITS = {"HOURLY": "hour", "DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_WEEKDAYS: dict[str, str] = dict(
    zip(WEEKDAY_CODES, ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"), strict=True)
)
_LAST_SECOND = time.fromisoformat(f"{END_OF_DAY}:59")
Columns = dict[str, Any]


class Dates:
    """For one import. It remembers each repeat that it has read, since reading one is slow and many are alike."""

    def __init__(self, home: Home) -> None:
        self.home, self.zone, self.now = home, home.zone(), clock.now()
        self.today = self.day(clock.local(self.now, self.zone))
        self._repeats: dict[str, Columns] = {}

    def day(self, moment: Moment) -> date:
        if not isinstance(moment, datetime):
            return moment
        return (moment.astimezone(self.zone) if moment.tzinfo else moment).date()

    def instant(self, moment: Moment) -> float:
        """A day with no time lasts to its end."""
        if moment.year not in YEARS:
            raise BadInput("That year is too far off.")
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, _LAST_SECOND)
        return moment.replace(tzinfo=moment.tzinfo or self.zone).timestamp()

    def columns(self, todo: Todo) -> Columns:
        if todo.every:
            with todo.reading("repeat", todo.every):
                return self._repeating(todo)
        columns: Columns = {}
        if todo.due:
            with todo.reading("due date", todo.due):
                columns["due"] = self.instant(todo.due)
        if todo.start:
            with todo.reading("start date", todo.start):
                at = self.instant(todo.start)
                columns["planned"] = self.day(todo.start).isoformat()
                if isinstance(todo.start, datetime) and at > self.now:
                    columns["slot"] = at
        return columns

    def _repeating(self, todo: Todo) -> Columns:
        """The round that was open in the other app is the first here. One that was missed waits."""
        if not is_rfc5545(todo.every):
            return self._read(todo.every) | ({"due": self.instant(todo.due)} if todo.due else {})
        rule, first = re.sub(r"(?i)^RRULE:", "", todo.every), todo.start or todo.due or self.today
        columns = self._read(f"{self._start(first)} RRULE:{rule}") | {"every": in_words(rule)}
        if todo.is_caught_up or not (todo.start or todo.due):
            return columns
        open_round = max(self.day(first), self.today).isoformat()
        if open_round < columns["planned"]:
            return columns | {"planned": open_round, "round_at": None, "slot": None}
        # A deadline is brought up in each round, which suits the rent and would be a flood for daily habits.
        if todo.due and self.day(first) >= self.today and re.search("(?i)=(?:MONTH|YEAR)LY", rule):
            columns["due"] = self.instant(todo.due)
        return columns

    def _start(self, first: Moment) -> str:
        if not isinstance(first, datetime):
            return f"DTSTART:{first:%Y%m%d}T{END_OF_DAY.replace(':', '')}00"
        # The rule's weekdays are those of its own zone.
        if isinstance(first.tzinfo, ZoneInfo) and first.tzinfo.key not in ("UTC", self.zone.key):
            return f"DTSTART;TZID={first.tzinfo.key}:{first:%Y%m%dT%H%M%S}"
        return f"DTSTART:{clock.local(self.instant(first), self.zone):%Y%m%dT%H%M%S}"

    def _read(self, phrase: str) -> Columns:
        if phrase not in self._repeats:
            self._repeats[phrase] = repeats.read(self.home, phrase, self.now)
        return dict(self._repeats[phrase])


def in_words(rule: str) -> str:
    """Such as "every 2 weeks on Mon, Thu". A rule that says more than that is shown as it is."""
    parts = {
        name: value for name, _, value in (part.partition("=") for part in rule.upper().split(";") if part)
    }
    days = parts.get("BYDAY", "").split(",") if "BYDAY" in parts else []
    unit, step = _UNITS.get(parts["FREQ"]), int(parts.get("INTERVAL", 1))
    is_plain = parts.keys() <= {"FREQ", "INTERVAL", "WKST", "BYDAY", "BYMONTHDAY", "UNTIL", "COUNT"}
    if not (unit and is_plain and set(days) <= _WEEKDAYS.keys()) or "-" in parts.get("BYMONTHDAY", ""):
        return rule
    words = [f"every {unit}" if step == 1 else f"every {step} {unit}s"]
    if days:
        words.append(f"on {', '.join(_WEEKDAYS[day] for day in days)}")
    if "BYMONTHDAY" in parts:
        words.append(f"on day {parts['BYMONTHDAY']}")
    if "UNTIL" in parts:
        words.append(f"until {date.fromisoformat(parts['UNTIL'][:8])}")
    if "COUNT" in parts:
        words.append(f"for {parts['COUNT']} times")
    return " ".join(words)
