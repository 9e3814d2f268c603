"""The activities of a command that runs in the background."""

from temporalio import activity

from activities import durable, followup, runtime
from activities.sandbox import shell
from core.errors import StrixError
from core.payloads import RunInput
from core.text import clip
from state.files import workspace
from state.home import Home
from state.ledger.connection import Row
from state.runs import runs

INTERRUPTED = "Strix restarted while it ran, which ended it. It was not run again; look at what it had done."
REPORT_TAIL = 4_000


def log_path(home: Home, run: str) -> str:
    """Marked as outside words from the start, since nobody knows yet what the command will print."""
    return f"{workspace.RESULTS}/{runs.short(home, run)}.untrusted.txt"


@activity.defn
async def run_command(given: RunInput) -> str:
    home = runtime.home()
    await durable.carry(home, given.run, "the command", lambda: _run_once(home, given.run))
    return _command(home, given.run)["report"][-500:]


@activity.defn
def report_command(given: RunInput) -> None:
    home = runtime.home()
    row = _command(home, given.run)
    with home.ledger.transaction():
        if runs.get(home, given.run)["stopped"]:
            return runs.end(home, given.run, "cancelled", "stopped")
        runs.end(home, given.run, "completed", "interrupted" if row["report"] == INTERRUPTED else "ended")
        prompt = (
            f"Your background command has ended.\n$ {clip(row['command'], 2000)}\n{row['report']}\n"
            f"Its whole output is in {log_path(home, given.run)}. Carry on with what it was for."
        )
        return followup.wake_agent(home, given.run, prompt)


def _command(home: Home, run: str) -> Row:
    return home.ledger.all("SELECT * FROM commands WHERE run = ?", run)[0]


async def _run_once(home: Home, run: str) -> None:
    row = _command(home, run)
    if row["report"] is None:
        first = home.ledger.execute("UPDATE commands SET begun = 1 WHERE run = ? AND NOT begun", run).rowcount
        report = home.settings.redact(await _run(home, row)) if first else INTERRUPTED
        home.ledger.execute("UPDATE commands SET report = ? WHERE run = ?", report, run)


async def _run(home: Home, row: Row) -> str:
    seconds = home.settings.background_hours * 3600
    path = log_path(home, row["run"])
    command = shell.Command(row["command"], seconds, bool(row["network"]), bool(row["consented"]), path)
    try:
        workspace.write_bytes(home, path, b"")
        with (home.workspace / path).open("ab") as log:
            outcome, outside = await shell.run(home, command, log)
    except StrixError as error:
        return str(error)
    if outside:
        home.ledger.update("runs", row["run"], untrusted=1)
    return str(outcome)[-REPORT_TAIL:]
