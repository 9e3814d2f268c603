"""How each model did in set-up's three scenarios, which `drill.evaluation.trial` plays."""

from core.settings.servers import is_hosted_only
from state.home import Home

CAP_USD = 2.0
TIME = "about a minute, or half an hour without a graphics card"
NOTHING_STORED = "(Nothing was stored with this reply.)"
_KEY = "model_trials"


def is_needed(model: str) -> bool:
    return not is_hosted_only(model)


def record(home: Home, model: str, failures: list[str]) -> None:
    with home.ledger.transaction():
        home.ledger.put(_KEY, home.ledger.get(_KEY, {}) | {model: failures})


def has_failed(home: Home, model: str) -> bool:
    return bool(home.ledger.get(_KEY, {}).get(model))


def verdict(home: Home, model: str) -> str:
    """Empty for a model that needs no trial."""
    failures = home.ledger.get(_KEY, {}).get(model)
    if failures is None:
        return f"{model} has not played set-up's three scenarios." if is_needed(model) else ""
    if not failures:
        return f"{model} passed set-up's three scenarios."
    advice = (
        "It may say that it has stored something when it has not, so a stronger model is safer. "
        f"If you keep it, a reply with nothing stored ends in “{NOTHING_STORED}”"
    )
    return "\n".join([f"{model} failed {len(failures)} of set-up's three scenarios.", *failures, advice])
