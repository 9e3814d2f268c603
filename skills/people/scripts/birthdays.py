"""Lists the coming birthdays in state/people/."""

import argparse
import calendar
import re
from datetime import date, datetime
from pathlib import Path

import ftfy
from dateutil import parser as dates

NO_YEAR = 4  # a leap year that nobody was born in


def text_of(path: Path) -> str:
    return ftfy.guess_bytes(path.read_bytes())[0].lstrip("\ufeff").replace("\r", "\n")


def born(text: str) -> date:
    """Raises ValueError for what could be either of two days, such as 03/04."""
    if plain := re.match(r"(?:(\d{4})-)?(\d\d)-(\d\d)(?![\d-])", text):
        return date(int(plain[1] or NO_YEAR), int(plain[2]), int(plain[3]))
    # Two readings with other defaults disagree when the day or month is missing, or their order unclear.
    one = dates.parse(text, default=datetime(NO_YEAR, 1, 1), dayfirst=True)  # noqa: DTZ001
    other = dates.parse(text, default=datetime(NO_YEAR, 12, 2))  # noqa: DTZ001
    if one != other:
        raise ValueError(text)
    return one.date()


def next_birthday(birth: date, today: date) -> date:
    days = (
        date(year, birth.month, min(birth.day, calendar.monthrange(year, birth.month)[1]))
        for year in (today.year, today.year + 1)
    )
    return next(day for day in days if day >= today)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--today", type=date.fromisoformat, default=datetime.now().astimezone().date())
    given = parser.parse_args()
    coming = []
    for path in sorted(path for path in Path("state/people").glob("*.md") if path.is_file()):
        if not (
            line := re.search(r"(?im)^[\s*-]*(?:birthday|born)[\s*]*:[ \t*\u00a0]*(\S.*)", text_of(path))
        ):
            continue
        try:
            birth = born(line[1].strip())
        except (ValueError, OverflowError):
            print(f"{path}: cannot be sure of {line[1].strip()!r}. Write it as MM-DD or YYYY-MM-DD.")
            continue
        if ((day := next_birthday(birth, given.today)) - given.today).days <= given.days:
            age = "" if birth.year == NO_YEAR else f", turns {day.year - birth.year}"
            coming.append(f"{day} {day:%a}: {path.stem}{age}")
    print("\n".join(sorted(coming)) or f"No birthday in the next {given.days} days.")


if __name__ == "__main__":
    main()
