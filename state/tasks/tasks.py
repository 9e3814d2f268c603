"""Tasks as the ledger keeps them: things to do that have no time of their own."""

from dataclasses import dataclass
from typing import Any, Literal
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from core.text import one_line
from state.home import Home
from state.kinds import ids
from state.ledger.records import Record

Status = Literal["open", "someday", "done", "dropped"]
Energy = Literal["", "low", "high"]
DAY = 86_400
END_OF_DAY = "23:59"  # the time of a deadline that names only a day
_RAISING = "tasks INDEXED BY tasks_raise WHERE status IN ('open', 'someday') AND raise_at IS NOT NULL"


@dataclass(frozen=True)
class Task(Record):
    id: int
    text: str
    first_step: str
    steps: str
    minutes: int | None
    energy: Energy
    project: str
    planned: str | None
    due: float | None
    status: Status
    pressing_at: float | None
    raise_at: float | None
    hidden_until: float | None
    offered: float | None
    spent: float
    session: int | None
    created: float
    touched: float

    @property
    def name(self) -> str:
        return f"t{self.id}"

    @property
    def label(self) -> str:
        return f"{one_line(self.text, 120)} ({self.name})"

    @property
    def is_closed(self) -> bool:
        return self.status in ("done", "dropped")

    def on(self, zone: ZoneInfo) -> str | None:
        """The planned day. One that has passed rolls over to today, and nothing shows that it did."""
        return self.planned and max(self.planned, _date(clock.now(), zone))

    def deadline(self, zone: ZoneInfo) -> str:
        """Such as "tomorrow (Wed)" or "Fri 12 Mar at 15:00"; empty if it has none."""
        if not self.due:
            return ""
        return clock.with_weekday(self.due, clock.now(), zone).removesuffix(f" at {END_OF_DAY}")

    def as_json(self, zone: ZoneInfo) -> dict[str, Any]:
        return {
            "id": self.name,
            "text": self.text,
            "status": self.status,
            "due": self.due and clock.iso(self.due, zone),
            "on": self.on(zone),
            "minutes": self.minutes,
            "energy": self.energy or None,
            "project": self.project or None,
            "first_step": self.first_step or None,
            "steps": self.steps.splitlines(),
        }


def insert(home: Home, **columns: Any) -> Task:
    """Changes that a person makes go through `task_changes`, which keeps Undo, cards and timers in step."""
    number = home.ledger.insert("tasks", created=clock.now(), touched=clock.now(), **columns)
    assert number is not None
    return get(home, number)


def update(home: Home, task: Task, **columns: Any) -> Task:
    home.ledger.update("tasks", task.id, **columns)
    return get(home, task.id)


def delete(home: Home, number: int) -> None:
    home.ledger.execute("DELETE FROM tasks WHERE id = ?", number)


def lookup(home: Home, number: int | None) -> Task | None:
    return home.ledger.record(Task, "SELECT * FROM tasks WHERE id = ?", number)


def get(home: Home, name: str | int) -> Task:
    """By its number, with or without the t."""
    task = lookup(home, ids.number(name, "t"))
    if not task:
        raise BadInput(f"There is no task {one_line(str(name))!r}. An id looks like t7.")
    return task


def still_open(home: Home, name: str) -> Task:
    task = get(home, name)
    if task.is_closed:
        raise BadInput(f"{task.label} is {task.status}. To bring it back: keep {task.name}")
    return task


def same_as(home: Home, text: str) -> Task | None:
    """A task still to be done that has just these words."""
    sql = "SELECT * FROM tasks WHERE status IN ('open', 'someday') AND text = ? COLLATE NOCASE LIMIT 1"
    return home.ledger.record(Task, sql, text)


def _holding(words: str) -> tuple[str, list[str]]:
    """A condition for tasks that hold every one of the words, and its arguments."""
    wanted = words.split()[:8]
    found = " AND instr(lower(text || ' ' || project || ' ' || first_step || ' ' || steps), lower(?))"
    return found * len(wanted), wanted


def page(
    home: Home, offset: int = 0, count: int = -1, words: str = "", status: Status = "open"
) -> list[Task]:
    """By deadline, then planned day, then age; those that are not open, newest first. -1 is all."""
    condition, wanted = _holding(words)
    order = "due NULLS LAST, planned NULLS LAST, id" if status == "open" else "touched DESC, id DESC"
    sql = f"SELECT * FROM tasks WHERE status = ?{condition} ORDER BY {order} LIMIT ? OFFSET ?"
    return home.ledger.records(Task, sql, status, *wanted, count, offset)


def count(home: Home, words: str = "", status: Status = "open") -> int:
    condition, wanted = _holding(words)
    return home.ledger.value(f"SELECT count(*) FROM tasks WHERE status = ?{condition}", status, *wanted)


def any_open(home: Home) -> bool:
    return bool(home.ledger.value("SELECT 1 FROM tasks WHERE status = 'open' ORDER BY id DESC LIMIT 1"))


def mentioning(home: Home, words: list[str], count: int) -> list[Task]:
    """Those still to be done that hold the most of the words."""
    hits = " + ".join(["(instr(lower(text), ?) > 0)"] * len(words)) or "0"
    sql = f"""SELECT *, {hits} AS hits FROM tasks WHERE status IN ('open', 'someday') AND hits
        ORDER BY hits DESC, touched DESC LIMIT ?"""
    return home.ledger.records(Task, sql, *words, count)


def first(home: Home, count: int) -> list[Task]:
    """Of every status, oldest first."""
    return home.ledger.records(Task, "SELECT * FROM tasks ORDER BY id LIMIT ?", count)


def for_today(home: Home) -> list[Task]:
    """Those due today, then those planned for today or rolled over to it."""
    now, zone = clock.now(), home.zone()
    start, end = clock.day_around(now, zone)
    sql = """SELECT *, coalesce(due >= ?1 AND due < ?2, 0) AS due_today FROM tasks
        WHERE status = 'open' AND (due_today OR planned <= ?3) ORDER BY due_today DESC, due NULLS LAST, id"""
    return home.ledger.records(Task, sql, start, end, _date(now, zone))


def ranked(home: Home, count: int, longest: float | None = None, energy: Energy = "") -> list[Task]:
    """What could be done now, best first. `longest` is in the person's own minutes."""
    now = clock.now()
    sql = """SELECT *, coalesce(pressing_at <= ?1 AND due > ?1, 0) AS pressing FROM tasks
        WHERE status = 'open' AND coalesce(hidden_until, 0) <= ?1
          AND (planned IS NULL OR planned <= ?2 OR pressing)
          AND (?3 IS NULL OR minutes IS NULL OR minutes <= ?3) AND NOT (?4 = 'low' AND energy = 'high')
        ORDER BY pressing DESC, iif(pressing, due, 0), planned IS NULL,
          coalesce(hidden_until, 0),                  -- what was put off goes to the back
          ?3 IS NOT NULL AND minutes IS NULL,         -- what is known to fit, before what may
          ?4 != '' AND energy != ?4,
          iif(due BETWEEN ?1 - ?5 AND ?1 + ?5, due, NULL) NULLS LAST,
          planned DESC, spent = 0, first_step = '', id
        LIMIT ?6"""
    return home.ledger.records(Task, sql, now, _date(now, home.zone()), longest, energy, 7 * DAY, count)


def to_raise(home: Home, now: float) -> list[Task]:
    return home.ledger.records(Task, f"SELECT * FROM {_RAISING} AND raise_at <= ? ORDER BY due", now)


def next_raise(home: Home) -> float | None:
    return home.ledger.value(f"SELECT min(raise_at) FROM {_RAISING}")


def retire(home: Home, before: float) -> int:
    """Moves to "someday" what was last touched, planned, due and put off before then. Returns how many."""
    sql = """UPDATE tasks SET status = 'someday' WHERE status = 'open' AND touched < ?1 AND coalesce(due, 0) < ?1
        AND coalesce(hidden_until, 0) < ?1 AND coalesce(planned, '') < ?2"""
    return home.ledger.execute(sql, before, _date(before, home.zone())).rowcount


def to_review(home: Home, count: int) -> list[Task]:
    """From "someday": those that were offered longest ago, or never."""
    sql = "SELECT * FROM tasks WHERE status = 'someday' ORDER BY offered, touched DESC, id LIMIT ?"
    return home.ledger.records(Task, sql, count)


def noted_in(home: Home, session: int) -> list[Task]:
    return home.ledger.records(Task, "SELECT * FROM tasks WHERE session = ? AND status = 'open'", session)


def _date(instant: float, zone: ZoneInfo) -> str:
    return clock.local(instant, zone).date().isoformat()
