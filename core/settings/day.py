"""Tasks, focus sessions and routines."""

from core.settings.declaring import area, setting


@area
class DaySettings:
    someday_days: float = setting(
        21.0, 'days untouched after which a task retires to "someday"; 0 is never', low=0
    )
    break_minutes: float = setting(5.0, "length of a break in a focus session", low=0.01, high=120)
