"""The person's own pace: how long things take them, against what they expect. It is never shown."""

from typing import Literal

from state.home import Home

Kind = Literal["task", "step"]
ENOUGH = 3  # timings before any estimate is corrected
KEPT = 20
SHORTEST = 30  # seconds; anything quicker was ticked off afterwards, not timed
USUAL_MINUTES = 30  # of a task that has no estimate
SLOWEST, QUICKEST = 3.0, 0.5


def record(home: Home, kind: Kind, subject: str, expected: float, took: float) -> None:
    """Both in seconds. Leaves out what was plainly not timed, such as a step left open over lunch."""
    if took < SHORTEST or not expected / 10 <= took <= expected * 10:
        return
    forget(home, subject)
    home.ledger.insert("timings", kind=kind, subject=subject, expected=expected, took=took)
    newest = "SELECT id FROM timings WHERE kind = ?1 ORDER BY id DESC LIMIT ?2"
    home.ledger.execute(f"DELETE FROM timings WHERE kind = ?1 AND id NOT IN ({newest})", kind, KEPT)


def forget(home: Home, subject: str) -> None:
    home.ledger.execute("DELETE FROM timings WHERE subject = ?", subject)


def ratio(home: Home, kind: Kind) -> float:
    """What to multiply an estimate by. A median, so that one bad day does not move it."""
    sql = "SELECT took / expected AS ratio FROM timings WHERE kind = ? ORDER BY ratio"
    ratios: list[float] = home.ledger.column(sql, kind)
    if len(ratios) < ENOUGH:
        return 1.0
    middle = len(ratios) // 2
    return min(SLOWEST, max(QUICKEST, (ratios[middle] + ratios[~middle]) / 2))


def minutes(home: Home, estimate: int) -> int:
    """How long a task is likely to take."""
    return max(1, round(estimate * ratio(home, "task")))
