"""What reaches the phone while Strix runs, and what comes back from it."""

import json
from contextlib import asynccontextmanager

import aiohttp
import pytest

from bot.push import ntfy, store
from core.errors import Unreachable
from core.messages import Button
from drill.fakes.discord import FakeDiscord
from state.messaging import cards, deliveries, outbox
from state.reminders import occurrences, open_reminders, reminders
from state.runs import approvals, runs


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        yield fake


def labels(ring):
    return [action["label"] for action in ring["actions"]]


async def post(url, text):
    async with aiohttp.request("POST", url, data=text, raise_for_status=True):
        pass


async def test_without_discord_every_reminder_is_pushed_and_an_answer_elsewhere_clears_it(play, phone):
    strix = play(phone.env)
    strix.remind("in 1 min", "Bins")
    await strix.work(after=61)
    strix.remind("in 1 min", "Pills 💊", important=True)
    await strix.work(after=61)
    bins, pills = await phone.showing()
    assert [(ring["message"], ring["priority"]) for ring in (bins, pills)] == [
        ("⏰ Bins (r1)", 4),
        ("⏰ Pills 💊 (r2)", 5),
    ]
    assert labels(bins) == ["Done", "Snooze", "Not today"]
    strix.run("done r1")
    await strix.work()
    assert await phone.showing() == [pills]


async def test_a_press_on_the_phone_settles_it_on_discord_too(play, phone, discord):
    strix = play(phone.env | discord.env | {"STRIX_PUSH": "important"})
    strix.remind("in 1 min", "Bins")
    strix.remind("in 1 min", "Pills", important=True)
    await strix.work(after=61)
    (ring,) = await phone.rings()
    assert (len(discord.posts()), ring["message"]) == (1, "⏰ Pills (r2)")
    await phone.press(ring, "Done")
    await strix.read_replies()
    await strix.work()
    assert [item["text"] for item in open_reminders.listing(strix.home)] == ["Bins"]
    assert await phone.showing() == []


async def test_push_does_not_wait_for_a_discord_that_is_unreachable(play, phone, discord):
    strix = play(phone.env | discord.env)
    strix.remind("in 1 min", "Pills", important=True)
    await strix.work()
    discord.go_down()
    await strix.work(after=61)
    assert [ring["message"] for ring in await phone.rings()] == ["⏰ Pills (r1)"]
    assert await phone.parked() == []


async def test_a_pile_of_reminders_sounds_once_and_leaves_none_out(play, phone):
    strix = play(phone.env)
    for number in range(12):
        strix.remind("in 1 min", f"Thing {number}. " + "🦉" * 1400 * (number == 3), important=number == 11)
    await strix.work(after=61)
    rings = sorted(await phone.showing(), key=lambda ring: -ring["priority"])
    assert [ring["priority"] for ring in rings] == [5] + [2] * 8
    assert "Thing 11." in rings[0]["message"]
    assert all(f"Thing {number}." in "".join(ring["message"] for ring in rings) for number in range(12))


@pytest.mark.parametrize("stored", [True, False])
async def test_a_lost_response_shows_it_once(play, phone, monkeypatch, stored):
    strix, real = play(phone.env), ntfy._asking

    @asynccontextmanager
    async def losing(*arguments, **options):
        if stored:
            async with real(*arguments, **options):
                pass
        raise Unreachable("Lost.")
        yield

    strix.remind("in 1 min", "Bins")
    strix.ahead = 61
    with monkeypatch.context() as patch:
        patch.setattr(ntfy, "_asking", losing)
        await strix.deliver()
    await strix.restart()
    await strix.work()
    (ring,) = await phone.rings()
    await phone.press(ring, "Done")
    await strix.read_replies()
    assert open_reminders.listing(strix.home) == []


async def test_a_press_counts_at_the_time_that_it_was_made(play, phone):
    strix = play(phone.env)
    strix.ahead = -61
    strix.remind("in 1 min", "Bins")
    await strix.work(after=61)
    await phone.press((await phone.rings())[0], "Snooze")
    strix.ahead = 10 * 60
    await strix.read_replies()
    assert round((occurrences.get(strix.home, 1).ring_at - strix.now()) / 60) == 5


async def test_not_today_skips_a_repeat_and_brings_a_single_one_back_tomorrow(play, phone):
    strix = play(phone.env)
    strix.ahead = -3601
    strix.remind("every hour", "Stretch")
    strix.remind("in 1 hour", "Call the vet")
    await strix.work(after=3601)
    for ring in await phone.rings():
        await phone.press(ring, "Not today")
    await strix.read_replies()
    stretch, vet = (occurrences.latest(strix.home, number)[0] for number in (1, 2))
    assert (stretch.status, reminders.get(strix.home, 1).status) == ("skipped", "open")
    assert round((vet.ring_at - strix.now()) / 3600) == 24


async def test_a_forged_or_replayed_press_changes_nothing(play, phone):
    strix = play(phone.env)
    strix.remind("in 1 min", "Bins")
    await strix.work(after=61)
    (ring,) = await phone.rings()
    await phone.press(ring, "Done")
    await strix.read_replies()
    strix.run("undo")
    run = runs.get(strix.home, runs.start(strix.home, "exec", "1", "Fetch"))
    approvals.ask(strix.home, "key", run, "bash", {}, "Run with network")
    used, unused = (action["body"].partition(".")[0] for action in ring["actions"][::2])
    for text in (
        used,
        unused[:-1],
        f"{unused} 5m",
        "done o1",
        "approve a1",
        "cue wrong home",
        "cue é home",
        "hi",
    ):
        await post(ring["actions"][0]["url"], text)
    before = set(strix.home.ledger.db.iterdump())
    await strix.read_replies()
    changed = before ^ set(strix.home.ledger.db.iterdump())
    assert [row for row in changed if "'ntfy_cue_secret'" not in row and "'commits'" not in row] == []
    assert occurrences.get(strix.home, 1).status == "open"


async def test_no_button_gives_consent(play, phone):
    strix = play(phone.env)
    run = runs.get(strix.home, runs.start(strix.home, "exec", "1", "Fetch"))
    approvals.ask(strix.home, "key", run, "bash", {}, "Run with network")
    await strix.work()
    assert await phone.rings() == []
    outbox.send(strix.home, "smuggled", "local", "asked", "Look", cards=["a1"], important=True)
    await strix.work()
    await phone.press((await phone.rings())[0], "Approve")
    await strix.read_replies()
    assert approvals.get(strix.home, "a1").status == "open"


async def test_a_sessions_timers_each_sound_and_leave_one_notification_that_goes_with_the_session(
    play, phone
):
    strix = play(phone.env)
    cards.show(strix.home, "s1", "Morning", [Button("Next", "next s1")])
    for step in ("Shower", "Dress"):
        outbox.send(strix.home, step, "local", "asked", step, cards=["s1"], important=True)
        await strix.work()
    assert len(await phone.sounded()) == 2
    assert [(ring["message"], labels(ring)) for ring in await phone.showing()] == [("Dress", ["Next"])]
    cards.show(strix.home, "s1", "Morning", note="Finished.")
    for changed in deliveries.stale(strix.home, "push"):
        await strix.push.update(deliveries.load(strix.home, changed.id), [])
    assert await phone.showing() == []


async def test_a_cue_with_its_secret_rings_once(play, phone):
    strix = play(phone.env)
    strix.remind("cue:home", "Water the plants")
    await post(f"{phone.url}-reply", f"cue {store.cue_secret(strix.home)} home\n")
    for _ in range(2):
        await strix.read_replies()
        await strix.work(after=1)
    assert ["Water the plants" in ring["message"] for ring in await phone.rings()] == [True]


async def test_private_words_never_reach_the_server(play, phone):
    strix = play(phone.env | {"STRIX_PUSH_WORDS": "false"})
    strix.remind("every hour", "Sertraline", important=True)
    await strix.work()
    await strix.work(after=3601)
    sent = [*await phone.rings(), *await phone.parked()]
    assert {message["message"] for message in sent} == {"Something is due"}
    assert "Sertraline" not in json.dumps(sent)


async def test_no_snooze_outlasts_the_expiry_and_one_that_is_pressed_too_late_asks(play, phone):
    strix = play(phone.env)
    strix.remind("in 1 min", "Soon over", expires="10m")
    strix.remind("in 1 min", "Dose", expires="2h")
    await strix.work()
    offered = [["Done"], ["Done", "Snooze"]]
    assert sorted(labels(copy) for copy in await phone.parked()) == offered
    await strix.work(after=61)
    rings = sorted(await phone.showing(), key=labels)
    assert [labels(ring) for ring in rings] == offered

    strix.home.ledger.execute("UPDATE occurrences SET ends_at = due + 300")  # as if most of its time had gone
    await phone.press(rings[1], "Snooze")
    await strix.read_replies()
    await strix.work()
    question = (await phone.showing())[-1]
    assert "all the same?" in question["message"] and labels(question) == ["Ring anyway"]
    await phone.press(question, "Ring anyway")
    await strix.read_replies()
    assert occurrences.last(strix.home, 2).status == "snoozed"
