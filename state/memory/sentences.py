"""Takes the sentences that hold a phrase out of plain text and of JSON."""

import json
import re
import unicodedata
from contextlib import suppress
from typing import Any

from core.errors import BadInput
from core.text import decode_lines, is_wide, storable

GONE = "[forgotten]"
_NO_END = "".join(
    rf"(?<!\b{short})" for short in ("[A-Z]", "[DMS][rst]", "Mrs", "Prof", "vs", r"e\.g", r"i\.e")
)
_SENTENCE_END = re.compile(_NO_END + r"[.!?]+[\"”)]?(?= |$)|[。！？]")
_LINE_OPENING = re.compile(r"\s*(?:(?:[-*+>]|#+|\d+[.)]) +)?(?:\[[ xX]\] +)?")
# Values that code reads, not words that anyone said.
_STRUCTURE = frozenset(
    {
        "t",
        "timestamp",
        "key",
        "run",
        "type",
        "id",
        "role",
        "tool_use_id",
        "signature",
        "data",
        "channel",
        "media_type",
    }
)


class Phrase:
    """Matches whole words, whatever their case, spacing or kind of apostrophe."""

    def __init__(self, text: str) -> None:
        text = " ".join(storable(text).split())
        if not (3 if text.isascii() else 2) <= len(text) <= 500 or not re.search(r"\w", text):
            raise BadInput("Give the words to forget as they were written, from 3 to 500 characters.")
        forms = "|".join({_pattern(unicodedata.normalize(form, text)) for form in ("NFC", "NFD")})
        self._pattern = re.compile(forms, re.IGNORECASE)
        # A part that reads the same however it is escaped, to pass quickly over what cannot match.
        self.clue = max(re.findall("[a-z0-9]+", text.lower()), key=len, default="")

    def is_in(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def sentences(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self._spans(text)]

    def without(self, text: str) -> str:
        """Marks each gap."""
        for start, end in reversed(self._spans(text)):
            text = text[:start] + GONE + text[end:]
        return text

    def note_without(self, text: str) -> str:
        """Leaves no mark, and no empty bullet."""
        for start, end in reversed(self._spans(text)):
            line_start = text.rfind("\n", 0, start) + 1
            line_end = text.find("\n", end) + 1 or len(text)
            if _LINE_OPENING.fullmatch(text[line_start:start]) and not text[end:line_end].strip():
                start, end = line_start, line_end
            elif text[end : end + 1] == " ":
                end += 1
            elif text[start - 1 : start] == " ":
                start -= 1
            text = text[:start] + text[end:]
        return text

    def value_without(self, value: Any, removed: list[str] | None = None) -> Any:
        """The same for each string of parsed JSON, or of JSON within a string."""
        if isinstance(value, dict):
            return {
                k: v if self._is_structure(k, value) else self.value_without(v, removed)
                for k, v in value.items()
            }
        if isinstance(value, list):
            return [self.value_without(item, removed) for item in value]
        if not isinstance(value, str):
            return value
        if value.startswith(("{", "[", '"')):
            with suppress(ValueError, RecursionError):
                parsed = json.loads(value)
                cleaned = self.value_without(parsed, removed)
                return value if cleaned == parsed else storable(json.dumps(cleaned, ensure_ascii=False))
        if removed is not None:
            removed += self.sentences(value)
        return self.without(value)

    def file_without(self, data: bytes, removed: list[str] | None = None) -> bytes:
        """A file without the phrase; the very same bytes if it has none, or is not text."""
        if not is_wide(data) and (self.clue.encode() not in data.lower() or b"\0" in data):
            return data
        text = decode_lines(data)
        if re.search(r'(?m)^\{"', text):
            lines = (self._line_without(line, removed) for line in text.split("\n"))
            cleaned = "\n".join(lines)
        else:
            cleaned = self.note_without(text)
            if removed is not None:
                removed += self.sentences(text)
        return data if cleaned == text else cleaned.encode()

    def _line_without(self, line: str, removed: list[str] | None) -> str:
        return self.value_without(line, removed) if self.clue in line.lower() else line

    @staticmethod
    def _is_structure(key: str, within: dict[str, Any]) -> bool:
        return key in _STRUCTURE or (key == "name" and within.keys() & {"input", "input_schema"} != set())

    def _spans(self, text: str) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        for found in self._pattern.finditer(text):
            line_start = text.rfind("\n", 0, found.start()) + 1
            opening = _LINE_OPENING.match(text, line_start, found.start())
            start = opening.end() if opening else line_start
            for before in _SENTENCE_END.finditer(text, start, found.end()):
                if before.end() <= found.start():
                    start = before.end() + (text[before.end()] == " ")
            line_end = text.find("\n", found.end()) if "\n" in text[found.end() :] else len(text)
            after = _SENTENCE_END.search(text, found.end() - 1, line_end)
            end = after.end() if after else line_end
            if spans and start < spans[-1][1]:
                start = spans.pop()[0]
            spans.append((start, end))
        return spans


def _pattern(text: str) -> str:
    body = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, text.split())))
    # Scripts without spaces have no word boundaries.
    left = r"(?:(?<![^\W_])|(?<=\\n))" if text[0].isalnum() and text[0] < "\u0e00" else ""
    right = r"(?![^\W_])" if text[-1].isalnum() and text[-1] < "\u0e00" else ""
    return f"{left}{body}{right}"
