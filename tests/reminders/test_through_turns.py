"""Reminders and jobs with real timers, as the agent and the stand-in set them."""

import asyncio
import json
import re
import time
from datetime import datetime

import pytest

from core import clock
from core.when import When
from drill.fakes.anthropic import after, call, calls, error, hang, say, silence
from drill.stage import until
from state import commands
from state.intake import rescue
from state.jobs import jobs
from state.messaging import messages
from state.reminders import actions, open_reminders, reminders
from workflows import ledger_loop


def due(strix):
    return [datetime.fromisoformat(item["due"]).timestamp() for item in open_reminders.listing(strix.home)]


async def test_it_is_set_confirmed_delivered_nudged_and_closed_with_one_model_call(strix, model):
    strix.configure(STRIX_NUDGE_MINUTES=0.01)
    model.script(call("set_reminder", text="tea", when="in 2 seconds", done=True))
    await strix.say("remind me")
    await until(lambda: len(strix.said()) == 3)
    receipt, reminder, nudge = strix.said()
    assert (
        receipt.startswith("Reminder r1 set for")
        and reminder.startswith("⏰ tea")
        and "When you are ready" in nudge
    )
    assert await strix.say("done") == ["Done: tea (r1)."]
    handle = (await strix.client()).get_workflow_handle(strix.home.workflow_id("Reminder", "r1"))
    assert "It is done" in await handle.result()
    assert len(model.requests) == 1


async def test_time_counts_from_the_message_that_asked(stopped, model):
    model.script(call("set_reminder", text="check the oven", when="in 30 min", done=True))
    stopped.send("remind me in 30 min to check the oven", ago=1200)
    stopped.send("how are you")
    await stopped.start()
    await stopped.idle()
    assert due(stopped) == [pytest.approx(time.time() + 600, abs=60)]


async def test_a_request_handled_hours_later_is_delivered_now_and_labelled_late(strix, model):
    model.script(call("set_reminder", text="oven", when="in 30 min", done=True))
    await strix.say("remind me in 30 min", ago=5 * 3600)
    await until(lambda: len(strix.said()) == 2)
    assert "late: it was due" in strix.said()[1]


@pytest.mark.parametrize("text", ["Call the vet", "Ring the animal doctor"])
async def test_one_set_without_the_model_is_not_set_again_by_it(strix, model, text):
    strix.configure(ANTHROPIC_API_KEY="")
    strix.send("remind me in 2 hours to call the vet")
    await until(lambda: due(strix))
    strix.send("remind me to feed the cat in 3 hours")
    assert len(due(strix)) == 2
    model.script(call("set_reminder", text=text, when="in 2 hours"), silence())
    strix.configure(ANTHROPIC_API_KEY=model.key)
    await strix.idle()
    assert len(due(strix)) == 2
    assert "code did this" in model.requests[0].last_text
    assert sum(said.startswith("Reminder") for said in strix.said()) == 2


@pytest.mark.parametrize("named", [True, False])
async def test_a_second_request_is_not_taken_for_a_like_one_that_code_set(strix, model, named):
    thinking = asyncio.Event()
    model.script(after(thinking, call("read", path="state/inbox.md")))
    strix.send("remind me in 2 hours to call Tom")
    await until(lambda: model.requests)
    with clock.using(lambda: time.time() + rescue.PATIENCE_SECONDS):
        rescue.when_slow(strix.home)
    strix.send("remind me in 2 hours to call Tim")
    ids = [m.id if named else 0 for m in messages.last(strix.home, "local", 9) if m.author == "owner"]
    wanted = zip(("call Tom", "call Tim"), sorted(ids), strict=True)
    both = [call("set_reminder", text=text, when="in 2 hours", message=id) for text, id in wanted]
    model.script(calls(*reversed(both)), silence())
    thinking.set()
    await strix.idle()
    assert sorted(r["text"] for r in open_reminders.listing(strix.home)) == ["call Tim", "call Tom"]


async def test_one_that_the_model_set_is_not_set_again_in_an_outage(strix, model):
    model.script(call("set_reminder", text="vet", when="in 2 hours"), error(402), silence())
    await strix.say("remind me in 2 hours to call the vet")
    assert len(due(strix)) == 1


async def test_a_turn_that_fails_still_leaves_the_reminder(strix, model):
    model.script(error(400))
    assert "Reminder r1 set" in (await strix.say("remind me in 2 hours to call the vet"))[-1]


async def test_a_promise_without_a_call_is_kept_by_code_or_said_to_be_empty(strix, model):
    model.script(say("I'll remind you."), say("I'll remind you!"))
    assert "No reminder is set" in (await strix.say("remind me about the thing"))[-1]
    assert "Reminder r1 set" in (await strix.say("remind me in 20 minutes to take the bread out"))[-1]
    assert len(due(strix)) == 1
    assert "no receipt means no reminder" in model.requests[0].text


async def test_leads_are_read_as_lengths_or_clock_times_and_a_bad_one_stores_nothing(strix, model):
    leads = [{"text": "wrap up", "when": "2:10"}, {"text": "leave", "when": "30 minutes before"}]
    model.script(
        call("set_reminder", text="dentist", when="in 2 days at 3", leads=[{"text": "x", "when": "4pm"}]),
        call("set_reminder", text="dentist", when="in 2 days at 3", leads=leads, done=True),
    )
    (receipt,) = await strix.say("dentist in 2 days at 3")
    assert re.search(r"wrap up [^;]+ at 14:10; leave [^;]+ at 14:30", receipt)
    assert len(due(strix)) == 3


async def test_the_prompt_does_not_grow_with_the_number_of_reminders(stopped, model):
    with stopped.home.ledger.transaction():
        for number in range(300):
            reminders.add(stopped.home, f"task {number}", When.at(time.time() + 9000 + number))
    await stopped.start()
    await stopped.say("hi")
    assert "task 7 " in model.requests[0].text and "task 8 " not in model.requests[0].text


async def test_a_reminder_that_is_woken_for_years_keeps_a_short_history(strix, monkeypatch):
    monkeypatch.setattr(ledger_loop, "EVENTS_PER_RUN", 10)
    reminders.add(strix.home, "tea", When.at(time.time()))
    for rings in range(1, 4):
        await until(lambda rings=rings: len(strix.said()) == rings)
        actions.answer(strix.home, "r1", "snooze", "1s")
    await until(lambda: len(strix.said()) == 4)
    handle = (await strix.client()).get_workflow_handle(strix.home.workflow_id("Reminder", "r1"))
    started = (await handle.fetch_history()).events[0].workflow_execution_started_event_attributes
    assert started.continued_execution_run_id


async def test_a_job_is_mirrored_and_wakes_the_agent_once(strix, model):
    model.script(
        calls(call("schedule_job", name="brief", prompt="Write the brief.", when="in 3 seconds"), say("Set."))
    )
    model.respond = lambda request: say("The brief.")
    await strix.say("brief me")
    mirror = strix.home.workspace / "state/jobs/brief.md"
    await until(lambda: "The brief." in strix.said() and not mirror.exists())
    assert model.requests[-1].last_text.endswith("Write the brief.")
    assert (jobs.listing(strix.home), strix.last_run()["kind"]) == ([], "job")


async def test_a_job_shows_its_next_time_in_its_file_and_in_temporal(strix, model):
    model.script(call("schedule_job", name="brief", prompt="Write it.", when="0 9 1 1 *"), silence())
    await strix.say("brief me yearly")
    assert "-01-01T09:00:00" in (strix.home.workspace / "state/jobs/brief.md").read_text()
    handle = (await strix.client()).get_workflow_handle(strix.home.workflow_id("Job", "brief"))
    await until(lambda: not strix.home.ledger.one("SELECT 1 FROM wakes"))

    async def shows_it():
        return " 1 Jan " in str((await handle.fetch_history()).events[-1])

    await until(shows_it)


async def test_forty_jobs_in_one_turn_are_stopped_at_a_cap(strix, model):
    forty = (call("schedule_job", name=f"job-{n}", prompt="x", when="in 2 days") for n in range(40))
    model.script(calls(*forty), silence())
    await strix.say("go")
    assert len(jobs.listing(strix.home)) == 10
    assert "One turn can set 10 jobs" in model.requests[1].results[-1]["content"]


async def test_a_job_that_the_person_removed_stays_removed_until_they_ask(strix, model):
    def add(name):
        return call("schedule_job", name=name, prompt="Summarise the news.", when="every day at 9am")

    model.script(add("news"), silence(), call("remove_job", name="news"), silence())
    await strix.say("daily news")
    await strix.say("no more news")
    model.script(calls(add("news"), add("headlines")), silence())
    await strix.perch()
    assert jobs.listing(strix.home) == []
    model.script(add("news"), silence())
    await strix.say("bring it back")
    assert len(jobs.listing(strix.home)) == 1


async def test_the_model_is_told_of_a_hold_and_the_timer_releases_it(strix, model):
    request = commands.Request(strix.home)
    commands.run(request, "quiet 1h")
    model.script(call("send_message", text="A find."), silence())
    await strix.perch()
    assert "Held (quiet was asked for" in model.requests[1].last_text
    assert (
        "Not sent yet (held for quiet was asked for"
        in commands.call(request, "why", id=strix.last_run()["id"]).text
    )
    commands.run(commands.Request(strix.home), "quiet 1s")
    assert (await until(strix.said))[0].startswith("A find.")


@pytest.mark.parametrize(
    ("second", "text", "when", "count"),
    [
        ("the bins too, at the same time", "Put the bins out", "in 2 hours", 2),
        ("I need to call the vet again in 9 hours", "Call the vet", "in 9 hours", 2),
        ("thanks", "Call the vet", "in 3 hours", 1),
    ],
)
async def test_one_set_without_the_model_swallows_no_other(strix, model, second, text, when, count):
    strix.configure(ANTHROPIC_API_KEY="")
    strix.send("remind me in 2 hours to call the vet")
    await until(lambda: due(strix))
    strix.send(second)
    model.script(call("set_reminder", text=text, when=when), silence())
    strix.configure(ANTHROPIC_API_KEY=model.key)
    await strix.idle()
    assert len(due(strix)) == count
    assert count == 2 or "update_reminder with move" in model.requests[1].last_text


async def test_a_request_that_code_cannot_read_is_said_to_be_unset(strix, model):
    model.script(error(402), silence())
    assert "No reminder is set yet" in (await strix.say("remind me when the pizza is done"))[-1]


async def test_time_counts_from_the_message_with_the_time_in_it(stopped, model):
    model.script(call("set_reminder", text="Call the vet about Miso", when="2h", done=True))
    stopped.send("I need to call the vet about Miso", ago=3 * 3600)
    stopped.send("remind me in two hours")
    await stopped.start()
    await stopped.idle()
    assert due(stopped) == [pytest.approx(time.time() + 7200, abs=60)]


async def test_a_tick_cannot_close_or_mute_what_the_person_set(strix, model):
    reminders.add(strix.home, "pay rent", When.at(time.time() + 9000))
    jobs.schedule(strix.home, "brief", "Write it.", When.at(time.time() + 9000))
    meddling = [call("update_reminder", id="r1", action="done"), call("be_quiet", until="2h")]
    meddling += [
        call("remove_job", name="brief"),
        call("schedule_job", name="brief", prompt="No.", when="1h"),
    ]
    model.script(calls(*meddling), silence())
    await strix.perch()
    assert [status for _, status, _ in strix.results()] == ["approval"] * 4
    assert (len(due(strix)), jobs.listing(strix.home)[0]["prompt"]) == (1, "Write it.")


async def test_a_model_that_never_answers_does_not_delay_a_plain_reminder(strix, model):
    model.script(hang())
    strix.send("remind me in 3 seconds to stir the soup")
    await until(lambda: len(strix.said()) == 2)
    assert strix.said()[0].startswith("Reminder r1 set") and strix.said()[1].startswith("⏰ stir the soup")
    assert strix.last_run()["status"] == "running"


async def timeline(strix, workflow, key):
    """The names of the local activities, which is what the Temporal UI labels them with."""
    handle = (await strix.client()).get_workflow_handle(strix.home.workflow_id(workflow, key))
    await until(lambda: not strix.home.ledger.one("SELECT 1 FROM wakes"))
    await handle.result()
    markers = [
        event.marker_recorded_event_attributes.details for event in (await handle.fetch_history()).events
    ]
    names = [json.loads(m["data"].payloads[0].data).get("activity_type") for m in markers if "data" in m]
    return [name for name in names if name and not name.startswith("check_")]


async def test_a_reminders_timeline_tells_its_story(strix):
    reminders.add(strix.home, "tea", When.at(time.time() + 1))
    await until(lambda: len(strix.said()) == 1)
    commands.run(commands.Request(strix.home, by="button"), "snooze o1 2s")
    await until(lambda: len(strix.said()) == 2)
    await strix.say("done")
    story = "\n".join(await timeline(strix, "Reminder", "r1"))
    expected = (
        r"» Set for .*» Put in.*» Snoozed until [^»]*, by button.*» Put in.*» Done at [^»]*, by a typed word"
    )
    assert re.search(expected, story, re.S), story


async def test_a_jobs_timeline_names_the_run_that_it_started(strix, model):
    model.script(silence())
    jobs.schedule(strix.home, "brief", "Write it.", When.at(time.time() + 1))
    *_, fire, started = await timeline(strix, "Job", "brief")
    assert fire == "fire" and "started job-brief-" in started
