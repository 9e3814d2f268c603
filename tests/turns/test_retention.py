import os
import time

from drill.fakes.anthropic import call, error, say
from state.reports import explain
from state.runs import retention


async def test_old_transcripts_go_while_messages_and_retryable_runs_stay(strix, model):
    model.script(
        call("write", path="state/a.md", content="x"), say("Saved."), call("list_memories"), error(400)
    )
    await strix.say("the boiler " + "word " * 10_000)
    await strix.say("this one fails")
    ledger, (overflow,) = strix.home.ledger, (strix.home.workspace / "state/results").iterdir()
    retention.prune(strix.home)
    assert ledger.value("SELECT count(DISTINCT run) FROM steps") == 2 and overflow.exists()

    ledger.execute("UPDATE runs SET started = started - 91 * 86400")
    os.utime(overflow, (0, time.time() - 8 * 86_400))
    retention.prune(strix.home)
    assert [row[0] for row in ledger.all("SELECT DISTINCT run FROM steps")] == [strix.last_run()["id"]]
    assert not overflow.exists()
    assert "You wrote: the boiler" in explain.tell(strix.home, "chat-1")
    await strix.say(f"retry {strix.last_run()['id']}")
    await strix.idle()
    assert strix.said()[-1] == "ok"
