"""Which messages belong to which turn. A signal only wakes; turns claim their messages here."""

from state.home import Home
from state.ledger.connection import Row
from state.runs import runs

BATCH_MESSAGES = 200
BATCH_CHARACTERS = 150_000
MESSAGE_CHARACTERS = 40_000  # what the prompt shows of one


def attend(home: Home) -> None:
    """Gets a new message a turn. When nothing is running, going by the Inbox would double the wait."""
    if runs.running(home, runs.CONVERSATION):
        home.ledger.wake("Inbox")
    elif run := open_turn(home):
        home.ledger.wake("Turn", run["id"], "start")


def open_turn(home: Home) -> Row | None:
    """The turn to start for the oldest waiting message, unless the conversation is busy."""
    with home.ledger.transaction():
        if busy := runs.running(home, runs.CONVERSATION):
            return next((run for run in busy if run["attempt"] is None), None)  # made, but never started
        first = home.ledger.one("SELECT * FROM messages WHERE waiting ORDER BY id LIMIT 1")
        if first is None:
            return None
        run = home.workflow_id("chat", str(first["id"]))
        origin = {"channel": first["channel"], "trace": first["trace"], "prompt": first["text"][:2000]}
        runs.create(home, run, "chat", first["text"] or "An attachment", lane=runs.CONVERSATION, **origin)
        claim(home, runs.get(home, run))
        return runs.get(home, run)


def waiting(home: Home, channel: str) -> list[Row]:
    sql = (
        "SELECT * FROM messages INDEXED BY messages_waiting WHERE waiting AND channel = ? ORDER BY id LIMIT ?"
    )
    return home.ledger.all(sql, channel, BATCH_MESSAGES)


def claim(home: Home, run: Row) -> None:
    """Joins the waiting messages of its channel to a turn, as many as one prompt can take."""
    if run["lane"] != runs.CONVERSATION or not waiting(home, run["channel"]):
        return
    with home.ledger.transaction():
        room = BATCH_CHARACTERS - sum(_size(message) for message in of_run(home, run["id"]))
        for message in waiting(home, run["channel"]):
            room -= _size(message)
            if room < 0:
                break
            home.ledger.update("messages", message["id"], waiting=0, run=run["id"])


def _size(message: Row) -> int:
    return min(len(message["text"]), MESSAGE_CHARACTERS) + 100


def of_run(home: Home, run: str) -> list[Row]:
    """What the person said in this turn."""
    return home.ledger.all("SELECT * FROM messages WHERE run = ? AND author = 'owner' ORDER BY id", run)


def recent(home: Home, run: Row, count: int) -> list[Row]:
    """The conversation before this turn. A shared channel is shown only its own."""
    private = run["channel"] in ("local", "discord:dm")
    return home.ledger.all(
        "SELECT * FROM messages WHERE NOT waiting AND (run IS NOT ? OR author = 'strix') AND (? OR channel = ?)"
        " ORDER BY id DESC LIMIT ?",
        *(run["id"], private, run["channel"], count),
    )[::-1]


def after(home: Home, channel: str, message: int) -> list[Row]:
    return home.ledger.all(
        "SELECT * FROM messages WHERE channel = ? AND id > ? ORDER BY id", channel, message
    )
