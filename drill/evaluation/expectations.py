"""What a scenario expects, such as `1 reminder: {text: bins, due: 2027-04-14 19:00 .. 2027-04-14 22:00}`."""

import math
import re
from dataclasses import dataclass
from typing import Any

from core.text import nearest, one_line

Fact = dict[str, str | float | bool]  # one thing that was stored or sent
Facts = dict[str, list[Fact]]

# The kinds of fact, and the type of each field. A time is "YYYY-MM-DD HH:MM" on the person's clock.
FIELDS: dict[str, dict[str, str]] = {
    "reply": {"text": "text", "words": "number", "questions": "number"},
    "notification": {"text": "text"},
    "reminder": {"id": "word", "text": "text", "due": "time", "status": "word"}
    | dict.fromkeys(("new", "important", "repeats", "lead", "nags", "after_done"), "flag"),
    "occurrence": {"reminder": "word", "due": "time", "status": "word"},
    "task": {"id": "word", "text": "text", "due": "time", "status": "word", "new": "flag"}
    | {"after": "text", "waiting": "text", "chase": "time", "repeats": "flag"},
    "event": {"text": "text", "due": "time"},
    "happening": {"thing": "word", "at": "time", "status": "word", "amount": "number"},
    "tracker": {"text": "text", "stock": "number", "limited": "flag"},
    "item": {"list": "text", "text": "text", "status": "word"},
    "job": {"text": "text", "due": "time", "new": "flag"},
    "note": {"path": "text", "text": "text"},
    "call": {"tool": "word", "arguments": "text", "status": "word"},
    "approval": {"text": "text"},
    "home": {"zone": "word", "quiet_until": "time"},
}
_HEAD = re.compile(r"(no|an?|(?:at least |at most )?\d+) (\w+)")
_TIME = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?")
_FLAGS = {"yes": True, "true": True, "no": False, "false": False}


@dataclass(frozen=True)
class Expectation:
    head: str
    kind: str
    least: int
    most: float
    conditions: dict[str, str]

    def complaint(self, facts: Facts) -> str:
        """Empty if it holds."""
        fields, found = FIELDS[self.kind], facts[self.kind]
        fitting = [f for f in found if all(_fits(f[k], v, fields[k]) for k, v in self.conditions.items())]
        if self.least <= len(fitting) <= self.most:
            return ""
        wanted = ", ".join(f"{name}: {one_line(value, 60)}" for name, value in self.conditions.items())
        named = [name for name in fields if name in ("text", "tool", *self.conditions)]
        seen = "; ".join(
            ", ".join(_shown(name, fact[name]) for name in named) for fact in (fitting or found)[:3]
        )
        return f"expected {self.head}{wanted and f' ({wanted})'}, found {len(fitting)}{seen and f'. Seen: {seen}'}"


def _shown(name: str, value: str | float | bool) -> str:
    plain = ("no", "yes")[value] if isinstance(value, bool) else one_line(str(value), 60)
    return f'"{plain}"' if name == "text" else f"{name}: {plain or 'none'}"


def read(given: Any) -> Expectation:
    """Reads a line of `expect`. Raises ValueError with the fix."""
    head, conditions = (
        next(iter(given.items())) if isinstance(given, dict) and len(given) == 1 else (given, {})
    )
    match = _HEAD.fullmatch(str(head).strip().lower())
    if not match or not isinstance(conditions or {}, dict):
        raise ValueError(f"{head!r} should read like `no reply` or `at least 2 tasks: {{text: milk}}`")
    amount, kind = match[1], re.sub("ies$", "y", match[2]).removesuffix("s")
    _known(kind, FIELDS)
    for name, value in (conditions or {}).items():
        _check(name, value, FIELDS[kind][_known(name, FIELDS[kind])])
    count = 0 if amount == "no" else 1 if amount in ("a", "an") else int(amount.split()[-1])
    most = math.inf if amount in ("a", "an") or amount.startswith("at least") else count
    return Expectation(match[0], kind, 0 if amount.startswith("at most") else count, most, conditions or {})


def _known(name: str, known: dict[str, Any]) -> str:
    if name not in known:
        close = nearest(name, known)
        raise ValueError(f"{name} is unknown: use {close or 'one of ' + ', '.join(known)}")
    return name


def _check(name: str, wanted: Any, form: str) -> None:
    try:
        if not isinstance(wanted, str) or (
            form == "time" and not all(map(_TIME.fullmatch, filter(None, _ends(wanted))))
        ):
            raise ValueError
        _fits(0 if form == "number" else "", wanted, form)
    except (KeyError, ValueError, re.error):
        forms = {
            "flag": "yes or no",
            "number": "a number or `1 .. 3`",
            "time": "YYYY-MM-DD [HH:MM], or `A .. B`",
        }
        raise ValueError(
            f"{name} must be {forms.get(form, 'a regular expression')}, not {wanted!r}"
        ) from None


def _fits(value: Any, wanted: str, form: str) -> bool:
    if form == "flag":
        return bool(value) == _FLAGS[wanted.lower()]
    if form in ("text", "word"):
        return bool((re.search if form == "text" else re.fullmatch)(wanted, value, re.IGNORECASE | re.DOTALL))
    low, high = _ends(wanted)
    if form == "number":
        low, high = float(low or "-inf"), float(high or "inf")
        return low <= value <= high
    return bool(value) and low <= value and value[: len(high)] <= high


def _ends(wanted: str) -> tuple[str, str]:
    low, dots, high = (part.strip() for part in wanted.partition(".."))
    return low, high if dots else low
