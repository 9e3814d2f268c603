"""Takes forgotten titles and places out of the calendars' copies, and keeps the next read from bringing them back."""

import hashlib
from functools import partial
from pathlib import Path

from state.calendars import calendars
from state.files.atomic import read_text, write_atomic
from state.home import Home
from state.memory.copies import Copy
from state.memory.sentences import GONE, Phrase


def find(home: Home, phrase: Phrase) -> list[Copy]:
    found = {
        path: lines
        for path in (calendars.copy_of(home, calendar.id) for calendar in calendars.listing(home))
        if (lines := {line for line in read_text(path, "").split("\n") if _has(line, phrase)})
    }
    where = "Those titles and places in Strix's copy of your calendar. The events keep their times."
    return [Copy(where, partial(_erase, home, found))] if found else []


def out_of_reach(home: Home, phrase: Phrase) -> list[str]:
    left = ["Your calendar itself: change the event there."] if find(home, phrase) else []
    if any(phrase.is_in_name(f"{calendar.name} {calendar.address}") for calendar in calendars.listing(home)):
        left.append("The name or the path of a calendar, until you remove it.")
    return left


def _has(line: str, phrase: Phrase) -> bool:
    words = line.partition(":")[2].replace("\\n", " ").replace("\\", "")
    return _name(line) in ("SUMMARY", "LOCATION", "DESCRIPTION") and phrase.is_in(words)


def _name(line: str) -> str:
    return line.partition(":")[0].partition(";")[0].strip().upper()


def _erase(home: Home, found: dict[Path, set[str]]) -> None:
    # The reader in activities/sources/ical_reader.py makes the same digests.
    digests = {hashlib.sha256(line.encode()).hexdigest()[:16] for lines in found.values() for line in lines}
    home.ledger.put(calendars.FORGOTTEN, sorted(digests.union(calendars.forgotten(home))))
    for path, gone in found.items():
        lines = (f"{_name(line)}:{GONE}" if line in gone else line for line in read_text(path).split("\n"))
        write_atomic(path, "\n".join(lines), mode=0o600)
