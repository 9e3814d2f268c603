"""Set-up, and servers that ask for a login."""

import asyncio
import os
import re
import subprocess
from dataclasses import replace

import click
import pytest
from click.testing import CliRunner

from bot.push import checks
from cli import setup_push
from core.errors import BadInput, Unreachable
from drill.ntfy import Phone, PushServer, program
from drill.stage import free_port
from state.reminders import open_reminders


@pytest.mark.parametrize(
    "address",
    ["my-topic", "ntfy.sh/my-topic", "{}", "{}/", "{}/two words", "{}/" + "x" * 65, "{}/no/such/server"],
)
async def test_a_wrong_address_is_refused_by_name(home, server, address):
    with pytest.raises(BadInput, match=r"STRIX_NTFY_URL|refused"):
        await checks.examine(replace(home.settings, ntfy_url=address.format(server.url)))


async def test_a_server_that_is_down_is_not_called_a_wrong_address(home):
    with pytest.raises(Unreachable, match="cannot be reached"):
        await checks.examine(replace(home.settings, ntfy_url=f"http://127.0.0.1:{free_port()}/topic"))


async def test_a_pasted_address_works_and_a_short_name_is_warned_of(home, server):
    assert "guesses" in await checks.examine(
        replace(home.settings, ntfy_url=f" {server.url}/pills/\n"), send=False
    )


@pytest.mark.parametrize("open_replies", [False, True])
async def test_a_button_carries_the_token_only_to_a_server_that_insists(play, tmp_path, open_replies):
    def administer(*words):
        env = {"NTFY_AUTH_FILE": str(tmp_path / "ntfy/users.db"), "NTFY_PASSWORD": "a password"}
        return subprocess.run([program(), *words], env=env, check=True, capture_output=True, text=True)

    async with PushServer(
        tmp_path / "ntfy", "--auth-file=users.db", "--auth-default-access=deny-all"
    ) as server:
        administer("user", "add", "--role=admin", "owner")
        made = administer("token", "add", "owner")
        (token,) = (word for word in (made.stdout + made.stderr).split() if word.startswith("tk_"))
        if open_replies:
            administer("access", "everyone", "*-reply", "write-only")
        phone = Phone(server, {"Authorization": f"Bearer {token}"})
        strix = play(phone.env | {"NTFY_TOKEN": token})
        with pytest.raises(BadInput, match="NTFY_TOKEN"):
            await checks.examine(replace(strix.home.settings, ntfy_token=""))
        strix.remind("in 1 min", "Bins")
        await strix.work(after=61)
        (ring,) = await phone.rings()
        await phone.press(ring, "Done")
        await strix.read_replies()
        assert (open_reminders.listing(strix.home), token in str(ring)) == ([], not open_replies)


async def test_doctor_sends_nothing_and_says_what_standby_covers(play, phone):
    strix = play(phone.env)
    await strix.work()
    assert re.search(r"server answers.*Standby covers reminders until", await strix.push.examine())
    assert await phone.rings() == []


def test_setup_makes_a_topic_shows_its_code_and_sends_a_test(home, server, monkeypatch):
    monkeypatch.setattr(setup_push, "is_interactive", lambda: True)
    down = f"http://127.0.0.1:{free_port()}"
    answers = f"y\n{down}\n\n\ny\n{server.url}\n\n\n"
    result = CliRunner().invoke(click.command()(lambda: setup_push.connect(home)), input=answers)
    assert result.exit_code == 0, result.output
    assert all(
        words in result.output for words in ("cannot be reached", "▀", home.settings.ntfy_url, "`cue ")
    )
    phone = Phone(server)
    phone.url = home.settings.ntfy_url
    assert [ring["message"] for ring in asyncio.run(phone.rings())] == [checks.TEST_TEXT]
    assert os.stat(home.root / ".env").st_mode & 0o777 == 0o600
    assert home.settings.redact(phone.url.rpartition("/")[2]) == "[secret]"


@pytest.mark.parametrize(("answer", "sent"), [("y", True), ("n", False)])
def test_setup_asks_whether_the_words_may_pass_through_the_hosted_server(
    home, server, monkeypatch, answer, sent
):
    monkeypatch.setattr(setup_push, "is_interactive", lambda: True)
    monkeypatch.setattr(checks, "HOSTED", server.url)
    result = CliRunner().invoke(click.command()(lambda: setup_push.connect(home)), input=f"y\n\n{answer}\n\n")
    assert "Firebase and Apple" in result.output and "Send the words?" in result.output
    assert home.settings.ntfy_url and home.settings.push_words is sent
