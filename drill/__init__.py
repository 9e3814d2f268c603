"""The crash drill, and the strict fakes that it shares with the tests."""

import compat  # noqa: F401 (keeps the names of earlier releases importable)
