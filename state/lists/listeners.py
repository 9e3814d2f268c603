"""A reminder for a list rings with its items, and items outlive a list that was lost to damage."""

from state.changes import setbacks
from state.home import Home
from state.kinds.discovery import late
from state.reminders import firing

firing.enclosures.listen(late("state.lists.bringing_up:enclose"))


@setbacks.on_rewind.listen
def recover_lists(home: Home, until: float | None, noted: float) -> list[setbacks.InDoubt]:
    sql = """INSERT INTO lists (id, title, created, touched)
             SELECT list, 'Recovered ' || list, ?1, ?1
             FROM (SELECT list FROM list_items UNION SELECT list FROM list_guests)
             WHERE list NOT IN (SELECT id FROM lists)"""
    home.ledger.execute(sql, noted)
    return []
