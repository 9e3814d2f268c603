"""What is parked on the server is what would ring if Strix died at that moment."""

import itertools
import time
from contextlib import asynccontextmanager
from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from bot.push import ntfy, report, store
from core import clock
from drill.fakes.discord import FakeDiscord
from drill.ntfy import Phone, PushServer
from drill.stage import Stage
from state import commands
from state.day import zone_changes
from state.memory import forget
from state.memory.sentences import Phrase
from state.messaging import deliveries, posts
from state.reminders import firing, occurrences


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        yield fake


async def minutes_ahead(phone):
    return sorted(round((copy["time"] - time.time()) / 60) for copy in await phone.parked())


async def test_a_copy_follows_its_reminder_through_an_edit_a_move_and_a_drop(play, phone):
    strix = play(phone.env | {"STRIX_STANDBY": "important"})
    strix.remind("in 1 hour", "Pills", important=True)
    strix.remind("in 1 hour", "Bins")
    await strix.work()
    (first,) = await phone.parked()
    await strix.work()
    assert (await phone.parked(), await minutes_ahead(phone)) == ([first], [62])
    strix.run("edit r1 The blue pills")
    await strix.work()
    assert [copy["message"] for copy in await phone.parked()] == ["⏰ The blue pills (r1)"]
    strix.run("snooze r1 in 3 hours")
    await strix.work()
    assert await minutes_ahead(phone) == [182]
    strix.run("drop r1")
    await strix.work()
    assert await phone.parked() == []
    strix.run("undo")
    await strix.work()
    assert await minutes_ahead(phone) == [182]
    await strix.restart(STRIX_STANDBY="off")
    await strix.work()
    assert (await phone.parked(), await phone.rings()) == ([], [])


async def test_all_are_parked_but_not_what_quiet_would_hold(play, phone):
    strix = play(phone.env)
    for when in ("in 30 min", "in 2 hours"):
        strix.remind(when, "Bins")
    strix.remind("in 10 min", "Pills", important=True)
    strix.run("quiet 1h")
    await strix.work()
    assert await minutes_ahead(phone) == [12, 122]


async def test_a_repeat_is_parked_as_far_ahead_as_the_server_allows(play, phone):
    strix = play(phone.env)
    strix.remind("every 10 hours", "Pills", important=True)
    await strix.work()
    assert await minutes_ahead(phone) == [hours * 60 + 2 for hours in range(10, 71, 10)]
    assert report.standby(strix.home).endswith("the push server parks nothing further ahead.")
    strix.remind("in 1 hour", "Set while Strix is off", important=True)
    assert report.standby(strix.home).endswith("r2 is not parked yet.")


async def test_the_daily_limit_leaves_room_to_withdraw_each_copy_and_says_what_is_not_covered(play, tmp_path):
    async with PushServer(tmp_path / "ntfy", "--visitor-message-daily-limit=20") as server:
        phone = Phone(server)
        strix = play(phone.env)
        strix.remind("every hour", "Drops", important=True)
        strix.remind("in 2 days", "Flight", important=True)
        await strix.work()
        assert await minutes_ahead(phone) == [62, 122, 182, 242, 302, 362, 2882]
        assert "limit of messages for today" in report.standby(strix.home)
        strix.run("drop r1")
        strix.run("drop r2")
        await strix.work()
        assert await phone.parked() == []


async def test_what_rang_while_strix_was_off_is_not_presented_as_new(play, phone, discord):
    strix = play(phone.env | discord.env)
    strix.remind("every 24 hours", "Pills", important=True)
    await strix.work()
    await strix.work(after=2 * 86_400 + 600)
    assert (discord.posts(), await phone.rings()) == ([], [])
    assert [o.status for o in occurrences.latest(strix.home, 1, 9)] == ["open", "unanswered"]
    await strix.work(after=16 * 60)
    assert ["When you are ready" in text for text in discord.texts()] == [True]


async def test_what_rang_while_the_machine_was_offline_is_not_posted_afterwards(play, phone, discord):
    strix = play(phone.env | discord.env)
    strix.remind("in 1 min", "Pills", important=True)
    await strix.work()
    strix.ahead = 61
    firing.ring_due(strix.home)
    waiting = deliveries.unsent(strix.home)
    strix.ahead = 600
    for post in waiting:
        deliveries.dissolve(strix.home, post)  # as the outbox does with what has waited
    posts.compose(strix.home)
    await strix.work()
    assert (discord.posts(), await phone.rings(), len(await phone.parked())) == ([], [], 1)


async def test_a_server_that_lost_its_copies_gets_them_again_and_rings_what_it_did_not(play, tmp_path):
    async with PushServer(tmp_path / "ntfy", "--cache-file=") as server:
        phone = Phone(server)
        strix = play(phone.env)
        strix.remind("in 10 min", "Pills", important=True)
        strix.remind("in 5 hours", "Flight", important=True)
        await strix.work()
        server.kill()
        await server.start()
        await strix.work(after=20 * 60)
        assert [ring["message"] for ring in await phone.rings()] == ["⏰ Pills (r1)"]
        assert [copy["message"] for copy in await phone.parked()] == ["⏰ Flight (r2)"]


async def test_a_server_that_is_down_is_named_and_caught_up_with(play, tmp_path):
    async with PushServer(tmp_path / "ntfy") as server:
        phone = Phone(server)
        strix = play(phone.env)
        strix.remind("in 10 min", "Pills", important=True)
        await strix.work()
        server.kill()
        strix.run("done r1")
        await strix.work()
        assert "cannot be reached" in report.standby(strix.home)
        assert phone.url.rpartition("/")[2] not in "".join(strix.home.ledger.db.iterdump())
        await server.start()
        await strix.work()
        assert (await phone.parked(), strix.push.problem()) == ([], None)


async def test_the_message_that_strix_is_down_is_put_off_while_it_runs(play, phone):
    strix = play(phone.env | {"STRIX_DOWN_HOURS": "6"})
    await strix.work()
    (first,) = await phone.parked()
    await strix.work(after=1800)
    assert (await phone.parked(), await minutes_ahead(phone), first["title"]) == (
        [first],
        [360],
        "Strix is down",
    )
    await strix.work(after=1801)
    (renewed,) = await phone.parked()
    assert renewed["id"] != first["id"]
    await strix.restart(STRIX_DOWN_HOURS="0")
    await strix.work()
    assert await phone.parked() == []


class Killed(BaseException):
    pass


@pytest.mark.parametrize("with_discord", [False, True])
async def test_no_copy_is_left_to_ring_after_a_kill_before_or_after_any_request(
    play, server, discord, monkeypatch, with_discord
):
    real, left = ntfy._asking, [0]

    def count_down():
        left[0] -= 1
        if left[0] == 0:
            raise Killed

    @asynccontextmanager
    async def mortal(method, *arguments, **options):
        writes = method != "GET"
        writes and count_down()
        async with real(method, *arguments, **options) as response:
            writes and count_down()
            yield response

    async def work(after=0):
        try:
            await strix.work(after)
        except Killed:
            await strix.restart()
            await strix.work()
        return await minutes_ahead(phone)

    monkeypatch.setattr(ntfy, "_asking", mortal)
    for fatal in itertools.count(1):
        left[0], phone, posted = fatal, Phone(server), len(discord.posts())
        strix = play(phone.env | (discord.env if with_discord else {}))
        strix.remind("in 1 hour", "Pills", important=True)
        assert await work() == [62]
        strix.run("snooze r1 in 2 hours")
        assert await work() == [122]
        assert await work(after=7201) == []
        assert len(await phone.showing()) == 1
        strix.run("snooze r1 20m")
        assert (await work(), await phone.showing()) == ([22], [])
        strix.run("done r1")
        assert await work() == []
        assert (len(await phone.rings()), len(discord.posts()) - posted) == (1, with_discord)
        if left[0] > 0:
            break
    assert fatal > 12


async def test_forgetting_withdraws_the_words_and_keeps_the_ring_even_with_strix_off(play, phone):
    strix = play(phone.env)
    strix.remind("in 1 hour", "Pills. Ask Quillfeather.", important=True)
    await strix.work()
    assert "Quillfeather" in str(await phone.parked())
    async with Stage(strix.root, strix.env) as stage:
        assert "push server" in (await stage.cli("forget", "Quillfeather", "--yes")).stdout
    assert [copy["message"] for copy in await phone.parked()] == ["⏰ Pills. [forgotten] (r1)"]


async def test_forgetting_takes_a_ring_with_the_words_off_the_phone(play, phone):
    strix = play(phone.env)
    strix.remind("in 1 min", "Pills. Ask Quillfeather.")
    strix.remind("in 1 min", "Bins")
    await strix.work(after=61)
    forget.forget(strix.home, Phrase("Quillfeather"))
    await strix.work()
    assert [ring["message"] for ring in await phone.showing()] == ["⏰ Bins (r2)"]
    await strix.work(after=1900)
    assert any("Pills. [forgotten]" in nudge["message"] for nudge in await phone.showing())


async def test_forgetting_takes_a_notification_that_many_share_off_the_phone(play, phone):
    strix = play(phone.env)
    for number in range(11):
        strix.remind("in 1 min", f"Call Quillfeather {number}")
    await strix.work(after=61)
    assert len(await phone.showing()) == 9
    forget.forget(strix.home, Phrase("Quillfeather"))
    await strix.work()
    assert await phone.showing() == []


async def test_a_log_shortly_before_takes_the_copy_back(play, phone):
    strix = play(phone.env)
    strix.remind("in 1 hour", "Pills", important=True)
    commands.call(commands.Request(strix.home), "track", name="pills", reminder="r1")
    await strix.work()
    assert await minutes_ahead(phone) == [62]
    strix.run("log pills")
    await strix.work()
    assert await phone.parked() == []


async def test_a_copy_cautions_of_a_dose_that_was_just_logged(play, phone):
    strix = play(phone.env)
    strix.remind("in 4 hours", "Pills")
    commands.call(commands.Request(strix.home), "track", name="pills", reminder="r1", gap="6h")
    for line, cautions in (("log pills", True), ("undo", False)):
        strix.home.ledger.execute("DELETE FROM wakes")
        strix.run(line)
        assert "Standby" in str([tuple(row) for row in strix.home.ledger.all("SELECT * FROM wakes")])
        await strix.work()
        (copy,) = await phone.parked()
        assert ("pills was last logged" in copy["message"]) == cautions


@pytest.mark.parametrize("is_off", [True, False])
async def test_a_dose_marked_shortly_before_can_be_counted_once_from_the_phone(play, phone, is_off):
    strix = play(phone.env)
    strix.remind("every 10 hours", "Pills", nudge=False)
    await strix.work(after=10 * 3600 + 1)
    strix.ahead += 9.5 * 3600
    strix.run("done o1")
    await strix.work()
    if is_off:
        ring = min(await phone.parked(), key=lambda copy: copy["time"])
        strix.ahead += 3600
    else:
        await strix.work(after=1800)
        ring = (await phone.rings())[-1]
    assert "you marked one done" in ring["message"]
    assert [action["label"] for action in ring["actions"]] == ["Done", "That was it", "Snooze"]
    await phone.press(ring, "That was it")
    await strix.read_replies()
    assert [row["status"] for row in strix.run("record r1").data] == ["unanswered", "done"]


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Tokyo"])
@pytest.mark.parametrize("starts_after", [-3, 9])
@pytest.mark.parametrize("stays_hours", [None, 20])
@pytest.mark.parametrize("is_off", [True, False])
async def test_copies_follow_a_trip_ahead_of_time(play, phone, zone, starts_after, stays_hours, is_off):
    """`starts_after` is in hours from the first ring. Strix must come to the times that the phone was given."""
    strix = play(phone.env)
    first = (time.time() // 3600 + 6) * 3600
    strix.remind(f"every day at {clock.local(first, UTC):%H:%M}", "Pills", important=True)
    start, end = first + starts_after * 3600, first + 60 * 3600 + 1800
    with strix.home.ledger.transaction():
        back = stays_hours and start + stays_hours * 3600
        zone_changes.go(strix.home, ZoneInfo(zone), start, back, anyway=True)
    await strix.work()
    parked = sorted(row.due for row in store.parked(strix.home) if row.reminder and row.at < end)
    last_zone = UTC if back else ZoneInfo(zone)
    assert clock.local(parked[-1], last_zone).hour == clock.local(first, UTC).hour
    while not is_off and strix.now() + 3600 < end:
        strix.ahead += 3600
        firing.ring_due(strix.home)
    await strix.work(after=end - strix.now())
    assert [o.due for o in occurrences.between(strix.home, 1, 0, end)] == parked
    assert not is_off or await phone.rings() == []  # the copies have rung, so nothing rings again
