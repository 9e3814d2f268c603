"""What passes between workflows and activities, and so what a person reads in the Temporal UI.

Histories outlive releases: add fields with defaults, and never rename one.
"""

from typing import Any, Literal

from pydantic import BaseModel

NEWS = "» "  # starts the name of an activity that only puts a line on the timeline


class RunInput(BaseModel):
    run: str = ""  # empty for a scheduled tick, whose id Temporal chooses
    title: str = ""
    prompt: str = ""
    kind: str = ""


class Opening(BaseModel):
    trigger: str
    model: str = ""


class StepInput(BaseModel):
    run: str
    step: int


class ToolCall(BaseModel):
    run: str
    step: int
    position: int
    tool: str
    arguments: dict[str, Any] = {}  # long values are cut; the ledger has them whole
    quick: bool = False  # run it as a local activity


class StepResult(BaseModel):
    text: str = ""
    calls: list[ToolCall] = []  # in the order in which they run
    ends: bool = False  # the turn is over if every call succeeds
    halted: str = ""  # why code ended the turn instead of calling the model
    stop_reason: str = ""
    model: str = ""
    tokens: dict[str, int] = {}
    usd: float = 0.0


class ToolResult(BaseModel):
    status: str  # ok, error, withheld, approval
    preview: str
    arguments: dict[str, Any] | None = None  # of a quick call, whose input no history records


class Ending(BaseModel):
    run: str
    status: Literal["completed", "failed", "cancelled"]
    cause: str = ""


class Outcome(BaseModel):
    outcome: str  # replied, silent, idle, halted, failed, stopped
    cause: str = ""
    said: list[str] = []
    topics: list[str] = []
    usd: float = 0.0


class Tick(BaseModel):
    work: bool
    why: str


class Subject(BaseModel):
    """The ledger row that a long-lived workflow drives."""

    key: str = ""
    title: str = ""
    told: int = 0  # the last note of its history that is on the timeline


class News(BaseModel):
    """One thing that happened, for the timeline."""

    text: str
    at: str = ""
    run: str = ""  # the address of the run that it started


class NextWake(BaseModel):
    details: str
    at: float | None = None  # None: only a signal wakes it
    finished: bool = False
    due: str = ""  # what is to be done now, such as ring or nudge
    news: list[News] = []
    told: int = 0
