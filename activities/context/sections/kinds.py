"""What each kind of thing has to show: reminders, tasks, the calendar and the rest."""

from state import kinds
from state.home import Home
from state.runs import conversation
from state.runs.runs import Run

ORDER = 20


def section(home: Home, run: Run) -> str:
    said = (
        " ".join(message.text[:500] for message in conversation.of_run(home, run.id)[-3:]) or run.prompt[:500]
    )
    return "\n\n".join(filter(None, (kind.prompt(home, said) for kind in kinds.every() if kind.prompt)))
