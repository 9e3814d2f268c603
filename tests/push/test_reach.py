"""Strix says that it reached the person only when it did, and they choose what rings where."""

import sqlite3
from contextlib import closing

import pytest

from core import clock
from drill.fakes.discord import FakeDiscord
from drill.ntfy import Phone, PushServer
from state import commands
from state.day import duties
from state.ledger import formats
from state.messaging import cards, reach
from state.reminders import open_reminders
from state.reports import explain


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        yield fake


async def words(found):
    return sorted(message["message"] for message in await found)


async def test_with_no_channel_the_receipt_says_so_and_the_record_does_not_say_sent(play):
    strix = play({})
    assert strix.remind("in 1 min", "Pills").text.endswith(reach.NO_ROUTE)
    assert strix.run("capture bins at 7pm; call mum at 8pm").text.count(reach.NO_ROUTE) == 1
    for strix.ahead in (61, 3600):
        await strix.deliver()
    story = explain.tell(strix.home, "r1")
    assert story.count("Nothing was set up to reach you.") == 2
    assert not any(word in story for word in ("Sent", "Nudged", "Rang"))
    (pills,) = [row for row in open_reminders.listing(strix.home) if row["text"] == "Pills"]
    assert (pills["status"], pills["sent"]) == ("waiting", None)
    leaving = {"title": "Vet", "when": "in 3 days at 3pm", "leave_before": "20m"}
    assert reach.NO_ROUTE in commands.call(commands.Request(strix.home), "event", **leaving).text


async def test_in_a_lapse_a_bill_reaches_the_phone_with_nothing_important_beside_it(play, phone):
    strix = play(phone.env | {"STRIX_QUIET_HOURS": "off"})
    commands.call(commands.Request(strix.home), "task", text="Pay the gas bill", due="in 2 days")
    duties.do_due(strix.home)
    strix.ahead = 5 * 86_400 + 12 * 3600 - clock.now() % 86_400  # noon
    duties.do_due(strix.home)
    await strix.deliver()
    (shown,) = await words(phone.rings())
    assert "Pay the gas bill" in shown


async def test_the_receipt_warns_only_of_a_reminder_that_no_route_takes(play, phone):
    strix = play(phone.env | {"STRIX_PUSH": "important"})
    assert "reach you" not in strix.remind("in 1 min", "Pills", important=True).text
    assert strix.remind("in 1 min", "Bins").text.endswith(reach.NO_ORDINARY_ROUTE)
    await strix.work(after=61)
    assert ["Sent by ntfy." in explain.tell(strix.home, name) for name in ("r1", "r2")] == [True, False]


async def test_a_server_that_is_down_is_not_said_to_have_taken_it(play, tmp_path):
    strix = play(Phone(PushServer(tmp_path)).env)  # never started
    strix.remind("in 1 min", "Pills")
    await strix.work(after=61)
    assert "Sent" not in explain.tell(strix.home, "r1")
    assert [outcome.state for outcome in reach.outcomes(strix.home, 1)] == ["failed"]
    assert "Nothing can reach you just now. The push server cannot" in strix.remind("in 1 hour", "Bins").text


async def test_adding_discord_turns_push_down_only_by_choice(play, phone, discord):
    strix = play(phone.env | discord.env)
    strix.remind("in 1 min", "Bins")
    await strix.work(after=61)
    assert [str(outcome) for outcome in reach.outcomes(strix.home, 1)] == [
        "Sent by Discord.",
        "Sent by ntfy.",
    ]
    await strix.restart(STRIX_PUSH="important")
    strix.remind("in 1 min", "Plants")
    strix.remind("in 1 min", "Pills", important=True)
    await strix.work(after=61)
    assert await words(phone.rings()) == ["⏰ Bins (r1)", "⏰ Pills (r3)"]


async def test_a_home_that_had_push_is_asked_once_before_more_words_leave(play, phone, discord, tmp_path):
    (tmp_path / "home-0/run").mkdir(parents=True)
    with closing(sqlite3.connect(tmp_path / "home-0/run/strix.db")) as db:
        db.executescript("".join(path.read_text() for number, path in formats.migrations() if number <= 14))
        db.executescript("PRAGMA user_version = 14; INSERT INTO meta VALUES ('ntfy_cover', '{}')")
    strix = play(phone.env | discord.env)
    strix.remind("in 1 min", "Plants")
    strix.remind("in 1 hour", "Bins")
    strix.remind("in 1 hour", "Pills", important=True)
    for _ in range(3):
        await strix.work(after=30)
    assert (await words(phone.parked()), await phone.rings()) == (["⏰ Pills (r3)"], [])
    assert sum("Shall all your reminders" in text for text in discord.texts()) == 1
    strix.run(cards.get(strix.home, "standby").buttons[0].line)
    await strix.work()
    assert await words(phone.parked()) == ["⏰ Bins (r2)", "⏰ Pills (r3)"]


async def test_ordinary_reminders_leave_room_for_an_important_one_that_is_set_later(play, tmp_path):
    async with PushServer(tmp_path / "ntfy", "--visitor-message-daily-limit=30") as server:
        phone = Phone(server)
        strix = play(phone.env)
        strix.remind("every hour", "Stretch")
        await strix.work()
        assert 5 < len(await phone.parked()) < 15
        strix.remind("in 2 days", "Flight", important=True)
        await strix.work()
        assert "⏰ Flight (r2)" in await words(phone.parked())
