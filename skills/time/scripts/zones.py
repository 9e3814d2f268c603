"""Converts a time between zones, or measures from one time to another. TZ names the person's zone."""

import argparse
import os
import sys
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones


def zone(name: str) -> ZoneInfo:
    """An IANA name, or the city in one."""
    wanted, names = name.strip().casefold().replace(" ", "_"), sorted(available_timezones())
    for known in names:
        # "EST" and the like are fixed offsets here, though people say them all year.
        if ("/" in known or known == "UTC") and wanted in (
            known.casefold(),
            known.casefold().rpartition("/")[2],
        ):
            return ZoneInfo(known)
    sys.exit(f"Unknown zone {name!r}. Use an IANA name, such as America/New_York.")


def moment(text: str, where: ZoneInfo) -> datetime:
    if text == "now":
        return datetime.now(where)
    try:
        at = datetime.fromisoformat(text)
    except ValueError:
        sys.exit(f"Cannot read {text!r}. Write it like 2027-03-16 15:00, or now.")
    if at.tzinfo:
        return at.astimezone(where)
    first, second = (at.replace(tzinfo=where, fold=fold) for fold in (0, 1))
    if first.astimezone(UTC).astimezone(where).replace(tzinfo=None) != at:
        sys.exit(f"{text} is skipped in {where}: the clocks go forward then.")
    if first.utcoffset() != second.utcoffset():
        sys.exit(f"{text} comes twice in {where}. Give {first.isoformat()} or {second.isoformat()}.")
    return first


def between(start: datetime, end: datetime) -> str:
    minutes = round((end.timestamp() - start.timestamp()) / 60)
    hours, rest = divmod(abs(minutes), 60)
    days = abs((end.date() - start.date()).days)
    return f"{days} calendar days ({hours} h {rest} min) {'earlier' if minutes < 0 else 'later'}"


def main() -> None:
    own = os.environ.get("TZ") or "UTC"
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    converting, measuring = commands.add_parser("convert"), commands.add_parser("between")
    converting.add_argument("time")
    converting.add_argument("--to", nargs="+", type=zone, default=[ZoneInfo(own)])
    measuring.add_argument("times", nargs=2)
    for command in (converting, measuring):
        command.add_argument("--from", dest="source", type=zone, default=ZoneInfo(own))
    given = parser.parse_args()
    if given.command == "between":
        print(between(*(moment(text, given.source) for text in given.times)))
        return
    at = moment(given.time, given.source)
    for target in given.to:
        print(f"{at.astimezone(target):%a %Y-%m-%d %H:%M %Z (%z)} {target}")


if __name__ == "__main__":
    main()
