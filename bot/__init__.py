"""Ways in and out: Discord, the terminal chat and HTTP."""

import compat  # noqa: F401 (keeps the names of earlier releases importable)
