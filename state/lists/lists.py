"""Lists and their items as the ledger keeps them."""

import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from core import clock
from core.errors import BadInput
from core.text import nearest, one_line
from state.home import Home
from state.kinds import ids
from state.ledger.records import Numbered

Status = Literal["open", "done", "dropped"]
_LISTS = """SELECT *, (SELECT count(*) FROM list_items WHERE list = lists.id AND status = 'open') AS unticked
    FROM lists"""


@dataclass(frozen=True)
class NamedList(Numbered):
    letter = "l"
    title: str
    status: Status
    unticked: int

    @property
    def label(self) -> str:
        return f"{self.title} ({self.name})"


@dataclass(frozen=True)
class Item(Numbered):
    letter = "i"
    list: int
    text: str
    status: Status
    by_guest: bool
    touched: float

    @property
    def label(self) -> str:
        return f"{one_line(self.text, 120)} ({self.name})"


def folded(words: str) -> str:
    """Words that differ only in case, spaces, or how a keyboard writes an accent or an apostrophe are the same."""
    return " ".join(unicodedata.normalize("NFKC", words).casefold().replace("’", "'").split())


def every(home: Home) -> list[NamedList]:
    """The one that was used last comes first."""
    return home.ledger.records(NamedList, f"{_LISTS} WHERE status = 'open' ORDER BY touched DESC, id DESC")


def get(home: Home, name: str | int) -> NamedList:
    """By its number, with or without the l."""
    found = home.ledger.record(NamedList, f"{_LISTS} WHERE id = ?", ids.number(name, "l"))
    return ids.existing(found, "list", name)


def pick(among: list[NamedList], name: str) -> NamedList | None:
    """By its id or its title. "Shopping" and "shopping list" are one."""
    by_title = {folded(one.title).removesuffix(" list"): one for one in among}
    by_id = {one.name: one for one in among}
    return by_id.get(folded(name)) or by_title.get(folded(name).removesuffix(" list"))


def named(home: Home, name: str) -> NamedList:
    among = every(home)
    if found := pick(among, name):
        return found
    close = nearest(name[:100], [one.title for one in among])
    advice = f"Did you mean {close}?" if close else "Add an item to start it."
    raise BadInput(f"There is no list {one_line(name)!r}. {advice}")


def items(home: Home, of: NamedList) -> list[Item]:
    """Ticked or not, in the order in which they were added."""
    sql = "SELECT * FROM list_items WHERE list = ? AND status IN ('open', 'done') ORDER BY id"
    return home.ledger.records(Item, sql, of.id)


def unticked(home: Home, of: NamedList) -> list[Item]:
    return [item for item in items(home, of) if item.status == "open"]


def get_item(home: Home, name: str | int) -> Item:
    found = home.ledger.record(Item, "SELECT * FROM list_items WHERE id = ?", ids.number(name, "i"))
    return ids.existing(found, "item", name, example="i14")


def item_named(home: Home, of: NamedList, words: str) -> Item:
    """By its id or its exact words."""
    among = items(home, of)
    known = {item.name: item for item in among} | {folded(item.text): item for item in among}
    if found := known.get(folded(words)):
        return found
    close = nearest(folded(words[:200]), known)
    advice = f" Did you mean {known[close].label}?" if close else ""
    raise BadInput(f"{one_line(words)!r} is not on {of.title}.{advice}")


def insert(home: Home, table: Literal["lists", "list_items"], **columns: Any) -> int:
    """Changes go through `list_changes`, which keeps Undo and the cards in step."""
    return home.ledger.insert(table, created=clock.now(), touched=clock.now(), **columns) or 0


def update(home: Home, number: int, **columns: Any) -> None:
    home.ledger.update("lists", number, touched=clock.now(), **columns)


def update_item(home: Home, number: int, **columns: Any) -> None:
    home.ledger.update("list_items", number, touched=clock.now(), **columns)


def delete(home: Home, number: int) -> None:
    home.ledger.execute("DELETE FROM lists WHERE id = ?", number)


def delete_item(home: Home, number: int) -> None:
    home.ledger.execute("DELETE FROM list_items WHERE id = ?", number)


def is_unused(home: Home, number: int) -> bool:
    sql = "SELECT 1 FROM list_items WHERE list = ?1 UNION SELECT 1 FROM list_guests WHERE list = ?1"
    return not home.ledger.one(sql, number)


def guests(home: Home, of: NamedList) -> list[int]:
    return home.ledger.column("SELECT guest FROM list_guests WHERE list = ?", of.id)


def all_guests(home: Home) -> list[int]:
    sql = "SELECT DISTINCT guest FROM list_guests JOIN lists ON id = list WHERE status = 'open'"
    return home.ledger.column(sql)


def shared_with(home: Home, guest: int) -> list[NamedList]:
    sql = f"{_LISTS} WHERE status = 'open' AND id IN (SELECT list FROM list_guests WHERE guest = ?)"
    return home.ledger.records(NamedList, sql, guest)


def add_guest(home: Home, to: NamedList, guest: int) -> None:
    home.ledger.insert("list_guests", list=to.id, guest=guest)


def remove_guest(home: Home, of: NamedList, guest: int) -> None:
    home.ledger.execute("DELETE FROM list_guests WHERE list = ? AND guest = ?", of.id, guest)
