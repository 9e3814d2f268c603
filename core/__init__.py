"""Payloads, settings, time rules and delivery policy. No I/O beyond reading settings."""

import compat  # noqa: F401 (keeps the names of earlier releases importable)
