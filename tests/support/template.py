"""Spares each new home in the tests' own process the migrations, which take longer than most tests."""

import functools
import sqlite3
from unittest import mock

import pytest

from state.ledger import formats
from state.ledger.connection import Ledger


@functools.cache
def migrated(migrations):
    """Made by the real migrations, once for each list of them."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA secure_delete = ON")
    db.execute("BEGIN")
    formats.apply(db)
    db.execute("COMMIT")
    return db


@pytest.fixture(autouse=True, scope="session")
def ledgers_from_a_template():
    """Only an empty file is filled in this way. An older ledger, and any that a command makes, is migrated."""
    migrate = Ledger.migrate

    def from_template(ledger):
        if not ledger.value("PRAGMA page_count"):
            ledger.db.execute("PRAGMA journal_mode = WAL")
            migrated(tuple(formats.migrations())).backup(ledger.db)
        migrate(ledger)

    with mock.patch.object(Ledger, "migrate", from_template):
        yield
