"""The person's calendars. A web address is as good as a password, so it is kept in .env with the other secrets."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from core import clock
from core.errors import BadInput, StrixError
from core.text import counted, nearest, one_line
from state.calendars import copies, event_sync
from state.calendars.event_sync import DAY
from state.changes import undo
from state.home import Home
from state.kinds.discovery import Hook
from state.sources import logins, store
from state.sources.store import Source

MOST = 20
LONGEST_NAME = 40
DAYS_BACK, DAYS_AHEAD = 31, 400
FORGOTTEN = "forgotten_calendar_digests"
UNKNOWN_REFUSALS = "refusals"  # in a cursor: a guest has declined something, and it may be the person
_SCHEMES = {"http": "http", "https": "https", "webcal": "https", "webcals": "https"}


@dataclass(frozen=True)
class Address:
    """Where a calendar is: a file, or a web address with its login. Its errors never quote a web address."""

    file: str = ""
    url: str = field(default="", repr=False)
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    me: str = field(default="", repr=False)  # the person's mail addresses, as invitations name them

    @staticmethod
    def read(text: str, user: str = "", password: str = "", me: str = "") -> "Address":
        text, me = text.strip().strip("<>\"'“”"), ",".join(_mail_addresses(me))
        if user and re.match(r"\w[\w.-]*\.\w+(:\d+)?(/|$)", text) and not text.endswith(".ics"):
            text = f"https://{text}"  # a server's name, since a file takes no login
        scheme, found, rest = text.partition("://")
        if not text:
            raise BadInput("Give the calendar's address, or the path of an .ics file.")
        if not found or scheme.lower() == "file":
            return Address(file=str(Path(unquote(rest) if found else text).expanduser().absolute()), me=me)
        try:
            parts = urlsplit(text)
            usable = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0 and text.isprintable()
        except ValueError:
            usable = False
        if not usable or len(text) > 4096:
            raise BadInput("That is not an http, https or webcal address. Copy it again from your calendar.")
        parts = urlsplit(text)
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
        login = user or unquote(parts.username or ""), password or unquote(parts.password or "")
        return Address("", url, *login, me)

    @property
    def http_url(self) -> str:
        parts = urlsplit(self.url)
        is_nextcloud = "/remote.php/dav/" in parts.path  # it gives a whole calendar only when asked to export
        query = parts.query or ("export" if is_nextcloud else "")
        return parts._replace(scheme=_SCHEMES[parts.scheme], query=query).geturl()

    @property
    def own_names(self) -> list[str]:
        """By which the person is known among an event's guests. Google's addresses hold theirs."""
        in_path = re.findall(r"[^/]+@[^/]+", unquote(urlsplit(self.url).path))
        return [name.lower() for name in (*self.me.split(","), self.user, *in_path) if name]


def _mail_addresses(text: str) -> list[str]:
    found = text.lower().replace(",", " ").replace(";", " ").split()
    if len(found) > 20 or not all(re.fullmatch(r"[\w.+'-]{1,64}@[\w.-]{1,200}", one) for one in found):
        raise BadInput("Give your own mail addresses like sam@example.org, with commas between them.")
    return found


@Hook
def on_remove(home: Home, calendar: int) -> list[str]:
    """It is about to be removed. A listener returns the ids of what hung on it and now keeps its time."""
    return []


def check_name(home: Home, name: str) -> str:
    name = " ".join(name.split())
    if not re.fullmatch(rf"\w[\w '’.&(),+!-]{{0,{LONGEST_NAME - 1}}}", name):
        # Not quoted: it may be the address, given in the wrong place.
        raise BadInput(f"First name the calendar, in up to {LONGEST_NAME} letters or digits, such as work.")
    if not find(home, name) and len(listing(home)) >= MOST:
        raise BadInput(f"There are {MOST} calendars, which is the limit. Remove one first.")
    return name


def add(home: Home, name: str, address: Address, *, by_caldav: bool = False, write: bool = False) -> Source:
    """Stores it without reading it. A name that is there already gets the new address, and keeps its events."""
    name = check_name(home, name)
    _keep_secret(home, name, address)
    with home.ledger.transaction():
        undo.mark_final(home, f"Added the calendar {name}.")
        if known := find(home, name):
            store.redirect(home, known.id, address.file)
        number = known.id if known else store.add(home, "calendar", name, address.file)
        if by_caldav:
            copies.connect(home, number, address.url, write)
        else:
            copies.disconnect(home, number)
        return store.get(home, number)


def remove(home: Home, name: str) -> str:
    calendar = get(home, name)
    with home.ledger.transaction():
        kept = [id for ids in on_remove(home, calendar.id) for id in ids]
        event_sync.clear(home, calendar.id)
        copies.disconnect(home, calendar.id)
        store.remove(home, calendar.id)
        undo.mark_final(home, f"Removed the calendar {calendar.name}.")
    _keep_secret(home, calendar.name, Address())
    copy_of(home, calendar.id).unlink(missing_ok=True)
    names = ", ".join(kept)
    return f"Removed the calendar {calendar.name}." + (f" These keep their times: {names}." if kept else "")


def listing(home: Home) -> list[Source]:
    return store.listing(home, "calendar")


def find(home: Home, name: str) -> Source | None:
    return next((c for c in listing(home) if _variable(c.name) == _variable(name.strip())), None)


def get(home: Home, name: str) -> Source:
    if calendar := find(home, name):
        return calendar
    close = nearest(name, [calendar.name for calendar in listing(home)])
    said = f"There is no calendar {one_line(home.settings.redact(name), LONGEST_NAME)!r}."
    raise BadInput(f"{said} Did you mean {close}?") if close else BadInput(said, listed_by="calendar")


def address_of(home: Home, calendar: Source) -> Address:
    variable, environ = _variable(calendar.name), home.settings.environ
    user, password, me = (unquote(environ.get(f"{variable}_{p}", "")) for p in ("USER", "PASSWORD", "ME"))
    if calendar.address:
        return Address(file=calendar.address, me=me)
    if not (url := environ.get(f"{variable}_SECRET")):
        raise StrixError("Its address is not in .env, as after a restore. Add it again under the same name.")
    return Address.read(url, user, password, me)


def copy_of(home: Home, calendar: int) -> Path:
    """The last good copy, with only what Strix uses. It is outside the workspace, and in no backup."""
    return home.run / "calendars" / f"{calendar}.ics"


def forgotten(home: Home) -> dict[str, list[str]]:
    """Under each salt, the digests of lines that were forgotten, so that the next read does not bring them back."""
    return home.ledger.get(FORGOTTEN, {})


def window() -> tuple[float, float]:
    """The days for which the ledger has every event. Others are worked out from the copy when asked for."""
    today = clock.now() // DAY * DAY
    return today - DAYS_BACK * DAY, today + DAYS_AHEAD * DAY


def holds(start: float, end: float) -> bool:
    first, last = window()
    return first <= start and end <= last - DAY  # the window moves only with the next poll


def staleness(home: Home, calendar: Source) -> str:
    """A line for wherever events are shown, if they may be out of date."""
    if not calendar.trouble:
        return "" if calendar.read_at else f"The calendar {calendar.name} has not been read yet."
    last = calendar.read_at and clock.friendly(calendar.read_at, clock.now(), home.zone())
    shown = f" Its events are as they were {last}." if last else ""
    return f"The calendar {calendar.name} cannot be read. {calendar.trouble}{shown} {unwritten(home, calendar)}".strip()


def unwritten(home: Home, calendar: Source) -> str:
    count = len(copies.waiting(home, calendar.id))
    if not count:
        return ""
    return f"{count} {'appointment waits' if count == 1 else 'appointments wait'} to be written there."


def summary(home: Home, calendar: Source) -> str:
    count, target = event_sync.count(home, calendar.id), copies.target(home)
    read = clock.friendly(calendar.read_at or 0, clock.now(), home.zone())
    parts = [
        f"{counted(count, 'event')} to come, read {read}.",
        "New appointments go there." if target and target.id == calendar.id else "",
        unwritten(home, calendar),
        calendar.remark,
    ]
    return " ".join(filter(None, parts))


def _variable(name: str) -> str:
    return logins.variable("CALENDAR", name)


def _keep_secret(home: Home, name: str, address: Address) -> None:
    user, password, me = map(logins.escaped, (address.user, address.password, address.me))
    logins.keep(home, _variable(name), {"SECRET": address.url, "USER": user, "PASSWORD": password, "ME": me})
