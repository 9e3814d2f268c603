"""Finds a phrase in every table of the ledger, also in those that are added later.

Words must go, but a status or an id that happens to be that word must stay: forgetting "open" may not close a
reminder. So a value counts as words if its name says so, or if it has more than one.
"""

import json
from contextlib import suppress
from typing import Any

from core.text import storable
from state import kinds
from state.home import Home
from state.ledger import scrub
from state.memory.sentences import Phrase

_WORDS = """text quoted title prompt outcome detail answer action command report notes context body input reply
summary arguments result label note first_step steps project gist condition words"""
_NAMED_WORDS = frozenset(_WORDS.split())
# Code parses these, or compares them with what a page or a calendar says next time.
_LEFT_ALONE = frozenset({"rule", "line", "url", "cursor", "seen", "told", "restless"})
_COPIES = ("letta_blocks", "events")  # of what a server holds


def find(home: Home, phrase: Phrase) -> dict[scrub.Cell, str]:
    """Each cell that has it, with what is left of that cell."""
    cells = (c for c in scrub.cells(home.ledger.db, phrase.clue, keys=False) if c.table not in _COPIES)
    return {cell: left for cell in cells if (left := _without(cell, phrase)) != cell.text}


def tables_holding(home: Home, phrase: Phrase) -> set[str]:
    return {cell.table for cell in scrub.cells(home.ledger.db, phrase.clue) if phrase.is_in(cell.text)}


def _without(cell: scrub.Cell, phrase: Phrase) -> str:
    if cell.table == "blocks":
        return phrase.note_without(cell.text)
    if any(kind.table == cell.table and cell.column in kind.text for kind in kinds.every()):
        return phrase.value_without(cell.text)
    if (cell.table, cell.column) == ("acts", "answer"):  # a reply with its ids
        return _value_without("", cell.text, phrase)
    return _value_without(cell.column, cell.text, phrase)


def _value_without(name: str, value: Any, phrase: Phrase) -> Any:
    if name in _LEFT_ALONE:
        return value
    if name in _NAMED_WORDS:
        return phrase.value_without(value)
    if isinstance(value, dict):
        return {key: _value_without(key, inner, phrase) for key, inner in value.items()}
    if isinstance(value, list):
        return [_value_without(name, inner, phrase) for inner in value]
    if not isinstance(value, str):
        return value
    if value.startswith(("{", "[", '"')):
        with suppress(ValueError, RecursionError):
            left = _value_without(name, parsed := json.loads(value), phrase)
            return value if left == parsed else storable(json.dumps(left, ensure_ascii=False))
    return phrase.without(value) if " " in value else value
