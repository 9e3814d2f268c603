"""The browsers that take pushes, and the key that signs them. Every function blocks on the ledger."""

from collections.abc import Callable
from dataclasses import dataclass, field

from state.home import Home
from state.ledger.records import Record


@dataclass(frozen=True)
class Subscription(Record):
    device: int
    endpoint: str = field(repr=False)
    p256dh: str = field(repr=False)
    auth: str = field(repr=False)
    important_only: bool = False


def every(home: Home) -> list[Subscription]:
    return home.ledger.records(Subscription, "SELECT * FROM webpush_subscriptions ORDER BY device")


def of_device(home: Home, device: int) -> Subscription | None:
    return home.ledger.record(Subscription, "SELECT * FROM webpush_subscriptions WHERE device = ?", device)


def put(home: Home, new: Subscription) -> None:
    """It takes the place of any with the same device or address."""
    row = (new.device, new.endpoint, new.p256dh, new.auth, new.important_only)
    home.ledger.execute("REPLACE INTO webpush_subscriptions VALUES (?, ?, ?, ?, ?)", *row)


def remove(home: Home, gone: Subscription) -> bool:
    """False if the device has subscribed anew meanwhile."""
    sql = "DELETE FROM webpush_subscriptions WHERE endpoint = ?"
    return bool(home.ledger.execute(sql, gone.endpoint).rowcount)


def private_key(home: Home, make: Callable[[], str]) -> str:
    if not home.ledger.get("webpush_key"):
        with home.ledger.transaction():
            home.ledger.put("webpush_key", home.ledger.get("webpush_key") or make())
    return home.ledger.get("webpush_key")
