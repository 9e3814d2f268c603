"""Cards: things with buttons. Showing one again changes every post that carries it, with no notification."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace

from core import clock
from core.messages import LOCAL, Button, Card
from core.text import one_line
from state.changes import undo
from state.home import Home
from state.kinds import Fields
from state.ledger.connection import Row
from state.messaging import channels

RECEIPT = "undo:"  # starts the subject of the card that holds what the last press on a message was told
_CARRYING = """SELECT DISTINCT post, channel FROM outbox_cards JOIN outbox ON outbox.id = item
               WHERE subject = ? AND post IS NOT NULL AND channel != ?"""
_PARTS = "SELECT count(*) FROM outbox WHERE post = ? AND step IS NULL AND text != ''"  # those that code wrote


def show(
    home: Home,
    subject: str,
    label: str,
    buttons: Sequence[Button] = (),
    note: str = "",
    text: str = "",
    until: float | None = None,
) -> None:
    """Sets the whole card. `outbox.send(…, cards=[subject])` puts it on a post."""
    label, note, text = (home.settings.clean(words) for words in (label, note, text))
    card = Card(subject, one_line(label), tuple(buttons), note, text, until)
    with home.ledger.transaction():
        if card == get(home, subject):
            return
        stored = json.dumps([asdict(button) for button in buttons], ensure_ascii=False)
        row = (subject, card.label, note, text, until, stored, clock.now())
        home.ledger.execute("REPLACE INTO cards VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        carrying = home.ledger.all(_CARRYING, subject, LOCAL)
        for post, _ in carrying:
            home.ledger.execute("UPDATE posts SET stale = stale + 1 WHERE id = ?", post)
        for channel in {channels.name_of(address) for _, address in carrying}:
            channels.wake(home, channel)


def keep(home: Home, subject: str) -> None:
    """Has an undo of the change that is under way bring the card back as it is now."""
    if row := home.ledger.one("SELECT rowid, * FROM cards WHERE subject = ?", subject):
        undo.keep(home, "card", row["rowid"], asdict(_card(row)))


def restore(home: Home, number: int, old: Fields | None) -> None:
    assert old
    buttons = [Button(**button) for button in old["buttons"]]
    show(home, old["subject"], old["label"], buttons, old["note"], old["text"], old["until"])


def get(home: Home, subject: str) -> Card | None:
    row = home.ledger.one("SELECT * FROM cards WHERE subject = ?", subject)
    return _card(row) if row else None


def receipts_offering(home: Home, line: str) -> list[Card]:
    sql = f"SELECT * FROM cards WHERE subject GLOB '{RECEIPT}*' AND instr(buttons, ?)"
    return [_card(row) for row in home.ledger.all(sql, json.dumps(line))]


def attach(home: Home, item: int, subjects: Sequence[str]) -> None:
    for subject in subjects:
        home.ledger.insert("outbox_cards", item=item, subject=subject)


def of_post(home: Home, post: str) -> list[Card]:
    sql = """SELECT cards.* FROM outbox JOIN outbox_cards ON item = outbox.id JOIN cards USING (subject)
             WHERE post = ? GROUP BY subject ORDER BY min(outbox_cards.rowid)"""
    found = [_card(row) for row in home.ledger.all(sql, post)]
    things = [card for card in found if not card.subject.startswith("u")]  # an Undo belongs to its receipt
    if found and (len(things) > 1 or home.ledger.value(_PARTS, post) > 1):
        return [replace(card, apart=True) for card in found]
    return found


def subjects_of(home: Home, item: int) -> list[str]:
    sql = "SELECT subject FROM outbox_cards WHERE item = ? ORDER BY rowid"
    return home.ledger.column(sql, item)


def changed_since(home: Home, instant: float, among_last: int = 200) -> list[Card]:
    """Serves a screen that cannot change what it has shown. A changed card gets a new row, so the last are newest."""
    sql = "SELECT * FROM (SELECT * FROM cards ORDER BY rowid DESC LIMIT ?) WHERE changed > ? ORDER BY changed"
    return [_card(row) for row in home.ledger.all(sql, among_last, instant)]


def _card(row: Row) -> Card:
    buttons = tuple(Button(**button) for button in json.loads(row["buttons"]))
    return Card(row["subject"], row["label"], buttons, row["note"], row["text"], row["until"])
