"""Which mail has been handled, and the few with which something is still to be done."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from core import clock
from core.errors import BadInput
from state.home import Home
from state.ledger.records import Record
from state.sources import store

# waiting, reading: for the model. bulk: not read, unless its sender becomes wanted. unread: to be named.
Status = Literal["waiting", "reading", "bulk", "wanted", "unread"]
KEPT_SECONDS = 14 * 86_400


@dataclass(frozen=True)
class Mail(Record):
    id: int
    mailbox: int
    validity: str
    uid: int
    status: Status
    sender: str
    address: str
    title: str
    written: float
    note: str
    run: str | None
    tries: int
    proposed: int
    retry_at: float
    told: bool
    created: float


_ALL_BUT_TEXT = f"SELECT {', '.join(Mail.__dataclass_fields__)} FROM mails"


def is_seen(home: Home, digest: str) -> bool:
    return bool(home.ledger.one("SELECT 1 FROM mails_seen WHERE digest = ?", digest))


def note_seen(home: Home, digest: str) -> bool:
    """False if it had been seen before."""
    return home.ledger.insert("mails_seen", digest=digest) is not None


def insert(home: Home, **columns: Any) -> None:
    home.ledger.insert("mails", created=clock.now(), **columns)


def update(home: Home, mail: Mail, **columns: Any) -> None:
    home.ledger.update("mails", mail.id, **columns)


def remove(home: Home, mail: Mail) -> bool:
    return bool(home.ledger.execute("DELETE FROM mails WHERE id = ?", mail.id).rowcount)


def clear(home: Home, mailbox: int) -> None:
    home.ledger.execute("DELETE FROM mails WHERE mailbox = ?", mailbox)


def having(home: Home, status: Status) -> list[Mail]:
    return home.ledger.records(Mail, f"{_ALL_BUT_TEXT} WHERE status = ? ORDER BY id", status)


def of_run(home: Home, run: str) -> Mail | None:
    return home.ledger.record(Mail, f"{_ALL_BUT_TEXT} WHERE run = ? AND status = 'reading'", run)


def text_of(home: Home, mail: Mail) -> str:
    return home.ledger.value("SELECT text FROM mails WHERE id = ?", mail.id) or ""


def prune(home: Home) -> None:
    sql = "DELETE FROM mails WHERE created < ? AND (status = 'bulk' OR status = 'unread' AND told)"
    home.ledger.execute(sql, clock.now() - KEPT_SECONDS)


def wanted_senders(home: Home) -> list[str]:
    return home.ledger.column("SELECT address FROM mail_senders")


def want(home: Home, sender: str, *, wanted: bool = True) -> str:
    """Has that sender's bulk mail read, beginning with what was passed over lately."""
    sender = sender.strip().lower().removeprefix("@")
    if not re.fullmatch(r"([^\s@<>`]{1,64}@)?[\w-][\w.-]{0,200}\.[\w-]+", sender):
        raise BadInput("Give the sender's address or domain, such as news@school.example or school.example.")
    with home.ledger.transaction():
        if not wanted:
            home.ledger.execute("DELETE FROM mail_senders WHERE address = ?", sender)
            return f"Bulk mail from {sender} is passed over again."
        home.ledger.insert("mail_senders", address=sender)
        for mail in having(home, "bulk"):
            if mail.address == sender or mail.address.endswith((f"@{sender}", f".{sender}")):
                update(home, mail, status="wanted")
                store.ask(home, mail.mailbox)
    return f"Bulk mail from {sender} is read from now on, and so is that of the last two weeks."


def bulk_senders(home: Home) -> list[str]:
    """Those who were passed over lately, the latest first."""
    sql = "SELECT address FROM mails WHERE status = 'bulk' AND address != '' GROUP BY address ORDER BY max(id) DESC"
    return home.ledger.column(f"{sql} LIMIT 50")
