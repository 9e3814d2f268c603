"""Counts what arrived against what was asked for. It looks only at the receiving ends, never at the ledger."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from drill.fakes.anthropic import Request
from drill.script import DELAY_SECONDS

LATE_SECONDS = 20.0  # Strix labels what is over 15 s late; the rest is for a post that was under way
HEALTHY_LATE_SECONDS = 30.0


@dataclass(frozen=True)
class Asked:
    number: int
    kind: str
    at: float
    via: str  # discord, http or exec


@dataclass(frozen=True)
class Arrival:
    text: str
    at: float


@dataclass(frozen=True)
class Line:
    what: str
    expected: int
    lost: list[str]
    doubled: list[str]
    late: int = 0  # and labelled so
    wrong: list[str] = field(default_factory=list)  # late with no label, early, or out of order
    longest_seconds: float | None = None

    @property
    def holds(self) -> bool:
        return not (self.lost or self.doubled or self.wrong)


def count(what: str, expected: Iterable[str], found: Iterable[str], **more: object) -> Line:
    wanted, seen = list(expected), Counter(found)
    lost = [name for name in wanted if not seen[name]]
    return Line(what, len(wanted), lost, [name for name, n in seen.items() if n > 1], **more)  # type: ignore[arg-type]


def total(lines: list[Line]) -> Line:
    """The same line of several homes. Names get their home's number."""

    def named(field: str) -> list[str]:
        return [f"{name} (home {n})" for n, line in enumerate(lines, 1) for name in getattr(line, field)]

    longest = max((line.longest_seconds for line in lines if line.longest_seconds is not None), default=None)
    expected, late = sum(line.expected for line in lines), sum(line.late for line in lines)
    return Line(lines[0].what, expected, named("lost"), named("doubled"), late, named("wrong"), longest)


def words(pattern: str, arrivals: Iterable[Arrival]) -> list[str]:
    return [word for arrival in arrivals for word in re.findall(pattern, arrival.text)]


def answers(asked: list[Asked], arrivals: list[Arrival]) -> Line:
    found = words(r"answer-\d+", arrivals)
    wrong: list[str] = []
    for via in ("discord", "http"):
        sent = [f"answer-{ask.number}" for ask in asked if ask.via == via and f"answer-{ask.number}" in found]
        got = [name for name in dict.fromkeys(found) if name in sent]
        wrong += [name for name, due in zip(got, sent, strict=True) if name != due][:1]
    return count("Messages answered", (f"answer-{ask.number}" for ask in asked), found, wrong=wrong)


def reminders(asked: list[Asked], arrivals: list[Arrival], accepted: Mapping[int, float]) -> Line:
    """`accepted` is when each request was taken, which for HTTP may be well after it was first tried."""
    bells = {f"task-{ask.number}-bell": ask for ask in asked if ask.kind == "bell"}
    rung = [
        (m[1], "it was due" in m[2], a.at)
        for a in arrivals
        for m in re.finditer(r"⏰ ring (task-\d+-bell)(.*)", a.text)
    ]
    wrong = [
        name
        for name, labelled, at in rung
        if at < bells[name].at + DELAY_SECONDS - 1
        or (not labelled and at > accepted[bells[name].number] + DELAY_SECONDS + LATE_SECONDS)
    ]
    late = sum(labelled for _, labelled, _ in rung)
    return count("Reminders", bells, (name for name, _, _ in rung), late=late, wrong=wrong)


def late_while_healthy(
    asked: list[Asked],
    arrivals: list[Arrival],
    accepted: Mapping[int, float],
    healthy: list[tuple[float, float]],
) -> Line:
    """For each reminder, the seconds between its time and its arrival in which /health said 200."""
    first = {
        name: a.at for a in reversed(arrivals) for name in re.findall(r"⏰ ring (task-\d+-bell)", a.text)
    }
    seconds = {
        name: sum(
            max(0, min(end, first[name]) - max(start, accepted[ask.number] + DELAY_SECONDS))
            for start, end in healthy
        )
        for ask in asked
        if (name := f"task-{ask.number}-bell") in first
    }
    wrong = [name for name, late in seconds.items() if late > HEALTHY_LATE_SECONDS]
    longest = round(max(seconds.values(), default=0), 1)
    return Line("Reminders, against /health", len(seconds), [], [], wrong=wrong, longest_seconds=longest)


def alerts(full_disks: list[float], arrivals: list[Arrival]) -> Line:
    """The first must be told. One that follows soon counts as the same trouble, so it is checked only for doubles."""
    told = [bisect(full_disks, a.at) for a in arrivals if "I need your help" in a.text and "disk" in a.text]
    expected = sorted({1, *told} - {0}) if full_disks else []
    return count(
        "Alerts of a full disk",
        map("disk-{}".format, expected),
        map("disk-{}".format, told),
        wrong=["disk-0"] if 0 in told else [],
    )


def model_calls(requests: list[Request]) -> Line:
    """A step is known to have finished once its answer comes back in a later request."""
    finished: set[str] = set()
    doubled = []
    for request in requests:
        opening, *rest = (block for message in request.body["messages"] for block in message["content"])
        turn = str(hash((opening["text"], next((b["text"] for b in rest[:1] if b["type"] == "text"), ""))))
        if "A perch tick woke you" in opening["text"]:
            continue  # two ticks can open with the same words
        if f"{turn}/{request.step}" in finished:
            doubled.append(f"step {request.step + 1}")
        finished.update(f"{turn}/{step}" for step in range(request.step))
    return Line("Finished model steps", len(finished), [], doubled)
