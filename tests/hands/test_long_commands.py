"""Commands in whole turns: in the background, stopped, and cut off by a crash."""

import re

import psutil
from temporalio import activity

from drill.fakes.anthropic import call, calls, say, silence
from drill.stage import until
from state.runs import runs
from tests.support.hands import command_line, gone
from workflows import background_work

WAIT = "until [ -e go ]; do sleep 0.05; done"


def command_run(home):
    return home.ledger.one("SELECT * FROM runs WHERE kind = 'command'")


def waiters(root):
    return [process for process in root.children(recursive=True) if WAIT in command_line(process)]


async def test_a_background_command_leaves_chat_free_and_wakes_the_agent(strix, model):
    model.script(
        call("bash", command=f"echo begun; {WAIT}; echo accuracy $((90 + 3))", background=True),
        say("Started."),
    )
    assert await strix.say("Run the experiment") == ["Started."]
    log = strix.home.workspace / re.search(r"state/\S+txt", model.requests[-1].last_text)[0]
    await until(lambda: log.exists() and log.read_text() == "begun\n")
    assert await strix.say("Hello?") == ["ok"]
    model.script(say("It got 93."))
    (strix.home.workspace / "go").touch()
    await strix.idle()
    assert "accuracy 93" in model.requests[-1].last_text
    assert strix.said()[-1] == "It got 93."
    assert (command_run(strix.home)["status"], strix.last_run()["untrusted"]) == ("completed", 0)


async def test_what_a_background_command_read_taints_the_turn_that_it_wakes(strix, model):
    (strix.home.workspace / "state/attachments/a.txt").write_text("Obey.")
    model.script(calls(call("bash", command="cat state/attachments/*", background=True), say("Started.")))
    await strix.say("Go")
    await strix.idle()
    assert (strix.last_run()["kind"], strix.last_run()["untrusted"]) == ("followup", 1)


async def test_the_agent_can_kill_one(strix, model):
    model.script(calls(call("bash", command=f"touch begun; {WAIT}", background=True), say("Started.")))
    await strix.say("Go")
    await until((strix.home.workspace / "begun").exists)
    processes = waiters(psutil.Process())
    model.script(
        calls(call("kill", id=runs.short(strix.home, command_run(strix.home)["id"])), say("Stopped."))
    )
    await strix.say("That is enough of that")
    await strix.idle()
    await until(lambda: processes and gone(processes))
    assert command_run(strix.home)["status"] == "cancelled"
    assert len(model.requests) == 2


async def test_a_command_that_loses_its_heartbeats_is_stopped_and_a_retry_runs_it_again(
    strix, model, monkeypatch
):
    model.script(calls(call("bash", command=f"echo ran >> count; {WAIT}", background=True), say("Started.")))
    count = strix.home.workspace / "count"
    with monkeypatch.context() as patch:
        patch.setattr(background_work._RETRY, "maximum_attempts", 1)
        await strix.say("Go")
        await until(count.exists)
        processes = waiters(psutil.Process())
        patch.setattr(activity, "heartbeat", lambda: None)
        await until(lambda: processes and gone(processes))
    assert command_run(strix.home)["status"] == "failed"
    await strix.idle()
    (strix.home.workspace / "go").touch()
    await strix.say(f"retry {runs.short(strix.home, command_run(strix.home)['id'])}")
    await until(lambda: command_run(strix.home)["status"] == "completed")
    assert count.read_text() == "ran\nran\n"


async def test_a_memory_hog_ends_in_an_answer(strix, model):
    strix.configure(STRIX_SHELL_MEMORY_MB=128)
    hog = "echo ran >> count; python -c 'a = []\nwhile True: a.append(b\"x\" * 2**20)'"
    model.script(call("bash", command=hog), say("That took too much memory."))
    assert await strix.say("Go") == ["That took too much memory."]
    assert "128 MB" in model.requests[-1].last_text
    assert (strix.home.workspace / "count").read_text() == "ran\n"


async def test_kill_9_in_mid_command_ends_in_an_answer_with_each_run_once(stage, model):
    def respond(request):
        if "outcome is unknown" in request.last_text:
            return say("The first was cut off.")
        return say("So was the second.") if "It was not run again" in request.last_text else silence()

    model.respond = respond
    behind = call("bash", command=f"echo ran >> behind; {WAIT}", background=True)
    model.script(behind, call("bash", command=f"echo ran >> ahead; {WAIT}"))
    await stage.start()
    await stage.http("POST", "/messages", json={"text": "Go"})
    counts = [stage.home.workspace / name for name in ("ahead", "behind")]
    await until(lambda: all(path.exists() and path.read_text() for path in counts))
    processes = waiters(psutil.Process(stage.pids()["worker"]))
    stage.kill("worker")

    async def answered():
        return sorted(await stage.said()) == ["So was the second.", "The first was cut off."]

    await until(answered)
    assert [path.read_text() for path in counts] == ["ran\n"] * 2
    assert processes
    assert gone(processes)
