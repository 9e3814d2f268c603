"""When a message must wait, so that attention is protected whatever the model wants."""

from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from core.clock import day_around, friendly
from core.quiet import QuietHours
from core.settings import Settings

# reply: the model answers the person. receipt: code answers the person. asked: the output of work that
# they ordered. notice: code reports something on its own. unasked: the model speaks on its own.
Kind = Literal["reply", "receipt", "reminder", "nudge", "asked", "notice", "unasked"]


@dataclass(frozen=True)
class Hold:
    until: float
    why: str


@dataclass(frozen=True)
class Attention:
    """The state of the person's attention at one moment."""

    now: float
    zone: ZoneInfo
    settings: Settings
    quiet_until: float = 0
    unasked_today: int = 0
    daily_quiet: QuietHours | None = None  # windows that they named in chat
    focus: Hold | None = None  # like quiet, but asked for by a feature, such as a focus session
    meeting_until: float = 0
    lapsed: bool = False  # they have been silent for days

    def hold(
        self, kind: str, important: bool = False, insistent: bool = False, wanted: bool = False
    ) -> Hold | None:
        if kind in ("reply", "receipt"):
            return None
        if self.lapsed and kind in ("notice", "unasked") and not wanted:
            return Hold(self._midnight(), "it waits for the day's one message")
        if self.quiet_until > self.now and not important:
            return self._hold(self.quiet_until, "quiet was asked for")
        if self.focus and not important:
            return self._hold(self.focus.until, self.focus.why)
        if kind in ("nudge", "notice", "unasked") and not insistent and (end := self.quiet_hours_end()):
            return self._hold(end, "quiet hours")
        if kind == "nudge" and self.meeting_until > self.now:
            return self._hold(self.meeting_until, "an appointment")
        if kind == "unasked" and self.unasked_today >= self.settings.unasked_per_day:
            return self._hold(
                self._midnight(), f"the limit of {self.settings.unasked_per_day} unasked messages a day"
            )
        return None

    def quiet_hours_end(self) -> float | None:
        windows = filter(None, (self.settings.quiet_hours, self.daily_quiet))
        return max(filter(None, (hours.ends_after(self.now, self.zone) for hours in windows)), default=None)

    def _midnight(self) -> float:
        return day_around(self.now, self.zone)[1]

    def _hold(self, until: float, cause: str) -> Hold:
        return Hold(until, f"{cause}, until {friendly(until, self.now, self.zone)}")
