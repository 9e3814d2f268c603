"""When Strix speaks, and when it keeps quiet."""

from core.quiet import QuietHours
from core.settings.declaring import area, setting

_NIGHT = QuietHours.parse("22:00-08:00")
_WINDOWS = "daily windows, with commas between them, or `off`"


@area
class AttentionSettings:
    quiet_hours: QuietHours | None = setting(_NIGHT, _WINDOWS, parse=QuietHours.parse)
    unasked_per_day: int = setting(3, "messages a day that you did not ask for", low=0)
    nudge_minutes: float = setting(30.0, "wait before a nudge; important: 0.5 and 1.5 times it", low=0.01)
    lapse_days: float = setting(3.0, "days of silence after which Strix backs off; 0 is never", low=0)
    late_seconds: float = setting(15.0, "delay past which a reminder is labelled late", low=1)
    perch_minutes: float = setting(120.0, "time between perch ticks; 0 turns them off", low=0)
    perch_roam_per_day: int = setting(1, "ticks a day that may call the model with nothing waiting", low=0)
