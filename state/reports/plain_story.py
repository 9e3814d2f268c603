"""What Strix has done lately, in a few plain lines that fit a phone."""

from core import clock
from core.clock import friendly
from core.text import one_line
from state.home import Home
from state.runs import runs, spend
from state.runs.runs import Run

SHOWN = 4
_ENDINGS = {"replied": "I replied", "silent": "I had nothing to add", "stopped": "you stopped me"}


def lately(home: Home) -> str:
    recent = [run for run in runs.latest(home, 40) if run.outcome != "idle"][:SHOWN]
    lines = [
        f"{friendly(run.started, clock.now(), home.zone()).capitalize()}, {_told(home, run)}"
        for run in recent
    ]
    return "\n".join([*(lines or ["I have not been asked anything yet."]), spend.summary(home)])


def _told(home: Home, run: Run) -> str:
    title = one_line(run.title, 50)
    began = f"you wrote “{title}”" if run.chatting else f"I worked on “{title}”"
    if run.status == "running":
        return (
            f"{began}, and I am {'waiting: ' + one_line(run.detail, 70) if run.waiting else 'still at it.'}"
        )
    if run.status == "failed":
        return f"{began}, and it failed. `retry {runs.short(home, run.id)}` tries again."
    return f"{began}, and {_ENDINGS.get(run.outcome, 'I stopped early' if run.detail else 'it is finished')}."
