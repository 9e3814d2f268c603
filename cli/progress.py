"""A progress bar on stderr, for work that turns out to take a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

_AFTER_SECONDS = 0.3
_STEPS = 1000


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `report(done, total)`. Off a terminal, the label alone is printed."""
    started = time.monotonic()
    bar = click.progressbar(length=_STEPS, label=label, file=sys.stderr)
    with ExitStack() as shown:

        def report(done: int, total: int) -> None:
            if not bar.entered and done < total and time.monotonic() - started > _AFTER_SECONDS:
                shown.enter_context(bar)
            if bar.entered:
                bar.update(_STEPS * done // max(total, 1) - bar.pos)

        yield report
