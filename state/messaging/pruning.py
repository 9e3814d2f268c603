"""Old posts go, with their cards. The conversation keeps their words."""

from state.home import Home

# A notice is sent once for each key, so its item stays. So does all that can still be answered.
_OLD = """SELECT id, post FROM outbox WHERE due < ? AND status IN ('sent', 'undelivered', 'withdrawn')
          AND kind != 'notice' AND NOT EXISTS (
            SELECT 1 FROM occurrences WHERE id = occurrence AND occurrences.status IN ('open', 'snoozed'))
          AND NOT EXISTS (SELECT 1 FROM runs WHERE id = run AND runs.status != 'completed') LIMIT 2000"""
_UNUSED = "NOT EXISTS (SELECT 1 FROM outbox_cards WHERE outbox_cards.subject = cards.subject)"


def prune(home: Home, before: float) -> None:
    ledger = home.ledger
    for item, post in ledger.all(_OLD, before):
        ledger.execute("DELETE FROM outbox WHERE id = ?", item)
        ledger.execute("DELETE FROM outbox_cards WHERE item = ?", item)
        if post and not ledger.one("SELECT 1 FROM outbox WHERE post = ?", post):
            ledger.execute("DELETE FROM posts WHERE id = ?", post)
            ledger.execute("DELETE FROM post_ids WHERE post = ?", post)
    ledger.execute(f"DELETE FROM cards WHERE changed < ? AND {_UNUSED}", before)
