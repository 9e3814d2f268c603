"""Strix's own events in a real Radicale. The test plays the phone."""

import asyncio
import os
import signal
import subprocess

import aiohttp
import pytest
from aiohttp import web

from activities.sources import polling
from activities.sources.kinds import calendar as reading
from core.errors import BadInput
from core.launching import STRIX
from drill.calendars import PASSWORD, USER, radicale, timed
from state import commands
from state.calendars import calendars, copies, events
from tests.support.hands import new_home

ALARM = ("BEGIN:VALARM", "ACTION:DISPLAY", "DESCRIPTION:Go", "TRIGGER:-PT5M", "END:VALARM")


@pytest.fixture
async def server(tmp_path):
    async with radicale(tmp_path / "radicale") as served:
        yield served


def connect(home, url, name="life", **options):
    return reading.add(home, name, calendars.Address.read(url, USER, PASSWORD), **{"write": True} | options)


async def synced(life):
    source = await life.sync()
    assert not source.trouble and not copies.waiting(life.home, source.id)
    return [e.title for e in life.events()]


async def dentist(life, server):
    await connect(life.home, server.url)
    said = life.give("event", title="Dentist", when="friday 3pm", leave_before="30m").text
    assert "goes to your calendar life" in said and "https://" not in said
    assert await synced(life) == await server.titles() == ["Dentist"]
    return events.get(life.home, 1).uid


async def test_it_is_created_changed_removed_and_brought_back(life, server):
    uid = await dentist(life, server)
    await server.put(uid, "Dentist", life.at("12 15:00"), "DESCRIPTION:Bring the card", *ALARM)
    life.give("edit", id="e1", text="Zahnarzt; Dr. Ü, " + "long " * 20, when="4pm", place="High St")
    await synced(life)
    there = await server.request("GET", f"{uid}.ics")
    assert all(part in there for part in ("20270312T150000Z", "High St", "Bring the card", "TRIGGER:-PT5M"))
    life.give("undo")
    assert await synced(life) == await server.titles() == ["Dentist"]
    life.give("drop", id="e1")
    assert await synced(life) == await server.titles() == []
    life.give("undo")
    assert await synced(life) == await server.titles() == ["Dentist"]
    assert not life.sent()


async def test_what_is_done_on_the_phone_wins(life, server):
    uid = await dentist(life, server)
    life.give("edit", id="e1", when="5pm")
    life.now += 60
    await server.put(uid, "Dentist 2", life.at("13 10:00"))
    assert await synced(life) == await server.titles() == ["Dentist 2"]
    assert life.reminder(1).next_at == life.at("13 09:30")
    with pytest.raises(BadInput, match="changed in your calendar since"):
        life.give("undo")
    life.give("drop", id="e1")
    await server.put(uid, "Dentist", life.at("13 11:00"))
    assert await synced(life) == await server.titles() == ["Dentist"]
    assert life.reminder(1).next_at == life.at("13 10:30")
    life.give("edit", id="e1", place="High St")
    await server.delete(uid)
    assert await synced(life) == await server.titles() == []
    assert life.reminder(1).status == "dropped"
    assert ["in place of your change here" in notice for notice in life.sent()] == [True, True, True]


async def test_one_that_is_made_to_repeat_becomes_the_calendars(life, server):
    uid = await dentist(life, server)
    await server.put(uid, "Dentist", life.at("12 16:00"), "RRULE:FREQ=WEEKLY;COUNT=2")
    assert await synced(life) == ["Dentist", "Dentist"]
    assert life.reminder(1).next_at == life.at("12 15:30") and not events.get(life.home, 1).is_own


async def test_a_lagging_feed_of_the_same_calendar_doubles_nothing(life, server):
    uid = await dentist(life, server)
    life.file.write_text(await server.request("GET"))
    await reading.add(life.home, "published", calendars.Address.read(str(life.file)))
    await server.put(uid, "Dentist", life.at("12 17:00"))
    assert await synced(life) == ["Dentist"] and life.events()[0].start == life.at("12 17:00")


async def test_one_added_by_its_link_is_shown_once_and_follows_the_calendar(life):
    life.give("event", title="Dentist", when="friday 3pm", leave_before="30m")
    for start in ("12 15:00", "12 17:00"):
        await life.calendar(timed("googles-own", "Dentist", life.at(start)))
        assert [(e.id, e.start) for e in life.events()] == [(1, life.at(start))]
    assert life.reminder(1).next_at == life.at("12 16:30")


async def test_collections_are_found_from_a_server_and_a_login(life, server):
    life.give("event", title="Fair", when="saturday")
    await connect(life.home, server.root, write=None)
    assert await server.titles() == []
    await server.request("MKCALENDAR", "../work/")
    for url, options, cause in [
        (server.root, {}, "which of its calendars.*work"),
        (server.root, {"collection": "wrok"}, "which of its calendars"),
        (server.url.replace("private", "privat"), {}, "404"),
        (str(life.file), {}, "only be read"),
    ]:
        with pytest.raises(BadInput, match=cause):
            await connect(life.home, url, "other", **options)
    assert len(calendars.listing(life.home)) == 1
    await connect(life.home, server.root, "work")
    assert "DTSTART;VALUE=DATE:20270313" in await server.request("GET", "../work/")
    await connect(life.home, server.url, "work", write=None)  # another collection, where it is not yet
    assert await server.titles() == ["Fair"] == [e.title for e in life.events()]


class Relay:
    """Stands before Radicale. It can refuse a request, or kill Strix before or after one reaches the server."""

    def __init__(self, site, server):
        self.server, self.url = server, site.url(server.url.removeprefix(server.root[:-1]))
        self.site, self.before, self.after = site, lambda request: None, lambda request: None
        self.carry("")

    def carry(self, name):
        self.site.pages[self.server.url.removeprefix(self.server.root[:-1]) + name] = self.handle

    async def handle(self, request):
        body = await request.read()
        if (answer := self.before(request)) is not None:
            return answer
        url = self.server.root + request.path[1:]
        async with aiohttp.request(request.method, url, headers=request.headers, data=body) as got:
            kept = {name: got.headers[name] for name in ("ETag", "Content-Type") if name in got.headers}
            answer = web.Response(status=got.status, body=await got.read(), headers=kept)
        self.after(request)
        return answer


async def test_a_refused_write_is_told_once_and_is_not_lost(life, server, site):
    relay = Relay(site, server)
    await connect(life.home, relay.url)
    life.give("event", title="Dentist", when="friday 3pm")
    relay.carry(f"{life.events()[0].uid}.ics")
    for status in (503, 403, 403):
        relay.before = lambda request, status=status: (
            web.Response(status=status) if request.method == "PUT" else None
        )
        assert "1 appointment waits" in calendars.unwritten(life.home, await life.sync())
    relay.before = lambda request: None
    assert await synced(life) == await server.titles() == ["Dentist"]
    assert len(life.sent()) == 1 and "403" in life.sent()[0]


async def test_kill_9_before_and_after_each_write_doubles_and_loses_nothing(tmp_path, server, site):
    home, relay = new_home(tmp_path / "home"), Relay(site, server)
    calendar = await connect(home, relay.url)

    def give(name, **arguments):
        about = commands.call(commands.Request(home), name, **arguments).about
        relay.carry(f"{events.get(home, about).uid}.ics")
        return events.get(home, about)

    async def killed(moment):
        env = os.environ | {"STRIX_HOME": str(home.root)}
        process = await asyncio.create_subprocess_exec(
            *STRIX, "calendar", "sync", env=env, stdout=subprocess.DEVNULL
        )

        def kill(request):
            if request.method in ("PUT", "DELETE"):
                process.kill()
                return web.Response(status=502)
            return None

        setattr(relay, moment, kill)
        assert await process.wait() == -signal.SIGKILL
        setattr(relay, moment, lambda request: None)

    async def agreed():
        assert not (await polling.poll(home, calendar.id)).trouble
        assert [e.title for e in events.between(home, 0, 2**40)] == await server.titles()
        return await server.titles()

    for moment, number in (("before", 1), ("after", 2)):
        give("event", title="Vet", when="in 3 hours")
        await killed(moment)
        assert await agreed() == ["Vet"]
        give("edit", id=f"e{number}", text="Vet 2")
        await killed(moment)
        give("edit", id=f"e{number}", text="Vet 3")  # Strix's own write must not pass for the phone's
        assert await agreed() == ["Vet 3"]
        give("drop", id=f"e{number}")
        await killed(moment)
        assert await agreed() == []

    gone = give("event", title="Haircut", when="in 5 hours")
    await killed("after")
    await server.delete(gone.uid)
    assert await agreed() == []
    assert not home.ledger.all("SELECT 1 FROM outbox")
