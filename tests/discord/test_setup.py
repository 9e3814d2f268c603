"""The real `strix setup`, on a terminal and without one."""

import asyncio
import os
import pty
import sys
from contextlib import suppress

import pytest
from dotenv import dotenv_values

from drill.fakes.anthropic import FakeModel
from drill.fakes.discord import BOT, GENERAL, OWNER, TOKEN
from drill.stage import until
from state.home import Home
from state.reminders import open_reminders
from state.transfer.backup import backup
from state.transfer.restore import restore

COMMAND = (sys.executable, "-m", "cli", "setup")


@pytest.fixture
def environment(tmp_path, discord):
    return discord.env | {"STRIX_HOME": str(tmp_path), "STRIX_TIME_ZONE": "UTC", "PATH": os.environ["PATH"]}


async def unattended(environment):
    streams = {"stdin": asyncio.subprocess.DEVNULL, "stdout": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(
        *COMMAND, env=environment, stderr=asyncio.subprocess.STDOUT, **streams
    )
    printed, _ = await process.communicate()
    return process.returncode, printed.decode()


class Terminal:
    def __init__(self):
        self.ours, self.theirs = pty.openpty()
        os.set_blocking(self.ours, False)
        self.screen, self.answered = "", 0

    def read(self):
        with suppress(BlockingIOError):
            self.screen += os.read(self.ours, 65536).decode()
        return self.screen[self.answered :]

    async def shows(self, words):
        await until(lambda: words in self.read())

    async def answer(self, prompt, typed):
        await self.shows(prompt)
        self.answered = len(self.screen)
        os.write(self.ours, f"{typed}\n".encode())


async def test_a_newcomer_who_makes_every_mistake_still_gets_a_test_reminder(tmp_path, discord, environment):
    del environment["DISCORD_TOKEN"]
    (tmp_path / ".env").write_text("# my note\nOTHER=kept\n")
    discord.world.in_guild, discord.world.has_met, discord.world.public = False, False, True
    terminal = Terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.theirs)
    async with FakeModel() as model:
        environment["ANTHROPIC_BASE_URL"] = model.url
        process = await asyncio.create_subprocess_exec(
            *COMMAND, env=environment, start_new_session=True, **streams
        )
        try:
            await terminal.answer("Enter skips): ", "sk-ant-wrong")
            await terminal.shows("rejected that key")
            await terminal.answer("Enter skips): ", f' ANTHROPIC_API_KEY="{model.key}" ')
            await terminal.answer("[UTC]: ", "Narnia")
            await terminal.answer("[UTC]: ", "new york")
            await terminal.answer("Enter skips): ", "the-client-secret")
            await terminal.shows("rejected that token")
            await terminal.answer("Enter skips): ", f"Bot {TOKEN}")
            await terminal.shows("when that is done")
            discord.world.in_guild = True
            await terminal.answer("when that is done", "")
            await terminal.answer("Start Strix now?", "n")
            assert await process.wait() == 0
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            os.close(terminal.ours)
            os.close(terminal.theirs)

    assert f"client_id={BOT}&scope=bot+applications.commands&permissions=274878024768" in terminal.screen
    assert terminal.screen.index("Install Link to None") < terminal.screen.index("turn off Public Bot")
    assert model.key not in terminal.screen
    assert TOKEN not in terminal.screen
    assert model.requests == []
    expected = {
        "OTHER": "kept",
        "ANTHROPIC_API_KEY": model.key,
        "DISCORD_TOKEN": TOKEN,
        "STRIX_OWNER_ID": str(OWNER),
    }
    assert dotenv_values(tmp_path / ".env").items() >= expected.items()
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    home = Home.open(tmp_path, {})
    assert home.zone().key == "America/New_York"
    assert [reminder["status"] for reminder in open_reminders.listing(home)] == ["sent"]
    assert "Done" in discord.controls(discord.posts()[0]["id"])


async def test_a_home_that_was_only_set_up_takes_a_restore(tmp_path_factory, tmp_path, environment):
    other = tmp_path_factory.mktemp("other")
    backup(Home.open(other / "home", {}), other / "b.tar.gz")
    assert (await unattended(environment))[0] == 0
    assert not any(restore(Home(tmp_path, {}), other / "b.tar.gz").still_open.values())


async def test_with_no_terminal_it_asks_nothing_and_uses_what_is_set(discord, environment):
    status, printed = await unattended(environment)
    assert (status, len(discord.posts())) == (0, 1)
    assert "put ANTHROPIC_API_KEY in .env" in printed


async def test_a_rejected_token_is_not_saved(tmp_path, environment):
    status, printed = await unattended(environment | {"DISCORD_TOKEN": "not.the.token"})
    assert status == 2
    assert "rejected that token" in printed
    assert "not.the.token" not in printed + (tmp_path / ".env").read_text()


async def test_a_missing_intent_is_named(discord, environment):
    discord.world.content_intent = False
    status, printed = await unattended(environment | {"STRIX_DISCORD_CHANNELS": str(GENERAL)})
    assert (status, discord.posts()) == (1, [])
    assert "needs Message Content Intent" in printed


async def test_closed_dms_are_named_and_leave_no_reminder_behind(tmp_path, discord, environment):
    discord.fail(403, code=50007)
    status, printed = await unattended(environment)
    assert (status, open_reminders.listing(Home.open(tmp_path, {}))) == (1, [])
    assert "Privacy Settings" in printed
