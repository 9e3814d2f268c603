"""Wiring: the worker, its dispatcher, the supervisor and embedded Temporal."""

import compat  # noqa: F401 (keeps the names of earlier releases importable)
