"""Replanning: fits a day's tasks into the time that is really left. It moves no deadline and no appointment."""

import hashlib
import math
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from core import clock
from core.when import When
from state.day import busy, fitting
from state.day.busy import Busy
from state.day.fitting import Piece, Span
from state.home import Home
from state.sessions import sessions
from state.tasks import chains, pace, repeats, task_changes, tasks
from state.tasks.tasks import Task

FEW = 3  # taken from the list for a day that has no tasks of its own
LOOKED_AT = 50  # of the best tasks, for deadlines that press
LEAST_SECONDS = 10 * 60  # left of a task that has already taken longer than was thought
SECONDS_A_DAY = 4 * 3600  # of work that is moved to any one later day
FURTHEST_DAYS = 14


@dataclass(frozen=True)
class Slot:
    task: Task
    start: float
    end: float


@dataclass(frozen=True)
class LeftOver:
    task: Task
    goes_to: date | None  # with none, it stays where it is and has no slot
    behind: Task | None = None  # what it waits for, if that cannot be done on this day


@dataclass(frozen=True)
class Plan:
    day: date
    window: Span
    slots: list[Slot]
    left_over: list[LeftOver]
    busy: list[Busy]

    @property
    def changes(self) -> list[tuple[Task, task_changes.Columns]]:
        """Only what differs from how things stand."""
        wanted = [(slot.task, self._slotted(slot)) for slot in self.slots]
        for left in self.left_over:
            day = {"planned": left.goes_to.isoformat()} if left.goes_to else {}
            wanted.append((left.task, {"slot": None, "slot_end": None, "pinned": False} | day))
        return [(task, new) for task, new in wanted if any(getattr(task, name) != new[name] for name in new)]

    @property
    def key(self) -> str:
        """Names just this plan, so that a tap accepts what was shown and nothing else."""
        shown = [(slot.task.id, slot.start, slot.end) for slot in self.slots]
        digest = hashlib.sha256(
            repr((shown, [(left.task.id, left.goes_to) for left in self.left_over])).encode()
        )
        return f"{self.window[0]:.0f}-{self.window[1]:.0f}-{digest.hexdigest()[:10]}"

    def _slotted(self, slot: Slot) -> task_changes.Columns:
        pinned = slot.task.pinned and slot.task.slot == slot.start
        return {"slot": slot.start, "slot_end": slot.end, "pinned": pinned, "planned": self.day.isoformat()}


def draft(home: Home, window: Span) -> Plan:
    """Changes nothing. The day is the one on which the window ends."""
    midnight, end = clock.day_around(window[1] - 1, home.zone())
    day = clock.day_of(midnight, home.zone())
    pool, earlier = _with_what_comes_first(home, _of_the_day(home, midnight, end), day)
    fixed = sorted([*busy.between(home, window[0] - fitting.SLACK, end), *_later_rounds(home, day, pool)])
    spans = [(b.start, b.end) for b in fixed]
    spans += [(t.slot or 0, t.slot_end or 0) for t in tasks.slotted(home, window[0], end) if t.id not in pool]
    placed, session_spans = _under_way(home, pool, spans, window)
    ordered = _in_order(pool, earlier, end)
    ratio = pace.ratio(home, "task")
    pieces = [_piece(task, earlier.get(task.id), placed, ratio) for task in ordered if task.id not in placed]
    placed |= fitting.fit(pieces, spans + session_spans, window)
    slots = sorted((Slot(pool[id], *span) for id, span in placed.items()), key=lambda slot: slot.start)
    left = _left_over(home, [task for task in ordered if task.id not in placed], earlier, day)
    return Plan(day, window, slots, left, [b for b in fixed if b.end > window[0]])


def accept(home: Home, plan: Plan) -> None:
    for task, columns in plan.changes:
        task_changes.change_one(home, task, columns)
    task_changes.announce(home)


def _of_the_day(home: Home, midnight: float, end: float) -> list[Task]:
    """What waits for someone takes no time, and what has a slot on another day keeps it."""
    now, zone = clock.now(), home.zone()
    if midnight > now:
        found = tasks.for_day(home, midnight, end)
    else:
        best = tasks.ranked(home, LOOKED_AT)
        found = [task for task in tasks.for_today(home) if task.planned or (task.pressing_at or 0) < end]
        found += [task for task in best if not task.planned and _presses(home, task, end)]
        found = found or best[:FEW]
    return [task for task in found if not task.waiting and midnight <= (task.at(zone) or midnight) < end]


def _later_rounds(home: Home, day: date, pool: dict[int, Task]) -> list[Busy]:
    """Tomorrow's school run has no slot while today's is open, and its time must be left free all the same."""
    others = (task for task in tasks.with_rules(home, day.isoformat()) if task.id not in pool)
    starts = [(at, task) for task in others if (at := repeats.slot_on(task, day, home.zone()))]
    return [
        Busy(at, at + pace.minutes(home, task.minutes or pace.USUAL_MINUTES) * 60, task.text)
        for at, task in starts
    ]


def _presses(home: Home, task: Task, end: float) -> bool:
    chain = [task, *tasks.later_than(home, task)]
    return any((link.pressing_at or end) < end and (link.due or 0) > clock.now() for link in chain)


def _with_what_comes_first(
    home: Home, found: list[Task], day: date
) -> tuple[dict[int, Task], dict[int, Task]]:
    """The tasks by id, with those that they need and that have no day; and for each blocked one, its blocker."""
    pool, earlier, zone = {task.id: task for task in found}, {}, home.zone()
    unseen = list(pool.values())
    while unseen:
        task = unseen.pop()
        if (blocker := tasks.blocker(home, task)) is None:
            continue
        can_be_done = blocker.status == "open" and not blocker.waiting
        planned = blocker.on(zone) or day.isoformat()
        if blocker.id not in pool and can_be_done and planned == day.isoformat():
            pool[blocker.id] = blocker
            unseen.append(blocker)
        if blocker.id in pool or not (can_be_done and planned < day.isoformat()):
            earlier[task.id] = blocker
    return pool, earlier


def _under_way(
    home: Home, pool: dict[int, Task], spans: list[Span], window: Span
) -> tuple[dict[int, Span], list[Span]]:
    """The slot of the task that a session is on, and the time that the session takes. They go on with it."""
    session = sessions.current(home)
    if session is None or session.ends_at is None or session.status not in ("running", "ringing"):
        return {}, []
    began, end = session.step_started, session.ends_at
    if session.status == "ringing" and not session.leave_by:
        end += LEAST_SECONDS
    task = pool.get(session.task or 0)
    if task is None or end < window[0] - fitting.GRID or any(a <= began < b for a, b in spans):
        return {}, [(began, end)]
    end = max(end, began + _seconds(task, pace.ratio(home, "task")))
    span = (began, min([end, *(start for start, _ in spans if start > began)]))
    return {task.id: span}, [span, (began, session.ends_at)]


def _in_order(pool: dict[int, Task], earlier: dict[int, Task], end: float) -> list[Task]:
    """The most urgent first, each with all that it needs ahead of it. Otherwise slots keep their order."""

    def urgency(task: Task) -> tuple[float, bool, float, float, int]:
        limits = [task.due, task.slot if task.pinned and task.id in earlier else None]
        today = min((limit for limit in limits if limit and clock.now() < limit < end), default=math.inf)
        return today, not task.important, task.slot or math.inf, task.due or math.inf, task.id

    ordered: dict[int, Task] = {}
    for task in sorted(pool.values(), key=urgency):
        chain = [task]
        while (link := earlier.get(chain[-1].id)) and link.id in pool and len(chain) <= len(pool):
            chain.append(link)
        for link in reversed(chain):
            ordered.setdefault(link.id, link)
    return list(ordered.values())


def _piece(task: Task, blocker: Task | None, under_way: dict[int, Span], ratio: float) -> Piece:
    earliest, after = task.hidden_until or 0, blocker and blocker.id
    if after in under_way:
        earliest, after = max(earliest, under_way[after][1]), None
    latest = task.due if task.due and task.due > clock.now() else math.inf
    return Piece(task.id, _seconds(task, ratio), earliest, latest, after, task.slot if task.pinned else None)


def _seconds(task: Task, ratio: float) -> float:
    """What is left of it at their own pace, in whole minutes."""
    whole = max(1, round((task.minutes or pace.USUAL_MINUTES) * ratio)) * 60
    return max(whole - task.spent // 60 * 60, min(whole, LEAST_SECONDS))


def _left_over(home: Home, found: list[Task], earlier: dict[int, Task], day: date) -> list[LeftOver]:
    """Each goes to the next day that has room, and never past a deadline or a slot that hangs on it."""
    moved: dict[int, LeftOver] = {}
    load, ratio, zone = Counter[int](), pace.ratio(home, "task"), home.zone()
    for task in found:
        blocker = earlier.get(task.id)
        ahead = moved.get(blocker.id) if blocker else None
        is_stuck = blocker and (ahead.behind if ahead else _is_out_of_reach(home, blocker, day))
        last = _days_it_can_wait(home, task, day)
        if is_stuck or last < 1 or task.important:
            moved[task.id] = LeftOver(task, None, blocker if is_stuck else None)
            continue
        soonest = [ahead and ahead.goes_to, task.hidden_until and clock.day_of(task.hidden_until, zone)]
        first, seconds = max([1, *((at - day).days for at in soonest if at)]), _seconds(task, ratio)
        roomy = (n for n in range(first, last) if not load[n] or load[n] + seconds <= SECONDS_A_DAY)
        days = next(roomy, last)
        load[days] += round(seconds)
        moved[task.id] = LeftOver(task, day + timedelta(days=days))
    return list(moved.values())


def _is_out_of_reach(home: Home, blocker: Task, day: date) -> bool:
    first = chains.next_action(home, blocker)
    return any(
        t.waiting or t.status != "open" or (t.planned or "") > day.isoformat() for t in (blocker, first)
    )


def _days_it_can_wait(home: Home, task: Task, day: date) -> int:
    """A repeat goes no further than its next day, and what comes before a slot stays ahead of that slot's day."""
    zone, later = home.zone(), tasks.later_than(home, task)
    dues = [link.due for link in (task, *later) if link.due and link.due > clock.now()]
    days = [(clock.day_of(due, zone) - day).days for due in dues]
    slots = [(clock.day_of(link.slot, zone) - day).days for link in later if link.slot]
    when = When.load(task.rule) if task.rule else None
    if again := when and when.next_after(clock.start_of(day + timedelta(days=1), zone) - 1, zone):
        days.append((clock.day_of(again, zone) - day).days)
    return min([FURTHEST_DAYS, *days, *(n - 1 for n in slots if n > 0)])
