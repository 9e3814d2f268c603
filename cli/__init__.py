"""The strix command, a file per command group."""

import compat  # noqa: F401 (keeps the names of earlier releases importable)
