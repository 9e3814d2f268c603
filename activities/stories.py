"""What a story workflow is told at each look: how its subject stands, and what has happened since."""

from core.clock import dated
from core.payloads import News, NextWake, Subject
from state.changes import history
from state.home import Home

GONE = NextWake(details="It is not in the ledger, as after a restore of an older backup.", finished=True)
MOST_NEWS = 8  # after a rebuild, or a long outage
LATELY = 4


def next_wake(
    home: Home,
    subject: Subject,
    name: str,
    state: str,
    text: str,
    *,
    at: float | None = None,
    due: str = "",
    finished: bool = False,
) -> NextWake:
    """`name` is its subject in the history. `state` is one line, which also labels the timer."""
    zone, recent = home.zone(), history.last(home, name, MOST_NEWS)
    news = [
        News(text=note.text, at=dated(note.at, zone), run=home.workflow_url(note.run) if note.run else "")
        for note in recent
        if note.id > subject.told
    ]
    lately = [
        f"- {dated(note.at, zone)}: {note.text}"
        + (f" [Open the run]({home.workflow_url(note.run)})" if note.run else "")
        for note in recent[-LATELY:]
    ]
    details = "\n".join([state, "", text[:500], "", *lately])
    return NextWake(
        details=details, at=at, finished=finished, due=due, news=news, told=recent[-1].id if recent else 0
    )
