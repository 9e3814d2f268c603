"""Watched pages and feeds. Each is a source, and this table holds the rest."""

import re
from dataclasses import asdict, dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from core import clock
from core.errors import BadInput
from core.messages import Button
from core.text import one_line
from core.when import parse_duration, parse_until
from state.changes import undo
from state.home import Home
from state.kinds import Fields, ids
from state.ledger.records import Numbered
from state.messaging import cards
from state.sources import store
from state.watches.pages import Page

MOST = 100
USUAL_SECONDS = 3600
LONGEST_SECONDS = 90 * 86_400
LONGEST_WORDS = 300
_NAMED = {"hourly": "1h", "hour": "1h", "daily": "1d", "day": "1d", "weekly": "7d", "week": "7d"}
_ALL = """SELECT w.id, part, condition, until, once, changed_at, paced_until, reports, judge, judged,
    address AS url, name AS host, every, checked_at, trouble FROM watches w JOIN sources USING (id)"""


@dataclass(frozen=True)
class Watch(Numbered):
    letter = "w"
    url: str
    host: str
    every: float
    part: str
    condition: str
    until: float | None
    once: bool
    checked_at: float | None
    trouble: str
    changed_at: float | None
    paced_until: float
    reports: int
    judge: str | None
    judged: str

    @property
    def label(self) -> str:
        return f"the watch on {self.host} ({self.name})"

    def terms(self, home: Home) -> str:
        """Such as "every 1 h, if “it is under 200”, for one message"."""
        terms = [f"every {clock.span(self.every)}"]
        if self.part:
            terms.append(f"the part “{self.part}”")
        if self.condition:
            terms.append(f"if “{self.condition}”")
        if self.until:
            terms.append(f"until {clock.with_weekday(self.until, clock.now(), home.zone())}")
        if self.once:
            terms.append("for one message")
        return ", ".join(terms)

    def as_json(self, home: Home) -> dict[str, Any]:
        times = {"until": self.until, "checked": self.checked_at, "changed": self.changed_at}
        asked = {
            "every_seconds": self.every,
            "part": self.part,
            "condition": self.condition,
            "once": self.once,
        }
        dated = {name: at and clock.iso(at, home.zone()) for name, at in times.items()}
        return {"id": self.name, "url": self.url, **asked, **dated, "problem": self.trouble}


@dataclass(frozen=True)
class Wish:
    """What to watch, checked."""

    url: str
    every: float = USUAL_SECONDS
    part: str = ""
    condition: str = ""
    until: float | None = None
    once: bool = False

    @staticmethod
    def read(
        home: Home,
        url: str,
        every: str = "",
        part: str = "",
        condition: str = "",
        until: str = "",
        once: bool = False,
    ) -> "Wish":
        part, condition = (home.settings.clean_line(words) for words in (part, condition))
        if max(len(part), len(condition)) > LONGEST_WORDS:
            raise BadInput(f"A part or a condition can have {LONGEST_WORDS} characters.")
        ends = parse_until(until, clock.now(), home.zone()) if until.strip() else None
        return Wish(_address(url), _interval(home, every), part, condition, ends, once)


def _address(text: str) -> str:
    """Only its form is checked here. Whether it may be fetched is checked at each look."""
    text = text.strip().removeprefix("<").removesuffix(">")
    url = text if "://" in text else f"https://{text}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not (usable and url.isprintable() and len(url) <= 4096) or re.search("[@ ]", urlsplit(url).netloc):
        raise BadInput("That cannot be watched. Give an http or https address, with no password in it.")
    return url


def _interval(home: Home, phrase: str) -> float:
    least, words = home.settings.watch_least_minutes * 60, phrase.strip().lower().removeprefix("every ")
    seconds = parse_duration(_NAMED.get(words, words)) if words else max(least, USUAL_SECONDS)
    if not least <= seconds <= LONGEST_SECONDS:
        raise BadInput(
            f"Looks at a page must be at least {clock.span(least)} apart, to be polite to the site, "
            f"and at most {clock.span(LONGEST_SECONDS)}."
        )
    return seconds


def add(home: Home, wish: Wish) -> Watch:
    """Stores it without looking. Asking again for the same thing only changes its terms."""
    with home.ledger.transaction():
        known, asked = listing(home), (wish.url, wish.part, wish.condition)
        if same := next((w for w in known if (w.url, w.part, w.condition) == asked), None):
            _set_terms(home, same, wish.every, wish.until, wish.once)
            return get(home, same.id)
        if len(known) >= MOST:
            raise BadInput(f"There are {MOST} watches, which is the limit. Drop one first.")
        number = store.add(home, "watch", urlsplit(wish.url).hostname or "", wish.url, wish.every)
        terms = {"part": wish.part, "condition": wish.condition, "until": wish.until, "once": wish.once}
        home.ledger.insert("watches", id=number, **terms)
        undo.keep(home, "watch", number, None)
        return get(home, number)


def get(home: Home, name: str | int) -> Watch:
    if watch := home.ledger.record(Watch, f"{_ALL} WHERE w.id = ?", ids.number(name, "w")):
        return watch
    raise store.Gone(f"There is no watch {one_line(str(name))!r}.", listed_by="watches")


def listing(home: Home) -> list[Watch]:
    return home.ledger.records(Watch, f"{_ALL} ORDER BY w.id")


def change(home: Home, name: str, wish: Wish) -> Watch:
    """Another address, part or condition makes a new watch, since what the old one saw says nothing about it."""
    with home.ledger.transaction():
        old = get(home, name)
        if (old.url, old.part, old.condition) != (wish.url, wish.part, wish.condition):
            remove(home, old.id)
        return add(home, replace(wish, until=old.until, once=old.once))


def _set_terms(home: Home, watch: Watch, every: float, until: float | None, once: bool) -> None:
    undo.keep(home, "watch", watch.id, asdict(watch))
    store.set_interval(home, watch.id, every)
    home.ledger.update("watches", watch.id, until=until, once=once)


def remove(home: Home, number: int) -> None:
    with home.ledger.transaction():
        watch = get(home, number)
        undo.keep(home, "watch", number, asdict(watch))
        home.ledger.execute("DELETE FROM watches WHERE id = ?", number)
        store.remove(home, number)
        if cards.get(home, watch.name):
            cards.show(home, watch.name, watch.host, note="No longer watched.")


def restore(home: Home, number: int, old: Fields | None) -> None:
    """A watch that had ended starts again from the page as it now is."""
    exists = any(known.id == number for known in listing(home))
    if old is None:
        return remove(home, number) if exists else None
    watch = Watch(**old)
    if exists:
        return _set_terms(home, watch, watch.every, watch.until, watch.once)
    store.add(home, "watch", watch.host, watch.url, watch.every, number)
    terms = {name: getattr(watch, name) for name in ("part", "condition", "until", "once", "reports")}
    home.ledger.insert("watches", id=number, **terms)
    offer_to_stop(home, watch)
    return store.ask(home, number)


def offer_to_stop(home: Home, watch: Watch) -> str:
    """Returns the subject of a card for the watch's messages."""
    cards.show(home, watch.name, watch.host, [Button("Stop watching", f"drop {watch.name}")])
    return watch.name


def receipt(home: Home, watch: Watch) -> str:
    return f"Watching <{watch.url}> ({watch.name}), {watch.terms(home)}."


def line(home: Home, watch: Watch) -> str:
    changed = watch.changed_at and clock.friendly(watch.changed_at, clock.now(), home.zone())
    state = f" Failing: {watch.trouble}" if watch.trouble else f" Last change: {changed}." if changed else ""
    return f"{watch.url} {watch.terms(home)}.{state}"


def page_of(home: Home, number: int) -> Page | None:
    stored = home.ledger.value("SELECT page FROM watches WHERE id = ?", number)
    return Page.load(stored) if stored else None


def keep_page(home: Home, number: int, page: Page) -> None:
    home.ledger.execute("UPDATE watches SET page = ?1 WHERE id = ?2 AND page IS NOT ?1", page.dump(), number)


def count_report(home: Home, watch: Watch, cost: float) -> None:
    """`cost` is the seconds that it takes to earn this one back."""
    now = clock.now()
    paced_until = max(watch.paced_until, now) + cost
    home.ledger.update(
        "watches", watch.id, reports=watch.reports + 1, changed_at=now, paced_until=paced_until
    )


def set_judge(home: Home, number: int, run: str | None, change: str = "") -> None:
    home.ledger.update("watches", number, judge=run, judged=change)
