"""An entry of the record as a kind."""

from state import kinds
from state.changes import record

kinds.register(
    kinds.Kind(
        "entry",
        letter="h",
        get=record.get,
        describe=lambda home, number: f"{record.get(home, number).status} in the record (h{number})",
        table="record",
        text=("note",),
        status="''",
        restore=record.restore,
    )
)
