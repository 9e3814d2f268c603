"""What must be kept running in Temporal. A feature declares it beside its activities, and the worker does the rest."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from state.home import Home


@dataclass(frozen=True)
class Loop:
    """A long-lived workflow for each key, started and signalled by `ledger.wake(workflow, key)`."""

    workflow: str
    # The keys that must have a workflow, even in an empty Temporal.
    unfinished: Callable[[Home], Iterable[str]]
    # The keys that should act by a time, which may lie ahead. Temporal's timers stand still while a laptop sleeps.
    overdue: Callable[[Home, float], Iterable[str]] = lambda home, cutoff: ()
    # The keys with work waiting. They are woken each minute.
    stalled: Callable[[Home], Iterable[str]] = lambda home: ()
    title: Callable[[Home, str], str] = lambda home, key: ""  # for the UI's list; it may raise BadInput


@dataclass(frozen=True)
class Recurring:
    """A Temporal Schedule for each key, which starts the workflow with `Subject(key)`."""

    workflow: str
    seconds: Callable[[Home], Mapping[str, float]]  # the interval of each key; asked after each change
    title: str


LOOPS: dict[str, Loop] = {}
RECURRING: dict[str, Recurring] = {}


def declare(what: Loop | Recurring) -> None:
    if isinstance(what, Loop):
        LOOPS[what.workflow] = what
    else:
        RECURRING[what.workflow] = what
