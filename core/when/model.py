"""A time or a series of times, in a form that the ledger can keep."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from core.clock import iso
from core.errors import BadInput
from core.when.rules import Calendar, Interval, Rule
from core.when.zones import stored_zone

_KINDS = {"interval": Interval, "calendar": Calendar}


@dataclass(frozen=True)
class When:
    phrase: str
    first: float
    rule: Rule | None = None
    zone: str = ""  # set only if the phrase named one; otherwise a repeat travels with the person

    @staticmethod
    def at(instant: float) -> "When":
        return When(iso(instant), instant)

    @property
    def repeats(self) -> bool:
        return self.rule is not None

    def moved(self, due: float, old: ZoneInfo, new: ZoneInfo) -> float | None:
        """The same occurrence on the new zone's clock, so that a day's dose is neither skipped nor doubled.

        It is None for a one-off, and for a rule that names its own zone or counts hours.
        """
        if not self.repeats or self.next_after(due - 1, new) == due:
            return None
        same_reading = datetime.fromtimestamp(due, old).replace(tzinfo=new).timestamp()
        rule = self.rule
        if isinstance(rule, Calendar):  # further east, its very first time comes before the rule began
            rule = replace(rule, since=min(rule.since, same_reading - 1))
        return replace(self, rule=rule).next_after(same_reading - 1, new)

    def next_after(self, instant: float, zone: ZoneInfo) -> float | None:
        """The first occurrence later than `instant`, or None when there are no more."""
        if self.rule is None:
            return self.first if self.first > instant else None
        return self.rule.next_after(instant, stored_zone(self.zone) if self.zone else zone)

    def times(self, zone: ZoneInfo) -> Iterator[float]:
        """Every occurrence from the first, which may be without end."""
        instant = self.first
        while instant is not None:
            yield instant
            instant = self.next_after(instant, zone)

    def dump(self) -> str:
        """The meaning is stored beside the words, so a later change of grammar cannot move a reminder."""
        stored = {"phrase": self.phrase, "first": self.first, "zone": self.zone}
        if self.rule:
            stored["interval" if isinstance(self.rule, Interval) else "calendar"] = asdict(self.rule)
        return json.dumps(stored)

    @staticmethod
    def load(text: str) -> "When":
        stored = json.loads(text)
        rule = next((kind(**stored[name]) for name, kind in _KINDS.items() if name in stored), None)
        return When(stored["phrase"], stored["first"], rule, stored["zone"])


class TwoReadings(BadInput):
    """The phrase can mean each of `readings`, earliest first."""

    def __init__(self, message: str, readings: Iterable[When] = ()) -> None:
        super().__init__(message)
        self.readings = list(readings)


class InThePast(BadInput):
    """The phrase is a time, but one that has gone."""
