"""What an import did, or would do."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Report:
    kind: str
    added: Counter[str] = field(default_factory=Counter)  # by the singular name of a thing
    unchanged: int = 0  # brought in by an earlier run, or the same here already
    jobs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # imported, with something to check
    left_out: list[str] = field(default_factory=list)
