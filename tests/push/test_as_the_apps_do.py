"""What the person hears and can press, by the rules of ntfy's apps, and with Strix off for days."""

import time

import pytest

from drill.ntfy import Phone, PushServer
from state.reminders import occurrences, open_reminders

WEEKEND = 64 * 3600  # Friday 17:00 to Monday 09:00


async def rung(play, phone, **options):
    """A reminder that has rung just now by the server's clock."""
    strix = play(phone.env)
    strix.ahead = -61
    strix.remind("in 1 min", "Pills", **options)
    await strix.work(after=61)
    return strix, (await phone.showing())[0]


async def test_each_nag_sounds_at_once_and_takes_the_last_one_away(play, phone):
    strix, _ = await rung(play, phone, nag="5m")
    for _ in range(3):
        await strix.work(after=301)
    assert [ring["priority"] for ring in await phone.sounded()] == [4] * 4
    (last,) = await phone.showing()
    await phone.press(last, "Done")
    await strix.read_replies()
    assert open_reminders.listing(strix.home) == []


async def test_on_an_iphone_the_important_one_has_the_buttons_and_each_opens_its_own_page(play, phone):
    strix = play(phone.env | {"STRIX_PUBLIC_URL": "https://owl.example.net"})
    for text in ("Bins", "Pills", "Plants"):
        strix.remind("in 1 min", text, important=text == "Pills")
    await strix.work()
    assert max(await phone.parked(), key=lambda copy: copy["time"])["message"] == "⏰ Pills (r2)"
    await strix.work(after=61)
    assert await phone.sounded() == [await phone.pressable_on_iphone()]
    assert (await phone.pressable_on_iphone())["message"] == "⏰ Pills (r2)"
    pages = {ring["message"][-3:-1]: ring["click"] for ring in await phone.showing()}
    assert pages == {name: f"https://owl.example.net/lists/reminder?id={name}" for name in ("r1", "r2", "r3")}


async def test_done_outlasts_a_weekend_and_counts_when_it_was_pressed(play, phone):
    strix, ring = await rung(play, phone)
    kept = await phone.press(ring, "Done")
    assert kept["expires"] > time.time() + WEEKEND
    strix.ahead = WEEKEND
    await strix.read_replies()
    done = occurrences.get(strix.home, 1)
    assert (done.status, done.answered_at) == ("done", pytest.approx(time.time(), abs=60))


@pytest.mark.parametrize(
    "limit", ["--message-delay-limit=1d", "--message-delay-limit=1h", "--cache-duration=0"]
)
async def test_a_button_asks_for_no_more_than_its_server_allows(play, tmp_path, limit):
    async with PushServer(tmp_path / "ntfy", limit) as server:
        strix = play(Phone(server).env)
        rules = await strix.push._ntfy().press_rules()
    assert (round(rules.delay / 3600), rules.can_ring) == ((24, True) if "1d" in limit else (0, False))


async def test_snooze_rings_again_with_strix_off_and_strix_does_not_repeat_it(play, phone):
    strix, ring = await rung(play, phone, nudge=False)
    await phone.press(ring, "Snooze")
    (again,) = await phone.parked()
    assert (again["message"], round((again["time"] - time.time()) / 60)) == ("⏰ Pills (r1)", 17)
    strix.ahead = 3600
    await strix.read_replies()
    await strix.work()
    assert (await phone.rings(), await phone.parked()) == (
        [ring],
        [again],
    )  # the server's clock has not moved
    await phone.press(again, "Done")
    await strix.read_replies()
    await strix.work()
    assert (open_reminders.listing(strix.home), await phone.parked()) == ([], [])


async def test_with_strix_running_a_snooze_rings_once_however_often_it_is_pressed(play, phone):
    strix, ring = await rung(play, phone)
    for _ in range(2):
        await phone.press(ring, "Snooze")
        await strix.read_replies()
        await strix.work()
        assert [copy["title"][:3] for copy in await phone.parked()] == ["Due"]
    await strix.work(after=15 * 60 + 5)
    assert (len(await phone.sounded()), len(await phone.showing()), await phone.parked()) == (2, 1, [])
