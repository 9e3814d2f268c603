"""When the person last gave a sign of life. A long silence is a *lapse*, in which Strix backs off."""

from core import clock
from core.clock import DAY
from state.home import Home
from state.kinds.discovery import Hook

_SEEN, _LAPSE, _WELCOME = "last_seen", "last_lapse", "welcome_owed"


@Hook
def on_back_by_command(home: Home) -> None:
    """A press or a command has ended a lapse."""


def last_seen(home: Home) -> float | None:
    """None until the counting has begun."""
    return home.ledger.get(_SEEN)


def is_lapsed(home: Home) -> bool:
    days, seen = home.settings.lapse_days, last_seen(home)
    return bool(days and seen and clock.now() - seen >= days * DAY)


def start_counting(home: Home) -> None:
    home.ledger.put(_SEEN, clock.now())


def note(home: Home) -> bool:
    """They have written, pressed a button or given a command. Returns whether that ends a lapse."""
    with home.ledger.transaction():
        if is_back := is_lapsed(home):
            home.ledger.put(_LAPSE, {"left": last_seen(home), "back": clock.now()})
            home.ledger.put(_WELCOME, True)
            home.ledger.wake("Outbox")  # for what was held meanwhile
        start_counting(home)
    return is_back


def back_at(home: Home) -> float:
    """When the last lapse ended, or 0."""
    return home.ledger.get(_LAPSE, {}).get("back", 0)


def left_at(home: Home) -> float:
    """When the silence began that they are in, or came back from within the past day. Otherwise now."""
    if is_lapsed(home):
        return last_seen(home) or 0
    return home.ledger.get(_LAPSE)["left"] if is_just_back(home) else clock.now()


def is_owed_welcome(home: Home) -> bool:
    """A welcome is owed only on the first day of a return."""
    return home.ledger.get(_WELCOME, False) and is_just_back(home)


def lapses(home: Home) -> list[tuple[float, float]]:
    """The start and end of the last lapse that is over, and of the one that they are in."""
    last = home.ledger.get(_LAPSE)
    over = [(last["left"], last["back"])] if last else []
    return [*over, (left_at(home), clock.now())] if is_lapsed(home) else over


def take_welcome(home: Home) -> bool:
    """True once for each return."""
    if is_owed := is_owed_welcome(home):
        home.ledger.put(_WELCOME, False)
    return is_owed


def is_just_back(home: Home) -> bool:
    return clock.now() - back_at(home) < DAY
