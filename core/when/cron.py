"""Cron lines, meaning what they mean in a crontab."""

import re
from datetime import datetime, timedelta, tzinfo

from core.errors import BadInput
from core.when.rules import Calendar

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FIELDS = "minute, hour, day of month, month, weekday"


def is_cron(text: str) -> bool:
    fields = text.split()
    numeric = [bool(re.fullmatch(r"[\d*?,/#LW-]+", field, re.I)) for field in fields]
    if re.fullmatch(r"@[a-z]{5,}", text, re.I) and text.lower() != "@midday":
        return True
    return len(fields) >= 3 and all(numeric[:2]) and ("*" in text or (len(fields) >= 5 and numeric[2]))


def read_cron(text: str, now: float, zone: tzinfo) -> Calendar:
    from cronsim import CronSim, CronSimError

    fields = _five_fields(text)
    today = datetime.fromtimestamp(now, zone)
    try:
        line = CronSim(" ".join(fields), today)
    except CronSimError as error:
        if "day-of-month" in str(error) and fields[2] in ("30", "31", "30,31", "30-31"):
            raise BadInput(
                f"It never fires: that month has no day {fields[2]}. L means the last day."
            ) from None
        raise BadInput(f"{error} in this cron line. Its five fields are {_FIELDS}.") from None
    times = sorted(hour * 3600 + minute * 60 for hour in line.hours for minute in line.minutes)
    anchor = (today.date() - timedelta(days=1)).isoformat()
    return Calendar([" ".join(fields[2:])], anchor, times, now, all_day=len(line.hours) == 24)


def _five_fields(text: str) -> list[str]:
    if text.startswith("@") and text.lower() not in _NICKNAMES:
        raise BadInput(f"It is no cron schedule. Use {', '.join(_NICKNAMES)} or five fields.")
    line = _NICKNAMES.get(text.lower(), text).upper().replace("?", "*")
    line = re.sub(r"\b(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*DAY\b", r"\1", line)
    fields = re.sub(r"(?<!SUN)-SUN\b", "-7", line).split()
    if len(fields) in (6, 7):
        raise BadInput(
            f"A cron line of {'six' if len(fields) == 6 else 'seven'} fields is ambiguous: the extra may be "
            f"seconds, a year or a command. Use five: {_FIELDS}."
        )
    if len(fields) != 5:
        raise BadInput(f"A cron line has five fields ({_FIELDS}); this has {len(fields)}.")
    return fields
