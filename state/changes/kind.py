"""An entry of the record as a kind."""

from state import kinds
from state.changes import record
from state.home import Home


def _describe(home: Home, number: int) -> str:
    status = record.get(home, number).status
    return "" if status == "removed" else f"{status} in the record (h{number})"


kinds.register(
    kinds.Kind(
        "entry",
        letter="h",
        get=record.get,
        describe=_describe,
        table="record",
        text=("note",),
        status="''",
        restore=record.restore,
    )
)
