"""What the person has asked to be left alone for. core/policy.py decides what that holds back."""

from core import clock
from core.policy import Attention, Hold
from core.quiet import QuietHours
from state.changes import undo
from state.home import Home
from state.kinds.discovery import Hook
from state.messaging import presence

_UNASKED = "SELECT count(DISTINCT post) FROM outbox WHERE kind = 'unasked' AND claimed_at >= ? AND NOT copy"


@Hook
def busy_until(home: Home, now: float) -> float | None:
    """When what they are in the middle of, such as a meeting, ends."""


def current(home: Home) -> Attention:
    ledger, now, zone = home.ledger, clock.now(), home.zone()
    unasked = ledger.value(_UNASKED, clock.day_around(now, zone)[0])
    holds = [Hold(until, why) for why, until in ledger.get("holds", {}).items() if until > now]
    return Attention(
        now,
        zone,
        home.settings,
        quiet_until(home),
        unasked,
        daily_quiet(home),
        max(holds, key=lambda hold: hold.until, default=None),
        max(filter(None, busy_until(home, now)), default=0),
        presence.is_lapsed(home),
    )


def first_free(home: Home, at: float | None) -> float | None:
    """When to raise a notice that is due `at`.

    It waits with its owner and not in the outbox, so that it is worded when it is read, and not sent once done.
    """
    hold = current(home).hold("notice", wanted=True) if at and at <= clock.now() else None
    return hold.until if hold else at


def quiet_until(home: Home) -> float:
    return home.ledger.get("quiet_until", 0) or 0


def set_quiet_until(home: Home, until: float | None) -> None:
    _change(home, "quiet_until", until or 0, 0)


def daily_quiet(home: Home) -> QuietHours | None:
    return QuietHours.parse(home.ledger.get("daily_quiet", "off"))


def set_daily_quiet(home: Home, hours: QuietHours | None) -> None:
    _change(home, "daily_quiet", str(hours or "off"), "off")


def _change(home: Home, key: str, value: float | str, unset: float | str) -> None:
    undo.keep(home, "quiet", 0, {key: home.ledger.get(key, unset)})
    home.ledger.put(key, value)


def set_hold(home: Home, why: str, until: float | None) -> None:
    holds = home.ledger.get("holds", {}) | {why: until}
    home.ledger.put("holds", {name: end for name, end in holds.items() if end and end > clock.now()})
