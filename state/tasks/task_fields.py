"""Reads what a person or a model says about a task into the columns that keep it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any, TypedDict

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import parse, parse_duration
from core.when.outline import names_only_time, outline
from state.commands import Arg
from state.home import Home
from state.kinds import ids
from state.tasks import chains, repeats, tasks
from state.tasks.tasks import END_OF_DAY, Energy, Task

MAX_TEXT = 500
MAX_STEPS = 30
MAX_NOTES = 20_000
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
    notes: Annotated[str, Arg("Anything else to keep with it")]
    every: Annotated[str, Arg("It repeats and does not ring: saturday, or 5 days after done", value="RULE")]
    at: Annotated[str, Arg("A time slot, such as tomorrow 11:45. It does not ring", value="WHEN")]
    after: Annotated[str, Arg("The task that must be done first, by its id or its words", value="ID")]
    waiting: Annotated[str, Arg("Who you are waiting for. It comes back to be chased", value="WHO")]
    chase: Annotated[str, Arg("When to chase them (in 3 days)", value="WHEN")]
    important: Annotated[bool, Arg("It never retires, and is brought up until you answer")]
    someday: Annotated[bool, Arg("Keep it for someday, off the list")]


def read(home: Home, given: Mapping[str, Any], now: float, old: Task | None = None) -> dict[str, Any]:
    """A field that is None is left as it is in `old`; an empty one, or "none" for a time, is cleared."""
    readers: dict[str, Callable[[Any], Any]] = {
        "text": lambda words: _text(home, words),
        "first_step": lambda words: line(home, words),
        "steps": lambda steps: _steps(home, steps),
        "minutes": minutes,
        "energy": energy,
        "project": lambda words: line(home, words),
        "notes": lambda words: _notes(home, words),
        "waiting": lambda who: "" if _clears(who) else line(home, who),
        "important": bool,
        "due": lambda phrase: _deadline(home, phrase, now),
    }
    if unknown := given.keys() - {"text", *Fields.__annotations__}:
        known = ", ".join(["text", *Fields.__annotations__])
        raise BadInput(f"A task has no {one_line(min(unknown))!r}. It has {known}.")
    said = {name: value for name, value in given.items() if value is not None}
    columns = {name: readers[name](value) for name, value in said.items() if name in readers}
    columns |= _dates(home, said, now, old)
    if "after" in said:
        columns["after_task"] = _earlier(home, said["after"])
    if said.get("someday"):
        columns["status"] = "someday"
    return columns


def _clears(words: str) -> bool:
    return words.strip().lower() in _CLEARING


def _dates(home: Home, said: Mapping[str, Any], now: float, old: Task | None) -> dict[str, Any]:
    """The repeat, the day, the slot and the time to chase, which depend on one another."""
    on, at, every = (said.get(name, "") for name in ("on", "at", "every"))
    only_time = is_only_time(home, at, now)
    if only_time and old and not said.keys() & {"on", "every"}:
        on = _day_ahead(home, old, now)
    columns: dict[str, Any] = {}
    if "every" in said:
        usual = repeats.hour_beside_words(old, home.zone()) if old and "at" not in said else ""
        hour = at.removeprefix("at ") if only_time else usual
        if usual and not _clears(on):  # the first round then has that hour on that day
            at, only_time = ("", False) if names_time(home, on, now) else (usual, True)
        columns = dict(repeats.NO_REPEAT) if _clears(every) else repeats.read(home, every, now, hour)
    if not _clears(at):
        if not (only_time and columns.get("slot") and _clears(on)):  # otherwise the rule has taken the time
            phrase = f"{on} at {at.removeprefix('at ')}" if only_time and not _clears(on) else at
            columns |= day_or_slot(home, phrase, now)
        if not _clears(on) and day_or_slot(home, on, now)["planned"] != columns["planned"]:
            raise BadInput(f'"{one_line(on)}" and "{one_line(at)}" are different days. Give one of them.')
    elif not _clears(on):
        columns |= ({"slot": None} if "at" in said else {}) | day_or_slot(home, on, now)
    else:
        columns = {
            cleared: None for name, cleared in (("on", "planned"), ("at", "slot")) if name in said
        } | columns
    if (
        columns.get("round_at")
        and columns["planned"] < clock.day_of(columns["round_at"], home.zone()).isoformat()
    ):
        columns["round_at"] = None  # a first round that comes before the rule's own does not use that one up
    if "chase" in said:
        columns["chase_at"] = None if _clears(said["chase"]) else _once(home, said["chase"], now)
    return columns


def is_only_time(home: Home, phrase: str, now: float) -> bool:
    return not _clears(phrase) and names_only_time(f"at {phrase.removeprefix('at ')}", now, home.zone())


def _day_ahead(home: Home, task: Task, now: float) -> str:
    """A new time alone leaves a task on its day."""
    return task.planned if task.planned and task.planned > clock.day_of(now, home.zone()).isoformat() else ""


def day_or_slot(home: Home, phrase: str, now: float) -> dict[str, Any]:
    instant = _deadline(home, phrase, now)
    if instant is None:
        raise BadInput(f'"{one_line(phrase)}" is not a day. Try "today" or "friday".')
    day = {"planned": clock.day_of(instant, home.zone()).isoformat()}
    return day | {"slot": instant} if names_time(home, phrase, now) else day


def _once(home: Home, phrase: str, now: float) -> float:
    when = parse(phrase, now, home.zone())
    if when.repeats:
        raise BadInput(f'"{one_line(phrase)}" repeats. Give one time here, and the repeat as "every".')
    return when.first


def _earlier(home: Home, words: str) -> int | None:
    if _clears(words):
        return None
    task = tasks.get(home, words) if ids.parse(words)[1] else tasks.same_as(home, line(home, words))
    if task is None:
        raise BadInput(f"No task on your list is {one_line(words)!r}. Give its exact words, or its id.")
    if len(chains.before(home, task)) + 1 >= chains.LONGEST:
        raise BadInput(f"A chain can have {chains.LONGEST} tasks. Make some of them steps.")
    return task.id


def line(home: Home, text: str) -> str:
    if len(text) > MAX_TEXT:
        raise BadInput(f"This can have {MAX_TEXT} characters, and has {len(text):,}: {one_line(text, 40)}")
    return home.settings.clean_line(text)


def _deadline(home: Home, phrase: str, now: float) -> float | None:
    """A day with no time lasts to its end."""
    if _clears(phrase):
        return None
    with suppress(BadInput):  # as it is when the phrase has a time of its own
        return _once(home, f"{phrase} at {END_OF_DAY}:59", now)
    return _once(home, phrase, now)


def names_time(home: Home, phrase: str, now: float) -> bool:
    parts = outline(phrase, now, home.zone())
    if parts.names_time:
        return bool(parts.clocks) or parts.dayparts != ["closing"]  # "the end of the day" is just that day
    instant = _deadline(home, phrase, now)
    return bool(instant and f"{clock.local(instant, home.zone()):%H:%M}" != END_OF_DAY)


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


def _notes(home: Home, words: str) -> str:
    if len(words) > MAX_NOTES:
        raise BadInput(f"A task's notes can have {MAX_NOTES:,} characters, and these have {len(words):,}.")
    return home.settings.clean(words).strip()


def _steps(home: Home, steps: list[str] | str) -> str:
    listed = steps.splitlines() if isinstance(steps, str) else steps
    if len(listed) > MAX_STEPS:
        raise BadInput(f"A task can have {MAX_STEPS} steps, and this has {len(listed)}. Make it two tasks.")
    return "\n".join(filter(None, (line(home, step) for step in listed)))
