"""Reads what a person or a model says about a task into the columns that keep it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any, TypedDict

from core import clock
from core.errors import BadInput
from core.text import one_line, storable
from core.when import parse, parse_duration
from core.when.outline import outline
from state.commands import Arg
from state.home import Home
from state.tasks.tasks import END_OF_DAY, Energy

MAX_TEXT = 500
MAX_STEPS = 30
MAX_MINUTES = 100 * 60
_CLEARING = ("", "none", "no", "never", "off")


class Fields(TypedDict, total=False):
    """What can be said about a task, besides its text."""

    due: Annotated[
        str, Arg("A real deadline, such as friday. It is brought up once, in good time", value="WHEN")
    ]
    on: Annotated[str, Arg("The day that you plan it for. It rolls over in silence", value="DAY")]
    minutes: Annotated[int | str, Arg("How long you think it takes", value="N")]
    energy: Annotated[str, Arg("How much it takes out of you: low or high")]
    first_step: Annotated[str, Arg("The first physical action")]
    steps: Annotated[list[str] | str, Arg("The smaller steps, in order", flag="--step")]
    project: Annotated[str, Arg("What it is part of")]


def read(home: Home, given: Mapping[str, Any], now: float) -> dict[str, Any]:
    """A field that is None is left as it is; an empty one, or "none" for a time, is cleared."""
    readers: dict[str, Callable[[Any], Any]] = {
        "text": lambda words: _text(home, words),
        "first_step": lambda words: line(home, words),
        "steps": lambda steps: _steps(home, steps),
        "minutes": minutes,
        "energy": energy,
        "project": lambda words: line(home, words),
        "on": lambda phrase: _day(home, phrase, now),
        "due": lambda phrase: _deadline(home, phrase, now),
    }
    if unknown := given.keys() - readers.keys():
        raise BadInput(f"A task has no {one_line(min(unknown))!r}. It has {', '.join(readers)}.")
    known = {name: readers[name](value) for name, value in given.items() if value is not None}
    return {"planned" if name == "on" else name: value for name, value in known.items()}


def line(home: Home, text: str) -> str:
    if len(text) > MAX_TEXT:
        raise BadInput(f"This can have {MAX_TEXT} characters, and has {len(text):,}: {one_line(text, 40)}")
    return " ".join(home.settings.redact(storable(text)).split())


def _deadline(home: Home, phrase: str, now: float) -> float | None:
    """A day with no time lasts to its end."""
    if phrase.strip().lower() in _CLEARING:
        return None
    zone, when = home.zone(), None
    with suppress(BadInput):  # as it is when the phrase has a time of its own
        when = parse(f"{phrase} at {END_OF_DAY}:59", now, zone)
    when = when or parse(phrase, now, zone)
    if when.repeats:
        raise BadInput(f'"{one_line(phrase)}" repeats, and a task is done once. Set a reminder for that.')
    return when.first


def names_time(home: Home, phrase: str, now: float) -> bool:
    parts = outline(phrase, now, home.zone())
    if parts.names_time:
        return bool(parts.clocks) or parts.dayparts != ["closing"]  # "the end of the day" is just that day
    instant = _deadline(home, phrase, now)
    return bool(instant and f"{clock.local(instant, home.zone()):%H:%M}" != END_OF_DAY)


def _day(home: Home, phrase: str, now: float) -> str | None:
    instant = _deadline(home, phrase, now)
    if names_time(home, phrase, now):
        raise BadInput(
            f'A task is planned for a day, and "{one_line(phrase)}" has a time. Give just the day, '
            "use due if it is a deadline, or set a reminder for that time."
        )
    return None if instant is None else clock.local(instant, home.zone()).date().isoformat()


def minutes(value: int | str) -> int | None:
    """From 20, "20" or "1h30"."""
    words = str(value).strip().lower()
    if words in _CLEARING:
        return None
    try:
        number = float(words)
    except ValueError:
        number = parse_duration(words) / 60
    if not 0 < number <= MAX_MINUTES:
        raise BadInput(f"Minutes must be from 1 to {MAX_MINUTES}, not {one_line(words, 20)}.")
    return max(1, round(number))


def energy(value: str) -> Energy:
    word = value.strip().lower()
    word = {"no": "low", "little": "low", "lots of": "high", "medium": ""}.get(word, word)
    if word not in ("", "low", "high"):
        raise BadInput(f"Energy is low or high, not {one_line(value)!r}.")
    return word


def _text(home: Home, text: str) -> str:
    if not (text := line(home, text)):
        raise BadInput("A task needs a text: say what is to be done.")
    return text


def _steps(home: Home, steps: list[str] | str) -> str:
    listed = steps.splitlines() if isinstance(steps, str) else steps
    if len(listed) > MAX_STEPS:
        raise BadInput(f"A task can have {MAX_STEPS} steps, and this has {len(listed)}. Make it two tasks.")
    return "\n".join(filter(None, (line(home, step) for step in listed)))
