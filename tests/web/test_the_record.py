"""Trackers and the record on the web."""

import time

import pytest

from core import clock
from state import commands
from state.changes import record
from state.reminders import firing, reminders

pytestmark = pytest.mark.offline


def do(home, name, /, **arguments):
    return commands.call(commands.Request(home), name, **arguments)


async def test_a_tracker_is_made_logged_corrected_and_downloaded(owner, home):
    await owner.post("/lists/trackers", name="<b>Pain</b>", gap="6h", stock="1")
    assert "Not logged yet" in await owner.read("/")
    assert "k1" not in (await owner.post("/do", command="log k1"))["text"]
    now = await owner.read("/")
    assert "the next is allowed" in now and "Time to refill &lt;b&gt;Pain" in now and "<b>Pain" not in now
    await owner.post(
        "/lists/entry", id="h2", at="x", was_at="x", amount="0,5", was_amount="1", note="=größer"
    )
    assert "×0.5" in await owner.read("/lists/tracker", id="k1")
    assert (await owner.read("/lists/entry", id="h2")).count("by a button") == 2
    response = await owner.client.get("/lists/csv", params={"id": "k1"})
    assert ",logged,0.5,,'=größer," in (await response.read()).decode("utf-8-sig")
    await owner.post("/lists/tracker/stock", id="k1", amount="30", how="add")
    await owner.post("/lists/tracker", id="k1", gap="", was_gap="6 h")
    now = await owner.read("/")
    assert "Time to refill" not in now and "is allowed" not in now


async def test_what_was_never_pressed_can_be_marked_and_what_has_ended_comes_back(owner, home):
    with clock.using(lambda: time.time() - 4 * 86_400):
        do(home, "remind", when="every 24 hours", text="Tablets")
    firing.ring_due(home)
    page = await owner.read("/lists/reminder", id="r1")
    assert "Strix was not running" in page and "Rang" not in await owner.read("/lists")
    await owner.post("/lists/entry", id="h1", at="3 days ago at 08:10", was_at="3 days ago at 08:10")
    assert record.get(home, "h1").status == "done"
    do(home, "task", text="Stamps")
    for id in ("r1", "t1"):
        do(home, "drop", id=id)
    assert "resume r1" in await owner.read("/lists/ended") and "keep t1" in await owner.read(
        "/lists/ended", show="tasks"
    )
    await owner.post("/do", command="resume r1")
    assert reminders.get(home, 1).status == "open" and "Stamps" in await owner.read("/lists/task", id="t1")


async def test_a_zone_from_set_up_moves_reminders_at_once_and_asks_about_a_gap(owner, home):
    do(home, "remind", when="every day at 8am", text="Tablets")
    await owner.post("/setup/zone", zone="Europe/London")
    assert clock.local(reminders.get(home, 1).next_at, home.zone()).hour == 8
    do(home, "track", name="tablets", reminder="r1", gap="23h")
    asked = await owner.post("/setup/zone", zone="Asia/Tokyo", start="in 5 days at 9am")
    assert asked["label"] == "Change it anyway" and "becomes Asia/Tokyo" not in await owner.read("/setup")
    await owner.post("/do", command=asked["undo"])
    assert "becomes Asia/Tokyo" in await owner.read("/setup")


async def test_the_page_that_a_notification_opens_can_count_an_earlier_dose_once(owner, home):
    with clock.using(lambda: time.time() - 5 * 3600 - 60):
        do(home, "remind", when="in 5 hours", text="Tablets")
        do(home, "track", name="tablets", reminder="r1")
        do(home, "log", name="tablets")
    firing.ring_due(home)
    assert 'value="same o1"' in await owner.read("/lists/reminder", id="r1")
    await owner.post("/do", command="same o1")
    assert [row["status"] for row in commands.run(commands.Request(home), "record k1").data] == ["logged"]


async def test_a_moved_next_time_reads_as_moved_and_offers_no_done_days_ahead(owner, home):
    do(home, "remind", when="every 72 hours", text="Patch")
    do(home, "edit", id="r1", when="in 74 hours")
    assert "Moved to" in await owner.read("/lists")
    page = await owner.read("/lists/reminder", id="r1")
    assert "Skip the next" in page and 'value="done ' not in page and "snoozed" not in page.lower()
