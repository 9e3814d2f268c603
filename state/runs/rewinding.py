"""After the ledger has gone back, work that it shows as unfinished may have been done. None of it goes on unasked."""

from core.text import one_line
from state.changes.setbacks import InDoubt
from state.home import Home
from state.runs import approvals, runs

WHY = "The records went back while it was under way, so it may have finished."


def stop_unfinished(home: Home, until: float | None, noted: float) -> list[InDoubt]:
    doubts = []
    for run in (run for run in runs.running(home) if run.started <= noted):
        if run.kind == "backup":  # each automatic backup holds the run that made it
            runs.end(home, run.id, "completed", "backed up")
            continue
        runs.stop(home, run)
        runs.end(home, run.id, "cancelled", "stopped", WHY)
        if run.asked:
            doubts.append(InDoubt(f"my work on “{one_line(run.title, 60)}”"))
    for approval in approvals.unsettled(home):
        if approval.status == "approved" and (approval.answered or 0) <= noted:
            approvals.mark_settled(home, approval)
            doubts.append(InDoubt(f"what you approved as {approval.name}"))
    home.ledger.execute("DELETE FROM leases WHERE run NOT IN (SELECT id FROM runs WHERE status = 'running')")
    return doubts
