"""Finds the clips of some sentences: their openings, cut off with an ellipsis, as in a title or on a card.

A clip can end before the words that are being forgotten, and still give the secret away.
"""

import re
from collections.abc import Iterable, Iterator

ELLIPSES = ("…", r"\u2026")  # as text, and as JSON may escape it
_SHORTEST_LINE = 25  # Strix clips nothing this short, so the person typed that ellipsis
_SURE = 12  # so many characters are an opening wherever they stand; fewer only after a full stop
_SHORTEST = 3


class Clips:
    def __init__(self, sentences: Iterable[str] = ()) -> None:
        lines = dict.fromkeys(" ".join(sentence.split()).lower() for sentence in sentences)
        self._sentences = "".join(f"\n{line}" for line in lines)
        self._openings: dict[str, list[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._sentences)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        for ellipsis in re.finditer("…", text) if self else ():
            line = text[text.rfind("\n", 0, ellipsis.start()) + 1 : ellipsis.start()]
            tail = re.split(r"[.!?] (?=.{3})", line[-_SURE:])[-1].lower()
            if len(line) < _SHORTEST_LINE or len(tail) < _SHORTEST:
                continue
            fitting = (len(o) for o in self._ending_in(tail) if line[-len(o) :].lower() == o)
            if length := max(fitting, default=0):
                yield ellipsis.start() - length, ellipsis.end()

    def _ending_in(self, tail: str) -> list[str]:
        """The openings that end so. The same clip is in many prompts, so they are remembered."""
        if tail not in self._openings:
            ends = (found.start() + len(tail) for found in re.finditer(re.escape(tail), self._sentences))
            self._openings[tail] = [
                self._sentences[self._sentences.rfind("\n", 0, end) + 1 : end] for end in ends
            ]
        return self._openings[tail]
