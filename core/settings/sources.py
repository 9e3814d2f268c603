"""Calendars, mail, watched pages and cues."""

from core.settings.declaring import area, setting


@area
class SourceSettings:
    calendar_minutes: float = setting(10.0, "time between reads of each calendar", low=0.02, high=1440)
    mail_minutes: float = setting(5.0, "time between looks for new mail", low=0.02, high=1440)
    mail_calls_per_day: int = setting(40, "most model calls a day for reading mail", low=0)
    watch_least_minutes: float = setting(5.0, "shortest time between looks at a watched page", low=0.02)
    cue_hours: float = setting(
        24.0, "wait for a cue, if the reminder names no fallback", low=0.001, high=8760
    )
