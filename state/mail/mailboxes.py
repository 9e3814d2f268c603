"""The folders that Strix reads. Each has its login in .env."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from core import clock
from core.errors import BadInput, StrixError
from core.text import counted
from state.changes import undo
from state.home import Home
from state.mail import mails
from state.sources import logins, store
from state.sources.store import Cursor, Source

MOST = 10
MOST_DAYS_BACK = 90
NONE = "No mail is set up."
_FORM = "Give the folder as imaps://USER@HOST/FOLDER, such as imaps://sam@example.org@imap.example.org/INBOX."


@dataclass(frozen=True)
class Folder:
    """Its errors never quote the address, which may have a password in it."""

    host: str
    port: int
    user: str
    name: str
    is_encrypted: bool = True
    password: str = field(default="", repr=False)

    @staticmethod
    def read(address: str, password: str = "") -> "Folder":
        try:
            parts = urlsplit(address.strip().strip("<>\"'“”"), allow_fragments=False)
            host, port = parts.hostname or "", parts.port
        except ValueError:
            raise BadInput(_FORM) from None
        user, name = unquote(parts.username or ""), unquote(parts.path).strip("/") or "INBOX"
        if parts.scheme not in ("imap", "imaps") or not (host and user) or parts.query or port == 0:
            raise BadInput(_FORM)
        if parts.password is not None:
            raise BadInput("Leave the password out of the address. It is asked for.")
        if parts.scheme == "imap" and not _is_loopback(host):
            raise BadInput(
                "imap:// would send the password unencrypted, so it is for this machine only. Use imaps://."
            )
        if not f"{host}{user}{name}{password}".isprintable() or len(address) + len(password) > 2000:
            raise BadInput("That is too long, or holds a line break or a hidden character. Copy it again.")
        is_encrypted = parts.scheme == "imaps"
        return Folder(host, port or (993 if is_encrypted else 143), user, name, is_encrypted, password)

    @property
    def address(self) -> str:
        scheme, host = (
            "imaps" if self.is_encrypted else "imap",
            f"[{self.host}]" if ":" in self.host else self.host,
        )
        return f"{scheme}://{quote(self.user, safe='@+')}@{host}:{self.port}/{quote(self.name)}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_name(home: Home, name: str) -> str:
    name = " ".join(name.split())
    if not re.fullmatch(r"\w[\w '’.&(),+!-]{0,39}", name):
        raise BadInput("First name the mailbox, in up to 40 letters or digits, such as home.")
    if not find(home, name) and len(listing(home)) >= MOST:
        raise BadInput(f"There are {MOST} mailboxes, which is the limit. Remove one first.")
    return name


def free_name(home: Home) -> str:
    names = ("Mail", *(f"Mail {number}" for number in range(2, MOST + 2)))
    return next(name for name in names if not find(home, name))


def add(home: Home, name: str, folder: Folder, cursor: Cursor, old: list[str]) -> Source:
    """`old` are the digests of mail that is there already, and is not to be read."""
    name = check_name(home, name)
    logins.keep(
        home, _variable(name), {"ADDRESS": folder.address, "PASSWORD": logins.escaped(folder.password)}
    )
    with home.ledger.transaction():
        undo.mark_final(home, f"Added the mailbox {name}.")
        if known := find(home, name):
            store.redirect(home, known.id, folder.address)
        number = known.id if known else store.add(home, "mailbox", name, folder.address)
        store.succeeded(home, number, cursor)
        for digest in old:
            mails.note_seen(home, digest)
        return store.get(home, number)


def remove(home: Home, name: str) -> str:
    mailbox = get(home, name)
    with home.ledger.transaction():
        mails.clear(home, mailbox.id)
        store.remove(home, mailbox.id)
        undo.mark_final(home, f"Removed the mailbox {mailbox.name}.")
    logins.keep(home, _variable(mailbox.name), {"ADDRESS": "", "PASSWORD": ""})
    return f"Removed the mailbox {mailbox.name}, with its password. What you accepted stays."


def listing(home: Home) -> list[Source]:
    return store.listing(home, "mailbox")


def find(home: Home, name: str) -> Source | None:
    return next((box for box in listing(home) if _variable(box.name) == _variable(name.strip())), None)


def get(home: Home, name: str) -> Source:
    if mailbox := find(home, name):
        return mailbox
    raise BadInput("There is no mailbox of that name.", listed_by="mail")


def folder_of(home: Home, mailbox: Source) -> Folder:
    """The address is the one stored beside the password, so that no password goes to another server."""
    variable, environ = _variable(mailbox.name), home.settings.environ
    address, password = (environ.get(f"{variable}_{part}") for part in ("ADDRESS", "PASSWORD"))
    if not (address and password):
        raise StrixError("Its login is not in .env, as after a restore. Add it again under the same name.")
    return Folder.read(address, unquote(password))


def receipt(home: Home, mailbox: Source, days_back: int) -> str:
    past = f", and that of the last {counted(days_back, 'day')}" if days_back else ""
    limited = (
        "" if home.settings.has_model else " With no model, it understands only invitations and bookings."
    )
    return f"Added {mailbox.name}. Strix reads its new mail{past}, and changes nothing there.{limited}"


def summary(home: Home, mailbox: Source) -> str:
    if mailbox.trouble:
        return f"It cannot be read. {mailbox.trouble}"
    return f"Read {clock.friendly(mailbox.read_at or 0, clock.now(), home.zone())}."


def _variable(name: str) -> str:
    return logins.variable("MAIL", name)
