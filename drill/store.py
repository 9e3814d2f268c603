"""Takes a safeguard away from outside, by a trigger in the throw-away ledger, to show that the drill can fail."""

from state.home import Home

SABOTAGE = {
    "message-ids": "AFTER INSERT ON messages WHEN new.source_id LIKE 'local:%'"
    " BEGIN UPDATE messages SET source_id = source_id || '/' || id WHERE id = new.id; END",
    "receipts": "BEFORE UPDATE ON tool_calls WHEN new.status = 'begun' BEGIN SELECT RAISE(IGNORE); END",
}


def sabotage(home: Home, safeguard: str) -> None:
    home.ledger.execute(f"CREATE TRIGGER sabotage {SABOTAGE[safeguard]}")
