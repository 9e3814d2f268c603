"""What the prompt says of routines and focus sessions."""

from core import clock
from core.text import one_line, titled
from state.changes import history
from state.home import Home
from state.sessions import routines, session_cards, sessions, walkthrough

LISTED = 10
HAPPENINGS = 24


def _described(home: Home, on: sessions.Session) -> str:
    title = f"{on.name}, {one_line(on.title, 100)}"
    if on.kind == "routine":
        return f"A routine is on ({title}), at step {on.position + 1}: {one_line(on.step_text, 120)}"
    if on.status == "running":
        return f"A focus session is on ({title}), until {session_cards.hour(home, on.ends_at)}"
    return f"They are between stretches of a focus session ({title})"


def _steps_taken(home: Home) -> list[str]:
    """What became of each step of the last routine, for a day, so that "did I take it?" has an answer."""
    last = sessions.newest_routine(home)
    if not last or last.started < clock.now() - 86_400:
        return []
    story = history.last(home, last.name, HAPPENINGS)
    told = [each for each in story if not each.text.startswith(walkthrough.WENT_ON)]
    lines = [f"- {session_cards.hour(home, each.at)} {one_line(each.text, 100)}" for each in told]
    return [f"The last routine ({last.name}, {one_line(last.title, 40)}):", *lines]


def section(home: Home, said: str) -> str:
    lines, names = [], routines.names(home)
    if on := sessions.current(home):
        lines.append(f"{_described(home, on)}. Keep replies short.")
    lines += _steps_taken(home)
    if names:
        more = f", and more in {routines.FOLDER}" if len(names) > LISTED else ""
        lines.append(f"Routines: {', '.join(one_line(name, 30) for name in names[:LISTED])}{more}")
    return titled("Routines and focus", lines)
