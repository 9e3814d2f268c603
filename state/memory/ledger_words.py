"""Finds a phrase in every table of the ledger, also in those that are added later.

Words must go, but a status or an id that happens to be that word must stay: forgetting "open" may not close a
reminder. So a value counts as words if its name says so, or if it has more than one.
"""

import functools
import json
from contextlib import suppress
from typing import Any

from core.text import storable
from state import kinds
from state.home import Home
from state.ledger import scrub
from state.memory import file_words
from state.memory.sentences import Phrase

_WORDS = """text quoted title prompt outcome detail answer action command report notes context body input reply
summary arguments result label note first_step steps project gist condition words place"""
_NAMED_WORDS = frozenset(_WORDS.split())
# Code parses these, or compares them with what a page or a calendar says next time.
_LEFT_ALONE = frozenset({"rule", "line", "cursor", "seen", "told", "restless"})
# These can be made from a thing's name, as the id of a job's run is.
_REFERENCES = frozenset({"name", "id", "run", "source", "subject", "key", "batch_key", "about", "line"})
# These name what is in the settings or on a server, and would no longer fit it.
_MIRRORS = ("letta_blocks", "mcp_servers", "allowances")
_BOOKKEEPING = ("known_urls", "imported", "timings")  # nothing is lost when a key of these changes


def sentences(home: Home, phrase: Phrase) -> list[str]:
    found: list[str] = []
    for cell in scrub.cells(home.ledger.db, phrase.clue):
        phrase.value_without(cell.text, found)
    return found


def names(home: Home, phrase: Phrase) -> set[str]:
    """Of the things, such as jobs, whose name has the phrase. A calendar's name is also in the settings."""
    tables = {kind.table for kind in kinds.every()} - {"sources"}
    cells = scrub.cells(home.ledger.db, phrase.clue)
    return {c.text for c in cells if c.table in tables and c.column == "name" and phrase.is_in_name(c.text)}


def find(home: Home, phrase: Phrase, clean: set[int]) -> dict[scrub.Cell, str]:
    """Each cell that has it, with what is left of that cell.

    The hashes of the others are added to `clean` and passed over next time, so a second search is short.
    """
    keys = functools.cache(functools.partial(scrub.keys, home.ledger.db))
    found = {}
    for cell in scrub.cells(home.ledger.db, *phrase.clues):
        if cell.table in _MIRRORS or (cell.table, cell.column) in (("meta", "key"), ("sources", "name")):
            continue
        if hash(cell) in clean:
            continue
        is_key = cell.column in keys(cell.table) or cell.column == "name" or cell.table in _BOOKKEEPING
        left = _key_without(cell, phrase) if is_key else _without(cell, phrase)
        if left != cell.text:
            found[cell] = left
        else:
            clean.add(hash(cell))
    return found


def tables_holding(home: Home, phrase: Phrase, but: dict[scrub.Cell, str]) -> set[str]:
    cells = scrub.cells(home.ledger.db, phrase.clue)
    return {cell.table for cell in cells if phrase.is_in(but.get(cell, cell.text))}


def _key_without(cell: scrub.Cell, phrase: Phrase) -> str:
    """A key must stay unique, so it gets a new name and not the mark of a gap."""
    if cell.table in _BOOKKEEPING or file_words.is_named(cell.text, phrase):
        return phrase.masked(cell.text)
    text = phrase.renamed(cell.text) if cell.column in _REFERENCES else cell.text
    return phrase.masked(text) if " " in text else text


def _without(cell: scrub.Cell, phrase: Phrase) -> str:
    if cell.table == "blocks":
        return phrase.note_without(cell.text)
    if any(kind.table == cell.table and cell.column in kind.text for kind in kinds.every()):
        return phrase.value_without(cell.text)
    if (cell.table, cell.column) == ("acts", "answer"):  # a reply with its ids
        return _value_without("", cell.text, phrase)
    return _value_without(cell.column, cell.text, phrase)


def _value_without(name: str, value: Any, phrase: Phrase) -> Any:
    if name in _REFERENCES and isinstance(value, str):
        value = phrase.renamed(value)
    if name in ("url", "host") and isinstance(value, str):
        return phrase.masked(value)
    if name in _LEFT_ALONE:
        return value
    if name in _NAMED_WORDS:
        return phrase.value_without(value)
    if isinstance(value, dict):
        # What undo keeps of a thing has its columns as keys.
        worded = {column for kind in kinds.every() for column in kind.text} - _REFERENCES
        return {key: _value_without("text" if key in worded else key, v, phrase) for key, v in value.items()}
    if isinstance(value, list):
        return [_value_without(name, inner, phrase) for inner in value]
    if not isinstance(value, str):
        return value
    if value.startswith(("{", "[", '"')):
        with suppress(ValueError, RecursionError):
            left = _value_without(name, parsed := json.loads(value), phrase)
            return value if left == parsed else storable(json.dumps(left, ensure_ascii=False))
    if file_words.is_named(value, phrase):
        return phrase.masked(value)
    return phrase.without(value) if " " in value else value
