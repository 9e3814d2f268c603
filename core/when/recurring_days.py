"""The days on which a rule falls: dateutil reads RFC 5545, and cronsim reads cron's day fields."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

# dateutil searches until the year 9999 for a day that may never come. The calendar repeats every 400
# years, so working this far ahead gives the same days and ends that search twenty times sooner.
_YEARS_AHEAD = 7_600
LAST_YEAR = 9_999 - _YEARS_AHEAD


def days_from(rule: str, anchor: date, start: date) -> Iterator[date]:
    """The rule's days from `start` on, and none before `anchor`. Its age costs nothing."""
    start = max(start, anchor)
    if start.year > LAST_YEAR:
        return iter(())
    return _rfc_days(rule, anchor, start) if rule.startswith("FREQ=") else _cron_days(rule, start)


def _cron_days(fields: str, start: date) -> Iterator[date]:
    from cronsim import CronSim

    eve = datetime.combine(start, time()) - timedelta(seconds=1)
    return (midnight.date() for midnight in CronSim(f"0 0 {fields}", eve))


def _rfc_days(rule: str, anchor: date, start: date) -> Iterator[date]:
    from dateutil.rrule import rrulestr

    parts = dict(part.split("=") for part in rule.split(";"))
    recent = _period_before(start, anchor, parts["FREQ"], int(parts.get("INTERVAL", 1)))
    ahead = datetime.combine(recent.replace(year=recent.year + _YEARS_AHEAD), time())
    days = (found.date().replace(year=found.year - _YEARS_AHEAD) for found in rrulestr(rule, dtstart=ahead))
    return (day for day in days if day >= start)


def _period_before(start: date, anchor: date, frequency: str, interval: int) -> date:
    """A day from which the rule runs in step with `anchor`. Rules name their days, so any will do."""
    if frequency == "DAILY":
        return start - timedelta(days=(start - anchor).days % interval)
    if frequency == "WEEKLY":  # a period earlier, as dateutil counts BYSETPOS from mid-week in its first
        return start - timedelta(days=(start - anchor).days % (7 * interval) + 7 * interval)
    if frequency == "YEARLY":
        return date(start.year - (start.year - anchor.year) % interval, 1, 1)
    month = start.year * 12 + start.month - 1
    month -= (month - (anchor.year * 12 + anchor.month - 1)) % interval
    return date(month // 12, month % 12 + 1, 1)
