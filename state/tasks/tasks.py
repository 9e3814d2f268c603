"""Tasks as the ledger keeps them: things to do, which do not ring."""

from dataclasses import dataclass
from typing import Any, Literal
from zoneinfo import ZoneInfo

from core import clock
from core.clock import DAY
from core.errors import BadInput
from core.text import one_line
from state.home import Home
from state.kinds import ids
from state.ledger.records import Numbered

Status = Literal["open", "someday", "done", "dropped"]
Energy = Literal["", "low", "high"]
END_OF_DAY = "23:59"  # the time of a deadline that names only a day
_RAISING = "tasks INDEXED BY tasks_raise WHERE status IN ('open', 'someday') AND raise_at IS NOT NULL"
_CHASING = "tasks INDEXED BY tasks_chase WHERE status = 'open' AND chase_at IS NOT NULL AND NOT chased"
SLOT_LEAD = 15 * 60  # so long before a slot that the person chose, its task is offered
_BLOCKS = "earlier.status IN ('open', 'someday') AND earlier.rounds <= tasks.after_round"
_BLOCKED = f"""(after_task IS NOT NULL
    AND EXISTS (SELECT 1 FROM tasks earlier WHERE earlier.id = tasks.after_task AND {_BLOCKS}))"""
# The tasks that stand before a pressing deadline, each with the nearest such deadline. ?1 is now.
_NEEDED = f"""WITH RECURSIVE chain (id, due) AS (
        SELECT id, due FROM tasks INDEXED BY tasks_after
        WHERE after_task IS NOT NULL AND status = 'open' AND pressing_at <= ?1 AND (due > ?1 OR important)
        UNION SELECT earlier.id, chain.due FROM chain JOIN tasks USING (id)
        JOIN tasks earlier ON earlier.id = tasks.after_task AND {_BLOCKS}),
    needed (id, needed_by) AS (SELECT id, min(due) FROM chain GROUP BY id)"""


@dataclass(frozen=True)
class Task(Numbered):
    letter = "t"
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
    every: str
    rule: str | None
    after_done: str | None
    round_at: float | None
    rounds: int
    done_at: float | None
    steps_done: str
    slot: float | None
    slot_end: float | None
    pinned: bool
    after_task: int | None
    after_round: int
    waiting: str
    chase_at: float | None
    chased: bool
    important: bool
    notes: str
    imported: str
    extension: float  # the seconds by which this round's deadline was put back

    @property
    def label(self) -> str:
        return f"{one_line(self.text, 120)} ({self.name})"

    @property
    def is_closed(self) -> bool:
        return self.status in ("done", "dropped")

    def on(self, zone: ZoneInfo) -> str | None:
        """The planned day. One that has passed rolls over to today, and nothing shows that it did."""
        return self.planned and max(self.planned, _date(clock.now(), zone))

    def at(self, zone: ZoneInfo) -> float | None:
        """The start of its slot. The slot of a day that has passed is gone, and the task rolls over."""
        return self.slot if self.slot and self.slot >= clock.day_around(clock.now(), zone)[0] else None

    @property
    def is_to_chase(self) -> bool:
        return bool(self.waiting) and (self.chase_at or 0) <= clock.now()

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
            "every": self.every or None,
            "at": (slot := self.at(zone)) and clock.iso(slot, zone),
            "after": self.after_task and f"t{self.after_task}",
            "waiting": self.waiting or None,
            "chase": self.chase_at and clock.iso(self.chase_at, zone),
            "important": self.important,
            "notes": self.notes or None,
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


def unlink_from_gone(home: Home, number: int) -> list[Task]:
    """Returns the tasks that came after it, if it no longer exists."""
    sql = """UPDATE tasks SET after_task = NULL
             WHERE after_task = ?1 AND NOT EXISTS (SELECT 1 FROM tasks WHERE id = ?1) RETURNING *"""
    return home.ledger.records(Task, sql, number)


def lookup(home: Home, number: int | None) -> Task | None:
    return home.ledger.record(Task, "SELECT * FROM tasks WHERE id = ?", number)


def get(home: Home, name: str | int) -> Task:
    """By its number, with or without the t."""
    return ids.existing(lookup(home, ids.number(name, "t")), "task", name, example="t7")


def still_open(home: Home, name: str) -> Task:
    task = get(home, name)
    if task.is_closed:
        raise BadInput(f"{task.label} is {task.status}. To bring it back: keep {task.name}")
    return task


def same_as(home: Home, text: str) -> Task | None:
    """A task still to be done that has just these words."""
    sql = "SELECT * FROM tasks WHERE status IN ('open', 'someday') AND text = ? COLLATE NOCASE LIMIT 1"
    return home.ledger.record(Task, sql, text)


def import_digests(home: Home) -> set[str]:
    """Of every task that was imported, whatever has become of it since."""
    rows = home.ledger.all("SELECT imported FROM tasks WHERE imported != ''")
    return {digest for (digests,) in rows for digest in digests.split()}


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


def blocker(home: Home, task: Task) -> Task | None:
    """The task that must be done before this one can be."""
    sql = f"""SELECT earlier.* FROM tasks JOIN tasks earlier ON earlier.id = tasks.after_task AND {_BLOCKS}
        WHERE tasks.id = ?"""
    return home.ledger.record(Task, sql, task.id) if task.after_task else None


def later_than(home: Home, task: Task) -> list[Task]:
    """The open tasks that come after it, directly or through others."""
    sql = """WITH RECURSIVE later (id) AS (
            SELECT ?1 UNION SELECT tasks.id FROM later JOIN tasks ON after_task = later.id)
        SELECT tasks.* FROM later CROSS JOIN tasks USING (id) WHERE id != ?1 AND status = 'open' ORDER BY id"""
    return home.ledger.records(Task, sql, task.id)


def for_today(home: Home) -> list[Task]:
    """Those that are due today, planned for it or rolled over to it, to be chased, or important and unanswered."""
    now, zone = clock.now(), home.zone()
    start, end = clock.day_around(now, zone)
    sql = """SELECT *, coalesce(due >= ?1 AND due < ?2, 0) AS due_today FROM tasks
        WHERE status = 'open' AND (due_today OR chase_at < ?2 OR planned <= ?3 AND waiting = ''
          OR important AND coalesce(hidden_until, 0) < ?2 AND (coalesce(planned, '') <= ?3
            OR pressing_at < ?2 AND coalesce(round_at, 0) < ?2))
        ORDER BY important DESC, due_today DESC, due NULLS LAST, id"""
    return home.ledger.records(Task, sql, start, end, _date(now, zone))


def with_deadlines(home: Home, start: float, end: float) -> list[Task]:
    """Those that are due from `start` on, and pressing before `end`. One that was put off waits for its time."""
    sql = """SELECT * FROM tasks WHERE status IN ('open', 'someday') AND due >= ?1 AND pressing_at < ?2
        AND coalesce(hidden_until, 0) < ?2 AND coalesce(round_at, 0) < ?2 AND (status = 'open' OR touched < due)
        ORDER BY due, id"""
    return home.ledger.records(Task, sql, start, end)


def rolled_over(home: Home) -> list[Task]:
    """Those that were planned for a day that has passed, and neither are important, repeat nor wait for someone."""
    sql = "SELECT * FROM tasks WHERE status = 'open' AND planned < ? AND NOT important AND every = '' AND waiting = ''"
    return home.ledger.records(Task, sql, _date(clock.now(), home.zone()))


def with_rules(home: Home, before: str) -> list[Task]:
    """Those that repeat by the calendar, wait for nobody, and whose round is planned before that day."""
    sql = "SELECT * FROM tasks WHERE status = 'open' AND rule IS NOT NULL AND waiting = '' AND planned < ?"
    return home.ledger.records(Task, sql, before)


def for_day(home: Home, start: float, end: float) -> list[Task]:
    """Those that are due on a day to come, or planned for it."""
    sql = "SELECT * FROM tasks WHERE status = 'open' AND (planned = ? OR due >= ? AND due < ?) ORDER BY id"
    return home.ledger.records(Task, sql, _date(start, home.zone()), start, end)


def slotted(home: Home, start: float, end: float) -> list[Task]:
    """Those whose slot touches the span, in order."""
    sql = "SELECT * FROM tasks WHERE status = 'open' AND slot_end > ? AND slot < ? ORDER BY slot, id"
    return home.ledger.records(Task, sql, start, end)


def ranked(home: Home, count: int, longest: float | None = None, energy: Energy = "") -> list[Task]:
    """What could be done now, best first. `longest` is in the person's own minutes."""
    now, zone = clock.now(), home.zone()
    sql = f"""{_NEEDED}
        SELECT *, coalesce(needed_by, iif(pressing_at <= ?1 AND (due > ?1 OR important), due, NULL)) AS pressing
        FROM tasks LEFT JOIN needed USING (id)
        WHERE status = 'open' AND coalesce(hidden_until, 0) <= ?1 AND coalesce(chase_at, 0) <= ?1
          AND (planned IS NULL OR planned <= ?2 OR pressing AND coalesce(round_at, 0) <= ?1)
          AND NOT (pinned AND slot > ?1 + {SLOT_LEAD}) AND NOT {_BLOCKED}
          AND (?3 IS NULL OR minutes IS NULL OR minutes <= ?3) AND NOT (?4 = 'low' AND energy = 'high')
        ORDER BY iif(slot <= ?1 + {SLOT_LEAD} AND slot_end > ?1, slot, NULL) NULLS LAST,
          pressing NULLS LAST, important DESC, planned IS NULL AND chase_at IS NULL,
          coalesce(hidden_until, 0),                  -- what was put off goes to the back
          iif(slot >= ?7, slot, NULL) NULLS LAST,
          ?3 IS NOT NULL AND minutes IS NULL,         -- what is known to fit, before what may
          ?4 != '' AND energy != ?4,
          iif(due BETWEEN ?1 - ?5 AND ?1 + ?5, due, NULL) NULLS LAST,
          planned DESC, spent = 0, first_step = '', id
        LIMIT ?6"""
    midnight = clock.day_around(now, zone)[0]
    return home.ledger.records(Task, sql, now, _date(now, zone), longest, energy, 7 * DAY, count, midnight)


def first_of_projects(home: Home, count: int) -> list[Task]:
    """For each project, the open task that is nearest to hand. Projects with the nearest deadline come first."""
    sql = f"""SELECT * FROM (
            SELECT *, min(due) OVER (PARTITION BY lower(project)) AS project_due, row_number() OVER (
              PARTITION BY lower(project)
              ORDER BY {_BLOCKED}, waiting != '', due NULLS LAST, planned NULLS LAST, id) AS place
            FROM tasks WHERE status = 'open' AND project != '')
        WHERE place = 1 ORDER BY project_due NULLS LAST, id LIMIT ?"""
    return home.ledger.records(Task, sql, count)


def to_raise(home: Home, now: float) -> list[Task]:
    return home.ledger.records(Task, f"SELECT * FROM {_RAISING} AND raise_at <= ? ORDER BY due", now)


def to_chase(home: Home, now: float) -> list[Task]:
    return home.ledger.records(Task, f"SELECT * FROM {_CHASING} AND chase_at <= ? ORDER BY chase_at", now)


def next_raise(home: Home, chasing: bool) -> float | None:
    """When a deadline, an important task or one to chase is next brought up."""
    queries = [f"SELECT min(raise_at) FROM {_RAISING}"]
    queries += [f"SELECT min(chase_at) FROM {_CHASING}"] if chasing else []
    return min(filter(None, map(home.ledger.value, queries)), default=None)


def retire(home: Home, before: float) -> list[int]:
    """Moves to "someday" what was last touched, planned, due and put off before then. Returns their ids.

    What is important, repeats or waits for someone stays, and so does a chain of open tasks.
    """
    sql = """UPDATE tasks SET status = 'someday' WHERE status = 'open' AND touched < ?1 AND coalesce(due, 0) < ?1
        AND coalesce(hidden_until, 0) < ?1 AND coalesce(planned, '') < ?2
        AND NOT important AND every = '' AND waiting = ''
        AND NOT EXISTS (SELECT 1 FROM tasks later WHERE later.after_task = tasks.id AND later.status = 'open')
        AND NOT EXISTS (SELECT 1 FROM tasks earlier WHERE earlier.id = tasks.after_task
          AND (earlier.status = 'open' OR earlier.touched >= ?1)) RETURNING id"""
    return home.ledger.column(sql, before, _date(before, home.zone()))


def to_review(home: Home, count: int) -> list[Task]:
    """From "someday": those that were offered longest ago, or never."""
    sql = "SELECT * FROM tasks WHERE status = 'someday' ORDER BY offered, touched DESC, id LIMIT ?"
    return home.ledger.records(Task, sql, count)


def noted_in(home: Home, session: int) -> list[Task]:
    return home.ledger.records(Task, "SELECT * FROM tasks WHERE session = ? AND status = 'open'", session)


def _date(instant: float, zone: ZoneInfo) -> str:
    return clock.day_of(instant, zone).isoformat()
