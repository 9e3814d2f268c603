"""How long `strix import` and its Undo take for 5,000 rows, and what tasks and lists add to the prompt."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from benchmarks.rig import processor_time
from state import commands, kinds
from state.home import Home

ROWS = 5000
RULE = "FREQ=WEEKLY;BYDAY=SA"


def _day(number: int) -> date | None:
    """A third have a date within half a year of today. A fiftieth of all repeat, where the format can say so."""
    return datetime.now(UTC).date() + timedelta(days=number % 360 - 180) if number % 3 == 0 else None


def todoist(numbers: range) -> str:
    rows = [f"task,Task {n},A note,4,1,{_day(n) or '' if n % 50 else 'every saturday'}" for n in numbers]
    return "\n".join(["TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,DATE", *rows])


def ticktick(numbers: range) -> str:
    rows = [f"Home,Task {n},A note,{_day(n) or ''},{'' if n % 50 else RULE},0" for n in numbers]
    return "\n".join(["List Name,Title,Content,Due Date,Repeat,Status", *rows])


def google(numbers: range) -> str:
    items = [{"id": n, "title": f"Task {n}", "notes": "A note", "due": str(_day(n) or "")} for n in numbers]
    return json.dumps({"kind": "tasks#taskLists", "items": [{"title": "Home", "items": items}]})


def ical(numbers: range) -> str:
    lines = ["BEGIN:VCALENDAR"]
    for n in numbers:
        lines += ["BEGIN:VTODO", f"UID:{n}", f"SUMMARY:Task {n}", "DESCRIPTION:A note"]
        lines += [f"DUE;VALUE=DATE:{day:%Y%m%d}"] if (day := _day(n)) else []
        lines += ["END:VTODO"] if n % 50 else [f"RRULE:{RULE}", "END:VTODO"]
    return "\n".join([*lines, "END:VCALENDAR"])


def timed(home: Home, *words: str) -> str:
    """Processor time is given too, since a busy machine stretches only the other."""
    began, used = time.monotonic(), processor_time()
    environ = os.environ | {"STRIX_HOME": str(home.root)}
    subprocess.run([sys.executable, "-m", "cli", *words], env=environ, check=True, capture_output=True)
    used = processor_time() - used
    return f"{words[0]} {time.monotonic() - began:.2f} s ({used:.2f} s of processor time)"


def prompt_bytes(home: Home, kind: str) -> int:
    section = kinds.named(kind).prompt
    return len(section(home, "hello").encode()) if section else 0


def measure(folder: Path, write: Callable[[range], str]) -> None:
    home, file = Home.open(folder / write.__name__), folder / f"{write.__name__}.txt"
    file.write_text(write(range(ROWS)))
    imported, size = timed(home, "import", str(file)), prompt_bytes(home, "task")
    print(f"{write.__name__}: {imported}, {timed(home, 'undo')}; tasks take {size:,} bytes of the prompt")


def measure_lists(folder: Path) -> None:
    home = Home.open(folder / "lists")
    for numbers in (range(10), range(10, 100)):
        for number in numbers:
            items = [f"Item {item}" for item in range(100)]
            commands.call(commands.Request(home), "list", name=f"Number {number:03}", add=items)
        print(f"{numbers.stop} lists of 100 items take {prompt_bytes(home, 'list')} bytes of the prompt")


if __name__ == "__main__":
    print(f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        for writer in (todoist, ticktick, google, ical):
            measure(Path(scratch), writer)
        measure_lists(Path(scratch))
