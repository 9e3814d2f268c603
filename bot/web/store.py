"""Sign-in links, and the browsers that used one."""

import hashlib
import secrets
from dataclasses import dataclass

from core import clock
from state.home import Home
from state.ledger.records import Record

LINK_MINUTES = 30


@dataclass(frozen=True)
class Device(Record):
    id: int
    name: str
    created: float


def new_code(home: Home) -> str:
    """The secret of a link that works once."""
    code, now = secrets.token_urlsafe(24), clock.now()
    with home.ledger.transaction():
        home.ledger.execute("DELETE FROM web_links WHERE expires < ?", now)
        home.ledger.insert("web_links", hash=_hash(code), expires=now + LINK_MINUTES * 60)
    return code


def is_unused(home: Home, code: str) -> bool:
    sql = "SELECT 1 FROM web_links WHERE hash = ? AND expires >= ?"
    return bool(home.ledger.value(sql, _hash(code), clock.now()))


def redeem(home: Home, code: str, name: str, replacing: int = 0) -> str | None:
    """Uses a link up, and returns the new device's cookie; None if the link is used, old or made up."""
    cookie = secrets.token_urlsafe(32)
    with home.ledger.transaction():
        if not is_unused(home, code):
            return None
        home.ledger.execute("DELETE FROM web_links WHERE hash = ?", _hash(code))
        signed_in = {"hash": _hash(cookie), "name": name, "created": clock.now()}
        if is_signed_in(home, replacing):  # it stays the same device, and so keeps its notifications
            home.ledger.update("web_devices", replacing, **signed_in)
        else:
            home.ledger.insert("web_devices", **signed_in)
    return cookie


def device_with(home: Home, cookie: str) -> int | None:
    return home.ledger.value("SELECT id FROM web_devices WHERE hash = ?", _hash(cookie))


def is_signed_in(home: Home, device: int) -> bool:
    return bool(home.ledger.value("SELECT 1 FROM web_devices WHERE id = ?", device))


def devices(home: Home) -> list[Device]:
    return home.ledger.records(Device, "SELECT id, name, created FROM web_devices ORDER BY id")


def sign_out(home: Home, device: int) -> None:
    """Also cancels every unused link, since the device may have made or been sent any of them."""
    with home.ledger.transaction():
        if home.ledger.execute("DELETE FROM web_devices WHERE id = ?", device).rowcount:
            home.ledger.execute("DELETE FROM web_links")


def sign_out_all(home: Home) -> int:
    """Also cancels unused links. Returns how many devices there were."""
    with home.ledger.transaction():
        home.ledger.execute("DELETE FROM web_links")
        return home.ledger.execute("DELETE FROM web_devices").rowcount


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
