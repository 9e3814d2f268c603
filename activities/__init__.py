"""Side effects: context, model calls, tools and delivery."""

import compat  # noqa: F401 (keeps the names of earlier releases importable)
