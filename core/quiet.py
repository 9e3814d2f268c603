"""The daily windows in which Strix keeps unasked messages to itself."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from core.clock import local

_CLOCK = r"(\d{1,2})(?:[:.](\d\d))?\s*([ap]m)?"


@dataclass(frozen=True)
class QuietHours:
    start: time
    end: time
    others: "tuple[QuietHours, ...]" = ()

    @staticmethod
    def parse(text: str) -> "QuietHours | None":
        text = text.strip().lower()
        if text in {"off", "none", "false", "no"}:
            return None
        first, *others = map(_window, re.split(r"\s*(?:[,;]\s*(?:and )?| and )\s*", text.strip(",; ")))
        return QuietHours(first.start, first.end, tuple(others))

    def ends_after(self, now: float, zone: ZoneInfo) -> float | None:
        """When the quiet around `now` ends, through windows that touch; None outside them."""
        windows, end = (self, *self.others), now
        for _ in windows:  # bounded, since windows can cover the whole day
            end = max(window._own_end(end, zone) or end for window in windows)
        return end if end > now else None

    def _own_end(self, now: float, zone: ZoneInfo) -> float | None:
        at = local(now, zone)
        started, ended = at.time() >= self.start, at.time() >= self.end
        overnight = self.start > self.end
        if not ((started or not ended) if overnight else (started and not ended)):
            return None
        day = at.date() + timedelta(days=1 if overnight and started else 0)
        # On the night that an hour repeats, the first reading of the end may be behind us.
        ends = (datetime.combine(day, self.end.replace(fold=fold), zone).timestamp() for fold in (0, 1))
        return next((end for end in ends if end > now), None)

    def __str__(self) -> str:
        return ", ".join(f"{window.start:%H:%M}-{window.end:%H:%M}" for window in (self, *self.others))


def _window(text: str) -> QuietHours:
    match = re.fullmatch(rf"(?:from )?{_CLOCK}\s*(?:-|–|—|to)\s*{_CLOCK}", text)
    if not match:
        raise ValueError("write it like 22:00-08:00, with commas between several, or off")
    hours = QuietHours(_time(*match.groups()[:3]), _time(*match.groups()[3:]))
    if hours.start == hours.end:
        raise ValueError("it starts and ends at the same time; write it like 22:00-08:00, or off")
    return hours


def _time(hour: str, minute: str | None, half: str | None) -> time:
    hours = int(hour) % 12 + (12 if half == "pm" else 0) if half and int(hour) <= 12 else int(hour)
    return time(0 if hours == 24 else hours, int(minute or 0))
