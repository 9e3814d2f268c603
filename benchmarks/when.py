"""Scores the time grammar on a set of labelled phrases: `python -m benchmarks.when SET.json [--show]`.

The set is a JSON list. Each case has `text` (or `expr`), `now` (ISO 8601) and `zone`, and one kind of answer:
`accept`, the first and last instant that count as right, or `times`, the first occurrences, where a bare
date accepts any hour. `also` lists other right answers, and `ends` says that nothing may follow. A case with
`refuse` is right if it is refused.
"""

import argparse
import json
from collections import Counter
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from core.clock import iso, load_zone
from core.errors import BadInput
from core.when import When, parse


def instant(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def is_right(case: dict[str, Any], when: When, zone: ZoneInfo) -> bool:
    if "refuse" in case:
        return False
    if "accept" in case:
        first, last = map(instant, case["accept"])
        return not when.repeats and first <= when.first <= last
    answers = [case["times"], *case.get("also", [])]
    return (when.repeats or "expr" in case) and any(
        begins_with(when, zone, times, case.get("ends", False)) for times in answers
    )


def begins_with(when: When, zone: ZoneInfo, times: list[str], ends: bool) -> bool:
    found = list(islice(when.times(zone), len(times) + ends))
    return len(found) == len(times) and all(
        at == instant(wanted) if "T" in wanted else iso(at, zone).startswith(wanted)
        for at, wanted in zip(found, times, strict=True)
    )


def judge(case: dict[str, Any]) -> tuple[str, str]:
    """The verdict, and what Strix made of the phrase."""
    text = case.get("text") or case["expr"]
    try:
        zone = load_zone(case["zone"])
        when = parse(text, instant(case["now"]), zone)
    except BadInput as error:
        return "right" if "refuse" in case else "refused", str(error)
    times = ", ".join(iso(at, zone) for at in islice(when.times(zone), 3))
    return "right" if is_right(case, when, zone) else "wrong", f'"{text}" is {times}'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--show", action="store_true", help="list each phrase that is not right")
    options = parser.parse_args()
    verdicts = [judge(case) for case in json.loads(options.set.read_bytes())]
    for verdict, reading in verdicts:
        if options.show and verdict != "right":
            print(f"{verdict}: {reading}")
    counts = Counter(verdict for verdict, _ in verdicts)
    for verdict in ("right", "refused", "wrong"):
        print(f"{verdict:8}{counts[verdict]:5} {counts[verdict] / len(verdicts):6.1%}")


if __name__ == "__main__":
    main()
