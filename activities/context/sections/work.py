"""Jobs, approvals, and what the person has lately done without the agent."""

from activities.context.sections import titled
from core import clock
from core.clock import dated
from core.text import one_line
from state.home import Home
from state.ledger import undo
from state.runs import approvals
from state.runs.runs import Run
from state.schedule import jobs

ORDER = 40
JOBS, APPROVALS, CHANGES = 8, 3, 6
_BY = {"button": "They pressed a button", "word": "They typed", "command": "They gave a command"}


def section(home: Home, run: Run) -> str:
    zone, scheduled, waiting = home.zone(), jobs.open_jobs(home), approvals.waiting(home)
    next_jobs = [f"{job.name}: {dated(job.next_at or 0, zone)}" for job in scheduled[:JOBS]]
    asked = [f"{approval.name}: {one_line(approval.action)}" for approval in waiting[-APPROVALS:]]
    lately = undo.latest(home, 100, since=clock.now() - 86_400)
    theirs = [change for change in lately if change.made_by in _BY]  # its own are in the chat
    changes = [
        f"{dated(change.at, zone)} {_BY[change.made_by]}: {one_line(change.text, 120)}"
        + (" [undone]" if change.undone else f" [u{change.batch}]")
        for change in reversed(theirs[:CHANGES])
    ]
    parts = [
        titled("Next jobs", next_jobs, len(scheduled) - JOBS, "why"),
        titled("Awaiting their approval", asked, len(waiting) - APPROVALS),
        titled("Done lately without you, in the words of that moment", changes),
    ]
    return "\n\n".join(filter(None, parts))
