"""The real command, with a real Radicale, through an outage and a kill."""

import json
import time

import pytest

from drill.calendars import PASSWORD, USER, radicale
from drill.stage import until
from state.calendars import events
from state.reminders import reminders
from state.sources import store
from tests.support.hands import configure
from workers import connection

LEAD = 3600


@pytest.fixture
def settings():
    return {"STRIX_CALENDAR_MINUTES": "0.03", "STRIX_WATCH_LEAST_MINUTES": "0.02", "STRIX_PERCH_MINUTES": "0"}


async def test_sources_are_followed_while_running_and_across_a_kill(stage, model, site, tmp_path):
    async def strix(*words):
        done = await stage.cli(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    async def told(words):
        return sum(text.count(words) for text in await stage.said())

    home, tomorrow = stage.home, int(time.time()) + 86_400
    configure(home, STRIX_PRIVATE_HOSTS=f"127.0.0.1:{site.port}")
    site.pages["/"] = ("text/plain", "Sold out")
    async with radicale(tmp_path / "radicale") as server:
        for at, title in enumerate(("Dentist", "Vet", "Haircut")):
            await server.put(title, title, tomorrow + at * 60)
        login = f"{USER}:{PASSWORD.replace('%', '%25')}@"
        await strix("calendar", "add", "life", server.url.replace("//", f"//{login}"))
        for event in json.loads(await strix("agenda", "--json")):
            await strix("remind", f"1h before {event['id']}", f"go to the {event['title']}")
        await strix("watch", site.url(), "--every", "2s")
        await stage.start()

        await server.put("Dentist", "Dentist", tomorrow + 7200)
        await server.put("Vet", "Vet", tomorrow, "STATUS:CANCELLED")
        site.pages["/"] = ("text/plain", "In stock")
        await until(lambda: reminders.get(home, 2).status == "dropped")
        await until(lambda: told("+ In stock"))
        assert reminders.get(home, 1).next_at == tomorrow + 7200 - LEAD

        # The haircut's reminder falls due during the outage, in which the haircut is cancelled.
        stage.kill()
        due = int(time.time()) + 10  # after the sync, even on a busy machine
        await server.put("Haircut", "Haircut", due + LEAD)
        await strix("calendar", "sync")
        await server.delete("Haircut")
        await server.put("Dentist", "Dentist", due + LEAD)
        await until(lambda: time.time() > due + 3)
        await stage.start()
        restarted = time.time()
        await until(lambda: home.ledger.value("SELECT 1 FROM occurrences WHERE reminder = 1 AND sent_at"))
        await until(lambda: all((source.read_at or 0) > restarted for source in store.listing(home)))

    assert home.ledger.all("SELECT 1 FROM occurrences WHERE reminder != 1") == []
    assert [
        await told(words) for words in ("no longer in your calendar", "Dentist is now", "+ In stock")
    ] == [2, 2, 1]
    assert model.requests == []

    client = await connection.connect(home)
    histories = [
        (await client.get_workflow_handle(run.id, run_id=run.run_id).fetch_history()).events
        async for run in client.list_workflows("WorkflowType = 'Poll'")
    ]
    recorded = b"".join(event.SerializeToString() for events in histories for event in events)
    logs = b"".join(path.read_bytes() for path in [stage.output, *home.run.rglob("*.log")])
    assert b"life" in recorded and b"private-4f9c2a71" not in recorded + logs

    async def schedules():
        return [one.id async for one in await client.list_schedules() if "poll" in one.id]

    async def only_one_is_left():
        return len(await schedules()) == 1

    await strix("drop", "w2")
    await until(only_one_is_left)


async def test_bad_input_exits_with_2_and_its_cause(stage, tmp_path):
    (tmp_path / "login.ics").write_text("<html><form>")
    for words, cause in {
        ("calendar", "add", "work", "login.ics"): "login page",
        ("calendar", "add", "https://c.example/private-1"): "name the calendar",
        ("agenda", "--days", "0"): "from 1 to",
        ("cue", "a/b"): "cannot name a cue",
    }.items():
        done = await stage.cli(*words)
        assert (done.returncode, cause in done.stderr, "private-1" in done.stderr) == (2, True, False), (
            done.stderr
        )


async def test_an_appointment_reaches_the_calendar_and_follows_the_phone(stage, model, tmp_path):
    async with radicale(tmp_path / "radicale") as server:
        login = f"{USER}:{PASSWORD.replace('%', '%25')}@"
        added = await stage.cli("calendar", "add", "life", server.root.replace("//", f"//{login}"), "--write")
        assert added.returncode == 0, added.stderr
        await stage.start()
        await stage.cli("event", "Dentist", "--when", "in 3 days at 3pm", "--leave-before", "1h")
        await until(server.titles)
        ours = events.get(stage.home, 1)
        await server.put(ours.uid, "Dentist", ours.start + 7200)
        await until(lambda: reminders.get(stage.home, 1).next_at == ours.start + 7200 - LEAD)
        assert [event["id"] for event in json.loads((await stage.cli("agenda", "--json")).stdout)] == ["e1"]
    assert model.requests == []
