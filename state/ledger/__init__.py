"""The SQLite ledger: its connection, migrations, wakes and do-once keys."""
