"""Takes the sentences that hold a phrase out of plain text and of JSON."""

import copy
import hmac
import json
import re
import secrets
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from core.errors import BadInput
from core.text import decode_lines, is_misread, is_unicode, is_wide, storable
from state.memory.clips import ELLIPSES, Clips

GONE = "[forgotten]"
_NO_END = "".join(
    rf"(?<!\b{short})" for short in ("[A-Z]", "[DMS][rst]", "Mrs", "Prof", "vs", r"e\.g", r"i\.e")
)
_SENTENCE_END = re.compile(_NO_END + r"[.!?]+[\"”)]?(?= |$)|[。！？]")
_WORD = re.compile(r"[^\W_]+")
# A letter that would continue a word. Those of scripts without spaces do not.
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]"
# No letter comes before a word, unless it ends an escape: \n in JSON, or %20 in an address.
_WORD_START = rf"(?:(?<!{_LETTER})|(?<=\\n)|(?<=%[0-9a-f]{{2}}))"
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
    """Matches whole words, whatever their case, spacing or kind of apostrophe, and also in a slug or an address."""

    def __init__(self, text: str) -> None:
        text = " ".join(storable(text).split())
        if not (3 if text.isascii() else 2) <= len(text) <= 500 or not re.search(r"\w", text):
            raise BadInput("Give the words to forget as they were written, from 3 to 500 characters.")
        forms = {_pattern(unicodedata.normalize(form, text)) for form in ("NFC", "NFD")}
        slugs = _slug_patterns(text)
        self._name_pattern = re.compile("|".join(forms | slugs), re.IGNORECASE)
        # In running text, one word without its accents may be another word.
        self._pattern = self._name_pattern if " " in text else re.compile("|".join(forms), re.IGNORECASE)
        # A part that reads the same however it is escaped, to pass quickly over what cannot match.
        self.clue = max(re.findall("[a-z0-9]+", text.lower()), key=len, default="")
        self.length = len(text)
        self.is_ascii = text.isascii()
        self._clips = Clips()
        self._names: re.Pattern[str] | None = None
        self._salt = secrets.token_bytes(16)
        self._lines: dict[str, tuple[str, list[str]]] = {}

    def with_derived(self, sentences: Iterable[str], names: Iterable[str] = ()) -> "Phrase":
        """The same, which also takes the clips of these sentences, and renames the things with these names."""
        wider = copy.copy(self)
        wider._clips, wider._lines = Clips(sentences), {}
        if choices := "|".join(map(re.escape, sorted(names, key=len, reverse=True))):
            # A key's first word, as in job:NAME, is code's own.
            wider._names = re.compile(rf"(?!\A\w+[/:])(?<![^\W_])(?:{choices})(?![^\W_])")
        return wider

    @property
    def clues(self) -> tuple[str, ...]:
        """A text that has none of these in lower case is left as it is."""
        return (self.clue, *ELLIPSES) if self._clips else (self.clue,)

    def is_in(self, text: str) -> bool:
        return bool(self._spans(text))

    def is_in_name(self, name: str) -> bool:
        return bool(self._name_pattern.search(name))

    def masked(self, name: str) -> str:
        """For a path or an address, which must stay different from all others."""
        return self._name_pattern.sub(self._alias, name)

    def renamed(self, reference: str) -> str:
        """For a thing's name, or an id that is made from it. Each name gets the same new one everywhere."""
        return self._names.sub(self._alias, reference) if self._names else reference

    def _alias(self, found: re.Match[str]) -> str:
        return f"forgotten-{hmac.new(self._salt, found[0].encode(), 'sha256').hexdigest()[:6]}"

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
            return self._object_without(value, removed)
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
        lowered = data.lower()
        if not is_wide(data) and (b"\0" in data or not any(clue.encode() in lowered for clue in self.clues)):
            return data
        gone: list[str] = []
        if is_unicode(data) or is_wide(data) or re.search(rb'(?m)^\{"', data):  # JSON is always Unicode
            text = decode_lines(data)
            cleaned = self._text_without(text, gone)
            data = data if cleaned == text else cleaned.encode()
        else:
            data = self._bytes_without(data, gone)
        if removed is not None:
            removed += map(storable, gone)
        return data

    def _bytes_without(self, data: bytes, removed: list[str]) -> bytes:
        """Its encoding can only be guessed, so every byte that is not removed is written back as it was."""
        end = b"\n" if b"\n" in data else b"\r"
        data = data.replace(end, b"\n")
        for encoding in ("utf-8", "cp1252") if is_misread(data) else ("cp1252",):  # a part may be UTF-8
            text = data.decode(encoding, "surrogateescape")
            removed += self.sentences(text)
            data = self.note_without(text).encode(encoding, "surrogateescape")
        return data.replace(b"\n", end)

    def _text_without(self, text: str, removed: list[str]) -> str:
        if re.search(r'(?m)^\{"', text):
            return "\n".join(self._line_without(line, removed) for line in text.split("\n"))
        removed += self.sentences(text)
        return self.note_without(text)

    def _line_without(self, line: str, removed: list[str]) -> str:
        if not any(clue in line.lower() for clue in self.clues):
            return line
        if line not in self._lines:  # the history has each line of a log in many versions
            gone: list[str] = []
            self._lines[line] = self.value_without(line, gone), gone
        left, gone = self._lines[line]
        removed += gone
        return left

    def _object_without(self, value: dict[str, Any], removed: list[str] | None) -> dict[str, Any]:
        gone: list[str] = []
        left = {}
        for key, inner in value.items():
            if not self._is_structure(key, value):
                left[key] = self.value_without(inner, gone)
            else:
                left[key] = self.renamed(inner) if key in ("run", "key") and isinstance(inner, str) else inner
        if gone and isinstance(left.get("topics"), list):
            left["topics"] = [topic for topic in left["topics"] if not _is_taken_from(str(topic), gone)]
        if "content" in left and GONE in str(left.get("path")):  # a call that wrote a file of that name
            left["content"] = GONE
        if removed is not None:
            removed += gone
        return left

    @staticmethod
    def _is_structure(key: str, within: dict[str, Any]) -> bool:
        return key in _STRUCTURE or (key == "name" and within.keys() & {"input", "input_schema"} != set())

    def _spans(self, text: str) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        for start, end in sorted([*self._sentence_spans(text), *self._clips.spans(text)]):
            if spans and start < spans[-1][1]:
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        return spans

    def _sentence_spans(self, text: str) -> Iterator[tuple[int, int]]:
        for found in self._pattern.finditer(text) if self.clue in text.lower() else ():
            line_start = text.rfind("\n", 0, found.start()) + 1
            opening = _LINE_OPENING.match(text, line_start, found.start())
            start = opening.end() if opening else line_start
            for before in _SENTENCE_END.finditer(text, start, found.end()):
                if before.end() <= found.start():
                    start = before.end() + (text[before.end()] == " ")
            line_end = text.find("\n", found.end()) if "\n" in text[found.end() :] else len(text)
            after = _SENTENCE_END.search(text, found.end() - 1, line_end)
            yield start, after.end() if after else line_end


def _is_taken_from(topic: str, sentences: list[str]) -> bool:
    said = set(_WORD.findall(" ".join(sentences).lower()))
    return topic == GONE or set(_WORD.findall(topic.lower())) <= said


def _slug_patterns(text: str) -> set[str]:
    """As in a topic, a file's name or an address: joined by dashes, perhaps without accents and punctuation."""
    unaccented = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    spellings = (
        _WORD.findall(re.sub("['’]", mark, form)) for form in (text, unaccented) for mark in ("", " ")
    )
    bodies = (r"(?:[-_+.]|%20)+".join(words) for words in spellings if len("".join(words)) >= 3)
    return {rf"{_WORD_START}{body}(?!{_LETTER})" for body in bodies}


def _pattern(text: str) -> str:
    body = r"(?:\s|\+|%20)+".join("".join(map(_spellings, word)) for word in text.split())
    # Scripts without spaces have no word boundaries.
    left = _WORD_START if text[0].isalnum() and text[0] < "\u0e00" else ""
    right = f"(?!{_LETTER})" if text[-1].isalnum() and text[-1] < "\u0e00" else ""
    return f"{left}{body}{right}"


def _spellings(character: str) -> str:
    """As it is written, and as an address escapes it, such as the link that adds an appointment to a calendar."""
    if character.isascii() and character.isalnum():
        return character
    written = {"'", "’"} if character in "'’" else {character, character.lower(), character.upper()}
    choices = written | {quote(one, safe="") for one in written}
    return f"(?:{'|'.join(map(re.escape, sorted(choices)))})"
