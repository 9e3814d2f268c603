"""Which models a step may ask, and in which order."""

import time

from activities.model import transcript
from activities.model.faults import Fault
from activities.model.providers import provider_for
from core import clock
from core.settings import Settings
from state.home import Home
from state.messaging import outbox

REST_SECONDS = 120  # after a time-out, so that not every turn waits it out again
WEEK = 7 * 86_400

_resting_until: dict[tuple[str, str], float] = {}


def order(home: Home, run: str, step: int, chosen: str) -> list[str]:
    """A turn stays with the model that answered its last step. The chosen one is tried even if it rests."""
    settings, before = home.settings, transcript.result(home, run, step - 1)
    wanted = (before.model if before else "", chosen, settings.fallback_model)
    usable = (model for model in wanted if model == chosen or _is_set_up(settings, model))
    awake = (model for model in usable if _resting_until.get((home.id, model), 0) <= time.monotonic())
    return list(dict.fromkeys([*awake, chosen]))


def _is_set_up(settings: Settings, model: str) -> bool:
    return bool(model) and not provider_for(model).missing(settings, model)


def rest(home: Home, model: str, seconds: float = REST_SECONDS) -> None:
    _resting_until[home.id, model] = time.monotonic() + seconds


def tell_if_lasting(home: Home, chosen: str, fault: Fault, instead: str) -> None:
    """An outage passes unremarked, but a refused key would go unseen for as long as the fallback works."""
    if fault.kind != "outage":
        key = f"fallback/{chosen}/{fault.kind}/{int(clock.now() // WEEK)}"
        outbox.notice(home, key, f"{fault.cause} Until then, {instead} answers instead of {chosen}.")
