"""Addresses that a page or a search supplied, or that were fetched before: none can carry a note out."""

from collections.abc import Mapping

from core import clock
from state.home import Home

REMEMBERED_SECONDS = 60 * 86_400


def add(home: Home, keys: Mapping[str, str]) -> None:
    """`keys` has, for each address as it was written, what all its spellings have in common."""
    now = clock.now()
    rows = [(url, key, now) for url, key in keys.items()]
    with home.ledger.transaction():
        home.ledger.db.executemany("REPLACE INTO known_urls (url, key, at) VALUES (?, ?, ?)", rows)
        home.ledger.execute("DELETE FROM known_urls WHERE at < ?", now - REMEMBERED_SECONDS)


def spellings(home: Home, key: str) -> list[str]:
    """The latest first, and https before http."""
    sql = "SELECT url FROM known_urls WHERE key = ? ORDER BY at DESC, url DESC"
    return home.ledger.column(sql, key)
