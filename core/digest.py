"""The words of a post: one item as it stands, or several as a digest."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from core.clock import friendly


@dataclass(frozen=True)
class Item:
    kind: str
    text: str
    due: float
    reminder: int | None = None
    held: bool = False


def word(items: list[Item], now: float, zone: ZoneInfo, late_seconds: float) -> str:
    lines = [_line(item, now, zone, late_seconds) for item in items]
    if len(items) == 1:
        return lines[0]
    waited = any(now - item.due > late_seconds for item in items)
    return "\n".join(["These waited for you:" if waited else "For now:", *(f"- {line}" for line in lines)])


def _line(item: Item, now: float, zone: ZoneInfo, late_seconds: float) -> str:
    late = now - item.due > late_seconds
    when = friendly(item.due, now, zone)
    if item.kind == "nudge":
        return f"🔔 Still here if you want it: {item.text} (r{item.reminder})"
    if item.reminder is not None:
        label = f", {'held' if item.held else 'late'}: it was due {when}" if late else ""
        return f"⏰ {item.text} (r{item.reminder}{label})"
    return f"{item.text} (from {when})" if late and item.held else item.text
