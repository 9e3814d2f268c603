"""Takes forgotten titles and places out of the calendars' copies, and keeps the next read from bringing them back."""

import hmac
import re
import secrets
from functools import partial
from pathlib import Path

from state.calendars import calendars
from state.files.atomic import read_text, write_atomic
from state.home import Home
from state.memory.copies import Copy, on_find, on_out_of_reach
from state.memory.sentences import GONE, Phrase

# All but the first two are only in a copy that was kept before an upgrade, and has not been read since.
_WORDED = re.compile(
    "SUMMARY|LOCATION|DESCRIPTION|X-ALT-DESC|COMMENT|ATTENDEE|ORGANIZER|CONTACT|CATEGORIES|URL"
)


@on_find.listen
def find(home: Home, phrase: Phrase) -> list[Copy]:
    found = {
        path: lines
        for path in (calendars.copy_of(home, calendar.id) for calendar in calendars.listing(home))
        if (lines := {line for line in _lines(path) if _has(line, phrase)})
    }
    where = "Those titles and places in Strix's copy of your calendar. The events keep their times."
    return [Copy(where, partial(_erase, home, found))] if found else []


@on_out_of_reach.listen
def out_of_reach(home: Home, phrase: Phrase) -> list[str]:
    left = ["Your calendar itself: change the event there."] if find(home, phrase) else []
    if any(phrase.is_in_name(f"{calendar.name} {calendar.address}") for calendar in calendars.listing(home)):
        left.append("The name or the path of a calendar, until you remove it.")
    return left


def _lines(path: Path) -> list[str]:
    return re.sub(r"\n[ \t]", "", read_text(path, "")).split("\n")


def _has(line: str, phrase: Phrase) -> bool:
    name = _name(line)
    return bool(_WORDED.fullmatch(name)) and phrase.is_in(
        line[len(name) :].replace("\\n", " ").replace("\\", "")
    )


def _name(line: str) -> str:
    return line.partition(":")[0].partition(";")[0].strip().upper()


def _erase(home: Home, found: dict[Path, set[str]]) -> None:
    # The reader in activities/sources/ical/lines.py makes the same digests.
    known, every = calendars.forgotten(home), set().union(*found.values())
    salt = next(iter(known), None) or secrets.token_hex(16)
    digests = {hmac.digest(salt.encode(), line.encode(), "sha256").hex()[:16] for line in every}
    home.ledger.put(calendars.FORGOTTEN, {salt: sorted(digests.union(known.get(salt, [])))})
    for path, gone in found.items():
        lines = (f"{_name(line)}:{GONE}" if line in gone else line for line in _lines(path))
        write_atomic(path, "\n".join(lines), mode=0o600)
