"""`bot.commands`, whose work `state.commands` now does."""

from core import clock
from state import commands
from state.home import Home
from state.ledger import acts
from state.schedule import actions

SHOWN = 25


def _text(home: Home, name: str, at: float | None = None, /, **arguments: object) -> str:
    return commands.call(commands.Request(home, at=at or clock.now()), name, **arguments).text


def remind(home: Home, when: str, text: str, *, key: str | None, at: float, important: bool = False) -> str:
    return _text(home, "remind", at, when=when, text=text, important=important, origin={"key": key})


def reminders(home: Home) -> str:
    return _text(home, "reminders")


def today(home: Home) -> str:
    return _text(home, "today")


def quiet(home: Home, until: str, at: float | None = None) -> str:
    return _text(home, "quiet", at, until=until)


def stop(home: Home) -> str:
    return _text(home, "stop")


def why(home: Home, id: str) -> str:
    return _text(home, "why", id=id)


def retry(home: Home, id: str) -> str:
    return _text(home, "retry", id=id)


def budget(home: Home, usd: float | None) -> str:
    return _text(home, "budget", usd=usd)


def press(home: Home, occurrence: int, action: str, *, key: str, when: str = "") -> str:
    return acts.once(home, key, lambda: actions.answer_occurrence(home, occurrence, action, when))


def consent(home: Home, approval: str, approve: bool) -> str:
    return _text(home, "approve" if approve else "deny", id=approval)
