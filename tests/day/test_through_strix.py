"""The day through real turns, workflows and commands."""

import json

from drill.fakes.anthropic import call, silence
from drill.stage import until
from state import commands
from state.messaging import cards
from state.sessions import sessions
from state.tasks import tasks

DUMP = [{"text": f"errand {n}", "minutes": 60, "energy": "high"} for n in range(14)]
EASY = {"text": "water the fern", "minutes": 5, "energy": "low", "first_step": "Fill the jug"}


def write_routine(home):
    (home.workspace / "state/routines").mkdir(exist_ok=True)
    (home.workspace / "state/routines/morning.md").write_bytes(b"1. Shower 10 min\r\n2. Dress\r\n3. Eat\r\n")


async def test_a_brain_dump_is_one_message_and_outlives_a_tick(strix, model):
    model.script(call("add_tasks", tasks=[*DUMP, EASY], done=True), silence(), silence())
    (receipt,) = await strix.say("so much to do")
    assert receipt.startswith("All 15 are on your list.")
    await strix.perch()
    await strix.say("I have twenty minutes and I am wiped out")
    assert "t15 water the fern (5 min, low energy, first: Fill the jug)" in model.requests[-1].text
    (said,) = await strix.say("what should I do now, 20 minutes, no energy")
    assert (said.splitlines()[1], len(model.requests)) == ("First step: Fill the jug", 3)


async def test_the_prompt_is_bounded_says_what_it_leaves_out_and_finds_what_is_mentioned(strix, model):
    model.respond = lambda request: silence()
    entries = [{"text": f"errand {n} " + "x" * 200} for n in range(499)] + [{"text": "renew the passport"}]
    commands.call(commands.Request(strix.home), "add-tasks", entries=entries)
    await strix.say("I renewed my passport")
    section = model.requests[0].text.partition("# Tasks\n")[2].partition("\n\n")[0]
    assert len(section) < 1700
    assert section.startswith("t500 renew the passport")
    assert f"and {500 - section.count(chr(10))} more" in section


async def test_the_agent_changes_and_offers_tasks_and_a_bad_date_fails_alone(strix, model):
    model.script(
        call("add_tasks", tasks=[EASY, {"text": "taxes", "due": "blah"}], done=True),
        call("add_tasks", tasks=[{"text": "taxes"}], done=True),
        call("update_task", id="t2", action="edit", fields={"first_step": "Open the letter"}, done=True),
        call("update_task", id="now", action="show", fields={"minutes": 10}, done=True),
        call("update_task", id="t1", action="done", done=True),
    )
    said = [
        await strix.say(words) for words in ("two things", "make t2 smaller", "pick for me", "fern is wet")
    ]
    assert "Not added: 'taxes'" in model.requests[1].results[0]["content"]
    assert [len(messages) for messages in said[2:]] == [1, 1]
    assert said[2][0].startswith("water the fern (t1)")
    assert [(task.name, task.first_step) for task in tasks.page(strix.home)] == [("t2", "Open the letter")]


async def test_a_focus_is_one_message_then_one_ring_and_reads_as_a_story(strix, model):
    model.script(call("start_focus", minutes=0.04, text="essay", done=True))
    await strix.say("sit with me")
    await until(lambda: sessions.get(strix.home, 1).status == "ringing")
    assert [said[0] for said in strix.said()] == ["🎯", "⏱"]
    await strix.say("done")
    handle = (await strix.client()).get_workflow_handle(strix.home.workflow_id("Focus", "s1"))
    story = await handle.result()
    assert [note in story for note in ("Began, until", "Time is up.", "Done, by a typed word.")] == [True] * 3
    assert len(model.requests) == 1


async def test_a_deadline_is_raised_with_no_model(strix, model):
    commands.call(commands.Request(strix.home), "task", text="form", due="in 6s")
    (said,) = await until(strix.said)
    assert (said.startswith("📌 form (t1)"), model.requests) == (True, [])


async def test_a_routine_and_a_focus_carry_on_after_kill_9(stage, model):
    write_routine(stage.home)
    await stage.start()
    assert "step 1 of 3: Shower" in (await stage.cli("routine", "morning")).stdout
    await stage.cli("next")
    stage.kill()
    assert "step 2 of 3" in cards.get(stage.home, "s1").text
    assert "step 3 of 3: Eat" in (await stage.cli("say", "next")).stdout
    await stage.start()
    await stage.cli("focus", "4s", "essay")
    stage.kill("worker", "temporal")
    await until(lambda: sessions.get(stage.home, 2).status == "ringing")
    assert (sum("Time is up" in said for said in await stage.said()), model.requests) == (1, [])


async def test_recall_forget_and_backup_cover_tasks(stage, tmp_path):
    entries = [
        {"text": "see the quokka doctor", "first_step": "Ring the quokka clinic"},
        {"text": "fold laundry"},
    ]
    for name, arguments in (("add-tasks", {"entries": entries}), ("now", {}), ("start", {"id": "t1"})):
        commands.call(commands.Request(stage.home), name, **arguments)
    assert "task t1 (open)" in (await stage.cli("recall", "quokka")).stdout
    (await stage.cli("forget", "quokka", "--yes")).check_returncode()
    assert [task.text for task in tasks.page(stage.home)] == ["[forgotten]", "fold laundry"]
    assert (
        "quokka"
        not in "".join(stage.home.ledger.db.iterdump())
        + (stage.home.workspace / "state/tasks.md").read_text()
    )
    (await stage.cli("backup", str(tmp_path / "backup.tar.gz"))).check_returncode()
    stage.env["STRIX_HOME"] = str(tmp_path / "restored")
    (await stage.cli("restore", str(tmp_path / "backup.tar.gz"))).check_returncode()
    assert "fold laundry" in (await stage.cli("tasks")).stdout


async def test_the_command_line_needs_nothing_running(stage):
    await stage.cli("task", "taxes", "--due", "2099-01-05", "--on", "today", "--minutes", "90")
    await stage.cli("task", "fold", "--minutes", "10", "--energy", "low")
    first, second = json.loads((await stage.cli("tasks", "--json")).stdout)
    assert (first["due"], second["on"], second["status"]) == ("2099-01-05T23:59:59+00:00", None, "open")
    for options, expected in ((["--minutes", "20"], ["t2"]), (["--minutes", "2"], [])):
        assert [
            task["id"] for task in json.loads((await stage.cli("now", "--json", *options)).stdout)
        ] == expected
    await stage.cli("edit", "t2", "--at", "tomorrow 8:00", "--important")
    assert "14:00-14:10 fold" in (await stage.cli("replan", "--from", "tomorrow 14:00", "--yes")).stdout
    second = json.loads((await stage.cli("tasks", "--json", "fold")).stdout)[0]
    assert (second["at"][11:16], second["important"]) == ("14:00", True)
    for words in (
        ["task", "x", "--due", "blah"],
        ["routine", "nope"],
        ["focus", "soon", "x"],
        ["done", "t9"],
    ):
        refused = await stage.cli(*words)
        assert (refused.returncode, refused.stdout, "Traceback" in refused.stderr) == (2, "", False)


async def test_the_model_sees_a_focus_and_a_thought_that_it_parks_gets_only_a_reaction(strix, model):
    commands.run(commands.Request(strix.home), "focus 25m essay")
    model.script(call("add_tasks", tasks=[{"text": "buy ink"}], done=True))
    assert (await strix.say("we are out of ink"))[-1:] == ["📝"]
    assert "A focus session is on (s1, essay), until" in model.requests[-1].text
    assert [task.text for task in tasks.noted_in(strix.home, 1)] == ["buy ink"]
    model.script(call("add_tasks", tasks=[{"text": "tax form", "due": "20 March 2099"}], done=True))
    assert "due Fri 20 Mar 2099" in (await strix.say("and the tax form"))[-1]
