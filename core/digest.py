"""The words of a post: one item as it stands, several as a digest, or a reply with its receipts."""

from collections import Counter
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from core.clock import friendly

MANY = 3  # receipts of one kind, from which on they are summed up


@dataclass(frozen=True)
class Item:
    kind: str
    text: str
    due: float
    reminder: int | None = None
    held: bool = False
    gist: str = ""  # stands for many like it, with {} for their number


def word(items: list[Item], now: float, zone: ZoneInfo, late_seconds: float) -> str:
    lines = [_line(item, now, zone, late_seconds) for item in items]
    if len(items) == 1:
        return lines[0]
    waited = any(now - item.due > late_seconds for item in items)
    if any("\n" in line for line, item in zip(lines, items, strict=True) if item.reminder is None):
        return "\n\n".join(lines)  # a plan or a list has a heading and bullets of its own
    return "\n".join(["These waited for you:" if waited else "For now:", *(f"- {line}" for line in lines)])


def joined(items: list[Item]) -> str:
    """A reply and the receipts that travel with it."""
    counts = Counter(item.gist for item in items if item.gist)
    lines = [i.gist.format(counts[i.gist]) if counts[i.gist] >= MANY else i.text for i in items]
    first, *rest = dict.fromkeys(filter(None, lines)) or [""]
    gap = "" if items[0].kind == "receipt" else "\n"
    return f"{first}\n{gap}" + "\n".join(rest) if rest else first


def _line(item: Item, now: float, zone: ZoneInfo, late_seconds: float) -> str:
    late = now - item.due > late_seconds
    when = friendly(item.due, now, zone)
    if item.kind == "nudge":
        return f"🔔 When you are ready: {item.text} (r{item.reminder})"
    if item.reminder is not None:
        label = f", {'held' if item.held else 'late'}: it was due {when}" if late else ""
        return f"⏰ {item.text} (r{item.reminder}{label})"
    return f"{item.text} (from {when})" if late and item.held else item.text
