"""Long-range memory: the notes on the last few weeks, and on the months before them."""

from core.text import one_line, titled
from state.home import Home
from state.memory.summaries import notes
from state.memory.summaries.spans import FOLDER, Span
from state.runs.runs import Run

ORDER = 55
WEEKS = 4
ROOM, NOTE_ROOM = 6_000, 900  # characters


def section(home: Home, run: Run) -> str:
    spans, lines, room = _covering(notes.written(home)), [], ROOM
    left_out = len(spans)
    for span in spans:
        text = notes.read(home, span)
        line = f"{span.title}: {one_line(text, NOTE_ROOM)}"
        if (room := room - len(line)) < 0:
            break
        if text:
            lines.append(line)
        left_out -= 1
    return titled(
        "Your notes on earlier weeks and months, newest first", lines, left_out, f"recall, or {FOLDER}/"
    )


def _covering(written: list[Span]) -> list[Span]:
    """The last weeks, then months. An older week stands in for a month that has no note."""
    recent = [span for span in written if span.length == "week"][:WEEKS]
    return [
        span
        for span in written
        if span in recent
        or (span.month not in written if span.length == "week" else not set(span.weeks) <= set(recent))
    ]
