"""Groups recent events by kind, or finds jobs that have lost their purpose."""

import argparse
import difflib
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

MOST_GROUPS = 25
_JOB = re.compile(r"(?s)<!-- A copy, for reading.*?\nWhen: (.*?)\nNext: .*?\n\n(.*)")
_PATH = re.compile(r"\b(?:state|skills|blocks)/[\w./-]*\w\.\w+")


def logged(since: datetime) -> Iterator[tuple[datetime, str, str]]:
    for path in sorted(Path("state/logs").glob("events*.jsonl")):
        for line in path.read_text(encoding="utf-8-sig", errors="replace").split("\n"):
            try:
                event = json.loads(line)
                at = datetime.fromisoformat(event["t"])
            except (ValueError, KeyError, TypeError):
                continue  # a line torn by a crash
            if (at := at if at.tzinfo else at.replace(tzinfo=UTC)) >= since:
                yield at.astimezone(), str(event.get("type", "note")), str(event.get("message", ""))


def events(days: int) -> Iterator[str]:
    """Errors first, then the most frequent. Messages that differ only in numbers count as one."""
    groups = defaultdict(list)
    for at, kind, message in sorted(logged(datetime.now(UTC) - timedelta(days=days))):
        groups[kind, re.sub(r"\d+", "#", message)[:120]].append((at, message))
    ranked = sorted(groups.items(), key=lambda group: (group[0][0] != "error", -len(group[1])))
    for (kind, _), seen in ranked[:MOST_GROUPS]:
        (first, _), (last, message) = seen[0], seen[-1]
        yield f"{len(seen)}x {kind}, {first:%d %b %H:%M} to {last:%d %b %H:%M}: {message[:300]}"


def jobs() -> Iterator[str]:
    found = {}
    for path in sorted(path for path in Path("state/jobs").glob("*") if path.is_file()):
        if not (job := _JOB.search(path.read_text(encoding="utf-8", errors="replace"))):
            yield f"{path} is only a note: no job runs from it."
            continue
        name = path.name.partition(".")[0]
        found[name] = job[1], job[2].casefold().split()
        for named in dict.fromkeys(_PATH.findall(job[2])):
            if not Path(named).exists():
                yield f"{name} names {named}, which does not exist."
    for (one, (when, words)), (other, (other_when, other_words)) in itertools.combinations(found.items(), 2):
        if difflib.SequenceMatcher(None, words, other_words).ratio() > 0.8:
            yield f"{one} ({when}) and {other} ({other_when}) have nearly the same prompt."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("events", "jobs"))
    parser.add_argument("--days", type=int, default=7)
    given = parser.parse_args()
    print("\n".join(events(given.days) if given.what == "events" else jobs()) or "Nothing found.")


if __name__ == "__main__":
    main()
