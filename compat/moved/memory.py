"""Released names of time phrases and memory that now live elsewhere."""

MOVED = {
    "core.when.parts:read_parts": "core.when.grammar:read_parts",
    "state.recall.finding:T": "state.memory.recall.index:T",
    "state.recall.finding:related": "state.memory.recall.unasked:related",
    "state.recall.items:of_message": "compat.retired.recall:of_message",
    "state.recall.items:of_reminder": "compat.retired.recall:of_reminder",
    "state.recall.meaning:similarities": "compat.retired.recall:similarities",
    "state.recall.refresh:reread_reminders": "state.memory.recall.ledger_rows:reread_changed",
    "state.recall.refresh:reread_rows": "state.memory.recall.ledger_rows:reread_rows",
}
