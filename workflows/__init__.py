"""Deterministic orchestration, a file per workflow."""

import compat  # noqa: F401 (keeps the names of earlier releases importable)
