"""What Set-up says of the ways to reach the person, and how one is chosen, shown and removed."""

import html
import re
from types import SimpleNamespace

import pytest

from core import clock
from drill.ntfy import Phone, PushServer
from state import commands
from state.host import setup
from state.messaging import channels, deliveries
from state.reminders import firing


@pytest.fixture
async def phone(tmp_path, owner):
    async with PushServer(tmp_path / "ntfy") as server:
        phone = Phone(server)
        await owner.post("/setup/push", ntfy_url=phone.url)
        yield phone


async def ringing(owner):
    listed = re.search(r'id="ringing">(.*?)</ul>', await owner.read("/setup"), re.S)[1]
    return " ".join(html.unescape(re.sub(r"<.*?>", " ", listed)).split())


async def test_set_up_shows_what_rings_where_and_takes_a_choice(owner, home, phone):
    setup.save(home, discord_token="a-token-of-some-length")
    assert (await ringing(owner)).startswith("Discord All reminders ntfy All reminders")
    assert (await owner.post("/setup/ntfy-choice", push="some", standby="off"))["problem"]
    await owner.post("/setup/ntfy-choice", push="important", standby="off")
    assert re.search("ntfy Important reminders only .* machine is off Nothing rings", await ringing(owner))


async def test_the_topic_is_shown_to_a_new_phone_only_on_request(owner, phone):
    name = phone.url.rpartition("/")[2]
    shown = await owner.client.post("/setup/push/show", headers=owner.origin)
    assert name in re.sub(r"<.*?>", "", await shown.text())
    assert name not in re.sub(r"<.*?>", "", await owner.read("/setup"))


async def test_push_discord_and_a_key_can_be_removed(owner, home, phone):
    setup.save(home, discord_token="a-token-of-some-length", anthropic_api_key="sk-ant-something")
    commands.call(commands.Request(home), "remind", when="in 1 hour", text="Pills")
    await channels.of(home, "push").stand_by()
    assert len(await phone.parked()) == 2  # with the message that Strix is down
    said = [(await owner.post(f"/setup/{what}/remove"))["text"] for what in ("key", "discord", "push")]
    assert ["Nothing can reach you" in text for text in said] == [False, False, True]
    assert (await phone.parked(), home.settings.has_model) == ([], False)
    assert (await ringing(owner)).startswith("Nothing can reach you yet")
    assert not re.search("something|some-length|strix-", (home.root / ".env").read_text())


async def test_the_test_reminder_reports_each_channel(owner, home, monkeypatch):
    def work(home):
        """In place of the worker: Discord takes what it is given, and the push server is down."""
        due = clock.now() + 2
        with clock.using(lambda: due):
            firing.ring_due(home)
        for post in deliveries.unsent(home):
            if post.channel == "push":
                deliveries.note_unreachable(home, post.id, "The push server cannot be reached.")
            else:
                deliveries.mark_sent(home, post, [post.id])
        return True

    monkeypatch.setattr("bot.web.screens.ringing.health", SimpleNamespace(is_running=work))
    alone = await owner.post("/setup/test")
    assert alone["problem"] and alone["text"].startswith("Nothing can reach you yet")
    setup.save(home, discord_token="a-token-of-some-length", ntfy_url="http://ntfy.invalid/topic")
    both = await owner.post("/setup/test")
    assert both["problem"] and both["text"].splitlines()[:2] == [
        "Sent by Discord.",
        "Not sent by ntfy. The push server cannot be reached.",
    ]
