"""What is kept: the home, its ledger, blocks, journal, recall index and git history."""

import compat  # noqa: F401 (keeps the names of earlier releases importable)
