"""Routine files: state/routines/NAME.md, a list item for each step, read as people type them."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput, StrixError
from core.text import decode, nearest, one_line
from core.when import parse_duration, parse_until
from state.home import Home
from state.workspace import workspace

FOLDER = "state/routines"
MAX_BYTES = 64 * 1024
MAX_STEPS = 100
MAX_STEP_TEXT = 300
LONGEST_STEP = 8 * 3600

# Compiled when they are first used, since `strix now` imports this file too.
_BOX = (
    r"(?:\\?\[[ xX/>!?*✓✔-]?\\?\]|[☐☑☒✅✓✔✗✘❌⬜⬛🔲🔳□■▢▫▪◻◼◽◾○●◯⚪][\ufe0e\ufe0f]?"
    r"|(?:TODO|DOING|DONE)(?= )|\{\{\[\[(?:TODO|DONE)\]\]\}\})"
)
_CANCELLED = r"\s*\S*\s*\[-\]"
_MARK = r"(?:[-+]|\*(?=\s)|[•◦‣·–—]|(?i:step )?\(?\d{1,3}(?:[.):](?!\d)| -(?=\s)))"
_ITEM = rf"\s*(?:{_MARK}\s*{_BOX}?|{_BOX})\s*(.*)"
_UNIT = r"(?:h(?:ou)?rs?|h|min(?:ute)?s?|m|sec(?:ond)?s?|s)(?![a-z])\.?"
_NUMBER = r"\d+(?:[.,]\d+)?"
# Of a range such as "5-10 min", the longer end counts.
_LENGTH = rf"(?:~|about |approx\.? )? ?(?:\d+ ?(?:-|–|to) ?)?((?:{_NUMBER} ?{_UNIT} ?)+(?:\d\d)?)"
_BREAK = r"[\s,:;|@–—-]"
_TIMED = (
    rf"[(\[] ?{_LENGTH}[)\]]",
    r"\(((?:half an|an?) (?:hour|minute))\)",
    rf"(?:{_BREAK}+|\bfor )[*_]*{_LENGTH}[*_]*$",
    rf"^{_LENGTH}[:,|–—-]+ ",
)
_LEAVING = (
    r"(?i)\b(?:out(?: of)?(?: the)?(?: door| house)?|leave(?: the house| home)?|finish(?:ed)?|done)"
    r"\W+(?:by|at)\W+(\d{1,4}(?:[:.]\d\d)?(?: ?[ap]\.?m\b)?)"
)


@dataclass(frozen=True)
class Step:
    text: str
    seconds: float | None = None
    tracker: int | None = None  # passing the step logs it


@dataclass(frozen=True)
class Routine:
    name: str
    steps: list[Step]
    leave_by: str = ""  # a time of day, as written


def names(home: Home) -> list[str]:
    return sorted(_paths(home))


def path_of(home: Home, name: str) -> str:
    """Case, hyphens and a closing "routine" do not count."""
    paths = _paths(home)
    known, wanted = {_key(found): found for found in paths}, _key(name)
    found = name if name in paths else known.get(wanted) or known.get(wanted.removesuffix(" routine"))
    if found is None:
        close = nearest(wanted, known)
        hint = f"Did you mean {known[close]}?" if close else f"Write its steps as a list in {FOLDER}/NAME.md."
        others = f" There are: {one_line(', '.join(sorted(paths)), 200)}." if paths and not close else ""
        raise BadInput(f"There is no routine {one_line(name)!r}. {hint}{others}")
    return paths[found]


def read(home: Home, name: str) -> Routine:
    """Raises BadInput that names the file, the line and the fix."""
    path = path_of(home, name)
    text = decode(workspace.read_bytes(home, path, MAX_BYTES))
    try:
        return from_text(PurePosixPath(path).stem, text)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def from_text(name: str, text: str) -> Routine:
    """Headings and prose are passed over, but for a line such as "Out of the door by 08:10"."""
    if "\0" in text:
        raise BadInput("It is not a text file. Save it as plain text.")
    steps: list[Step] = []
    leave_by = ""
    for number, line in enumerate(_lines(text), 1):
        item = re.fullmatch(_ITEM, line)
        words = " ".join((item[1] if item else line).split())
        # Within a step, as in "take the bins out by 7", it is about that step alone.
        if leaving := (re.match if item else re.search)(_LEAVING, words):
            leave_by = _time_of_day(leaving[1], number)
        is_struck = re.fullmatch("~~.*~~", words) or re.match(_CANCELLED, line)
        if item and re.search(r"[^-*_\s]", words) and not is_struck:
            steps.append(_step(words, number))
    if not steps:
        raise BadInput('It has no steps. Write each on a line of its own, such as "- Shower (10m)".')
    if len(steps) > MAX_STEPS:
        raise BadInput(f"It has {len(steps)} steps, and a routine can have {MAX_STEPS}. Split it in two.")
    return Routine(name, steps, leave_by)


def _lines(text: str) -> list[str]:
    """Without front matter and comments, and with wrapped items joined. Every line keeps its number."""
    hidden = r"(?s)\A---\n\w+:.*?\n---\n|<!--.*?(?:-->|\Z)"
    lines = re.sub(hidden, lambda found: "\n" * found[0].count("\n"), text.replace("\u200b", "")).split("\n")
    for at in range(len(lines) - 1, 0, -1):
        if lines[at][:1].isspace() and lines[at - 1].strip() and not re.fullmatch(_ITEM, lines[at]):
            lines[at - 1], lines[at] = lines[at - 1] + lines[at], ""
    return lines


def _step(words: str, number: int) -> Step:
    if len(words) > MAX_STEP_TEXT:
        raise BadInput(f"Line {number} has {len(words)} characters, and a step can have {MAX_STEP_TEXT}.")
    timed = next(filter(None, (re.search(pattern, words, re.I) for pattern in _TIMED)), None)
    if timed is None or re.fullmatch(r"\s\d{3,} ?m", timed[0]):  # "Swim 400m" is a distance
        return Step(words)
    seconds = 0.0
    with suppress(BadInput):
        seconds = parse_duration(timed[1].replace(",", ".").strip(". "))
    if not 0 < seconds <= LONGEST_STEP:
        raise BadInput(
            f'Line {number}: a step cannot take "{timed[1].strip()}". Give 1s to 8h, as in "(10m)".'
        )
    rest = f"{words[: timed.start()].strip()} {words[timed.end() :].strip()}".strip(" .").removesuffix(" for")
    return Step(rest or words, seconds)


def _time_of_day(words: str, number: int) -> str:
    try:
        parse_until(words, clock.now(), ZoneInfo("UTC"))
    except BadInput:
        raise BadInput(f'Line {number}: "{words}" is not a time of day. Write one such as 08:10.') from None
    return words


def _paths(home: Home) -> dict[str, str]:
    if not (home.workspace / FOLDER).exists():  # each prompt asks, and the error for that takes long to word
        return {}
    with suppress(StrixError, OSError):
        files = (PurePosixPath(path) for path, _ in workspace.walk(home, FOLDER))
        return {
            file.stem: str(file)
            for file in files
            if file.suffix.lower() in (".md", ".txt") and not file.name.startswith(".")
        }
    return {}


def _key(name: str) -> str:
    name = unicodedata.normalize("NFC", name[:200])  # macOS names files with their accents apart
    return " ".join(re.sub(r"(?i)\.md$|[-_]", " ", name).casefold().split())
