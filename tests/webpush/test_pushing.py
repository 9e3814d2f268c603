"""What a push service is given, and what becomes of a subscription."""

import asyncio
import sqlite3
import time
from contextlib import closing

import pytest

from activities import delivery
from bot.web import store as web_store
from bot.webpush import store
from core import clock
from state import commands
from state.files.redaction import Redactor
from state.messaging import messages, reach
from state.reminders import firing
from state.transfer.store import copy_without_secrets
from tests.webpush.relay import Browser


@pytest.fixture
def work(home):
    """Moves the clock, and rings and delivers as the worker would."""
    ahead = [0]

    async def work(after):
        ahead[0] += after
        await asyncio.to_thread(firing.ring_due, home)
        await delivery._deliver(home, "webpush")

    with clock.using(lambda: time.time() + ahead[0]):
        yield work


async def turn_on(owner, relay):
    browser = Browser(relay, (await owner.post("/setup/webpush/key"))["fields"]["key"])
    assert not (await owner.post("/setup/webpush", **browser.subscription))["problem"]
    return browser


async def another_device(owner, relay):
    owner.client.session.cookie_jar.clear()
    return await turn_on(await owner.sign_in(), relay)


def remind(home, text, **options):
    return commands.call(commands.Request(home), "remind", when="in 1 min", text=text, **options).text


async def test_a_ring_and_its_nudge_are_signed_encrypted_and_kept_for_a_night(owner, home, relay, work):
    browser = await turn_on(owner, relay)
    assert "reach you" not in remind(home, "Pills")
    await work(61)
    await work(3600)
    ring, nudge = browser.alerts()
    assert (ring["text"], ring["page"]) == ("⏰ Pills (r1)", "/lists/reminder?id=r1")
    assert ring["buttons"] == [["Done", "done o1"], ["Snooze", "snooze o1"]]
    assert nudge["subject"] == ring["subject"] and nudge["tag"] != ring["tag"] and not nudge["silent"]
    assert all(int(headers["TTL"]) >= 12 * 3600 for _, headers, _ in relay.pushes)
    assert (await owner.post("/now/answered", subjects="o1"))["text"] == ""
    await owner.post("/do", command="snooze o1")
    assert (await owner.post("/now/answered", subjects="o1 o99 nonsense"))["text"] == "o1 o99 nonsense"


async def test_a_pile_of_long_reminders_fits_in_one_push_that_sounds_once(owner, home, relay, work):
    browser = await turn_on(owner, relay)
    for number in range(9):
        remind(home, f"Thing {number} " + '"🦉' * 500, important=number == 4)
    await work(61)
    assert [alert["silent"] for alert in browser.alerts()] == [True] * 5 + [False]
    assert len(relay.pushes) == 1 and "Thing 4" in browser.alerts()[-1]["text"]


async def test_each_device_has_its_own_choice_and_its_own_fate(owner, home, relay, work):
    stuck, desk, phone = [await another_device(owner, relay) for _ in range(3)]
    relay.statuses[stuck.name] = 503
    await owner.post("/setup/webpush/choice", device=str(store.every(home)[1].device), rings="important")
    remind(home, "Bins")
    remind(home, "Pills", important=True)
    await work(61)
    assert [len(browser.alerts()) for browser in (stuck, desk, phone)] == [0, 1, 2]
    assert [outcome.state for outcome in reach.outcomes(home, 2)] == ["failed", "sent", "sent"]
    commands.run(commands.Request(home), "done r1")
    relay.statuses.clear()
    await work(5)
    assert [alert["text"] for alert in stuck.alerts()] == ["⏰ Pills (r2)"]
    assert "Important reminders only" in await owner.read("/setup")


async def test_a_subscription_that_is_gone_is_removed_and_the_person_is_told(owner, home, relay, work):
    relay.statuses[(await turn_on(owner, relay)).name] = 410
    remind(home, "Pills")
    await work(61)
    assert store.every(home) == []
    assert "no longer ring there" in messages.last(home, "local", 1)[0].text
    assert remind(home, "Bins").endswith(reach.NO_ROUTE)


async def test_a_subscription_outlasts_a_new_sign_in_but_not_a_sign_out(owner, home, relay, work):
    browser = await turn_on(owner, relay)
    await owner.sign_in()
    assert len(store.every(home)) == 1
    remind(home, "Pills")
    web_store.sign_out_all(home)
    await work(61)
    assert (store.every(home), browser.alerts()) == ([], [])


async def test_a_renewal_does_not_turn_on_what_was_turned_off(owner, home, relay):
    browser = await turn_on(owner, relay)
    await owner.post("/setup/webpush/choice", device="1", rings="off")
    await owner.post("/setup/webpush", **browser.subscription, renewal="yes")
    assert store.every(home) == []


@pytest.mark.parametrize(
    "wrong",
    [
        {"endpoint": "http://push.invalid/1"},
        {"endpoint": "https://["},
        {"p256dh": "abcd"},
        {"p256dh": ""},
        {"auth": ""},
    ],
)
async def test_a_subscription_that_cannot_work_is_refused(owner, home, relay, wrong):
    answer = await owner.post("/setup/webpush", **Browser(relay, "").subscription | wrong)
    assert answer["problem"] and store.every(home) == []


async def test_a_backup_holds_neither_a_subscription_nor_the_key(owner, home, relay, tmp_path):
    browser = await turn_on(owner, relay)
    copy_without_secrets(home, tmp_path / "copy.db", Redactor.of(home.settings))
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        dump = "".join(copy.iterdump())
    assert browser.name not in dump and "webpush_key" not in dump


async def test_a_question_about_a_press_comes_as_a_push_only_if_no_page_shows_it(owner, home, relay, work):
    browser = await turn_on(owner, relay)
    remind(home, "Pills", expires="20m")
    await work(61)
    await work(600)
    assert "all the same?" in (await owner.post("/do", command="snooze o1", key="a"))["text"]
    await owner.post("/do", command="snooze o1", key="b", notification="yes")
    await work(0)
    _, question = browser.alerts()
    assert "all the same?" in question["text"] and question["buttons"][0][0] == "Ring anyway"
