"""What is remembered of a watched page, and how it differs from what the person last heard. No I/O."""

import difflib
import json
import re
import zlib
from collections import Counter
from dataclasses import asdict, dataclass, field, replace

from core.text import clip
from state.watches import feed_items

RESTLESS = 3  # looks in a row at which a line, or a page, has changed
MOST_ITEMS = 2_000
SHOWN_LINES, SHOWN_WIDTH = 12, 200
_TICKING = re.compile(
    r"(?i)\b(?:\d+|an?|a few) ?(?:sec|min|hour|hr|day|week|month|year|[smhd]\b)\w* ago\b|\bjust now\b"
    r"|(?:\d{4}-\d\d-\d\d[T ])?\b\d\d?:\d\d:\d\d\.\d+"
)
_VALUE = re.compile(
    r"\d|^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|(?i:^[ap]\.?m\b)"
)


@dataclass(frozen=True)
class Page:
    seen: list[str]  # its lines at the last look; for a feed, the items that are yet to be told
    told: list[str]  # its lines when the person was last told
    items: list[str] | None = None  # for a feed: the ids of all that it has had
    restless: dict[str, int] = field(default_factory=dict)  # how often each line has changed lately
    streak: int = 0  # looks in a row that found a change

    @staticmethod
    def first(lines: list[str], ids: list[str] | None) -> "Page":
        return Page(lines, lines) if ids is None else Page([], [], ids)

    @staticmethod
    def load(text: str) -> "Page":
        return Page(**json.loads(text))

    def dump(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    def after_look(self, lines: list[str], ids: list[str] | None, *, calm: bool) -> "Page":
        """With `calm`, lines that change at every look, such as a visitor count, stop counting as a change."""
        if ids is not None:
            return self._after_feed(lines, ids)
        old, new = _by_place(self.seen), _by_place(lines)
        changed = {place for place in new.keys() & old if _plain(new[place]) != _plain(old[place])}
        scores = {place: self.restless.get(place, 0) + (1 if place in changed else -1) for place in new}
        restless = {place: min(score, RESTLESS + 2) for place, score in scores.items() if calm and score > 0}
        page = replace(self, seen=lines, restless=restless)
        moved = page._compared(self.seen) != page._compared(lines)
        return replace(page, streak=self.streak + 1 if moved else 0)

    def unchanged(self) -> "Page":
        return self.after_look(self.seen, None if self.items is None else [], calm=True)

    def _after_feed(self, lines: list[str], ids: list[str]) -> "Page":
        new, past = feed_items.sort_out(ids, self.items or [])
        fresh = list(dict.fromkeys(line for id, line in zip(ids, lines, strict=False) if id in new))
        items = [*ids, *past][:MOST_ITEMS]
        return Page([*fresh, *self.seen][:MOST_ITEMS], [], items, streak=self.streak + 1 if fresh else 0)

    def after_telling(self) -> "Page":
        if self.items is not None:
            return replace(self, seen=[])
        return replace(self, told=self._settled(self.seen))

    def difference(self, most: int = SHOWN_LINES) -> str:
        """As a diff with a line of context, or '' if there is nothing to tell."""
        lines = [f"+ {clip(line, 500)}" for line in self.seen] if self.items is not None else self._diff()
        more = sum(line[0] in "+-" for line in lines[most:])
        return "\n".join(lines[:most]) + (f"\n… and {more} more" if more else "")

    def _diff(self) -> list[str]:
        old, new, lines = self.told, self._settled(self.seen), []
        matcher = difflib.SequenceMatcher(None, list(map(_plain, old)), list(map(_plain, new)))
        for kind, old_start, old_end, start, end in matcher.get_opcodes():
            if kind == "equal":
                continue
            gone, come = old[old_start:old_end], new[start:end]
            lines += [f"  {clip(new[start - 1], 80)}"] if start else []
            lines += [f"- {clip(line, SHOWN_WIDTH)}" for line in gone[:4]]
            lines += [f"  ({len(gone) - 4} more lines have gone)"] if len(gone) > 4 else []
            lines += [f"+ {clip(line, SHOWN_WIDTH)}" for line in come]
        return lines

    def _settled(self, lines: list[str]) -> list[str]:
        """With each restless line as it was last told, so that its change is told once it holds still."""
        told = _by_place(self.told)
        return [
            told.get(place, line) if self.restless.get(place, 0) >= RESTLESS else line
            for place, line in _by_place(lines).items()
        ]

    def _compared(self, lines: list[str]) -> list[str]:
        return list(map(_plain, self._settled(lines)))


def _plain(line: str) -> str:
    """ "5 minutes ago" turning into "6 minutes ago" is not news."""
    return _TICKING.sub("", line)


def _by_place(lines: list[str]) -> dict[str, str]:
    """A line's place is its words without numbers and dates, and which such line it is."""
    counts: Counter[int] = Counter()
    places = {}
    for line in lines:
        words = ("0" if _VALUE.search(word) else word for word in _plain(line).split())
        shape = zlib.crc32(" ".join(words).encode())
        counts[shape] += 1
        places[f"{shape:x}.{counts[shape]}"] = line
    return places
