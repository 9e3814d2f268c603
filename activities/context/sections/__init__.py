"""The sections of a turn's opening. Each module has an `ORDER` and `section(home, run) -> str`, which may be empty.

One that could repeat what the others show has `remainder(home, run, shown) -> str` instead, and is built after them.
"""

COMPARED = 150  # characters; sections cut long texts at different places


class AlreadyShown:
    """`text in shown` says whether another section has it, however it is spaced."""

    def __init__(self, *texts: str) -> None:
        self._words = " ".join(" ".join(texts).split())

    def __contains__(self, text: str) -> bool:
        return " ".join(text.split())[:COMPARED].rstrip("…") in self._words
