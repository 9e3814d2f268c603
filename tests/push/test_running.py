"""Push through the real worker and Temporal, and through the real command."""

import asyncio
import socket
import time

import pytest

from core.when import When
from drill import machine_off
from drill.fakes.discord import FakeDiscord
from drill.stage import until
from state.messaging import channels
from state.reminders import reminders


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        yield fake


@pytest.fixture
def settings(phone, discord):
    return phone.env | discord.env | {"STRIX_DOWN_HOURS": "0"}


async def test_with_strix_killed_it_rings_once_and_done_counts_when_strix_is_back(tmp_path):
    line = await machine_off.run(tmp_path)
    assert (line.lost, line.doubled) == ([], [])


async def test_the_workflow_parks_and_withdraws_and_a_press_comes_back(strix, phone, discord):
    async def nothing_is_left():
        return not [*await phone.parked(), *await phone.showing()]

    async def shown_nudge():
        return next((ring for ring in await phone.showing() if "When you are ready" in ring["message"]), None)

    strix.configure(STRIX_NUDGE_MINUTES=0.02)
    listening = asyncio.create_task(channels.of(strix.home, "push").listen())
    try:
        reminders.add(strix.home, "Pills", When.at(time.time() + 3600), important=True)
        await until(phone.parked)
        await strix.say("snooze r1 1s")
        nudge = await until(shown_nudge)
        await phone.press(nudge, "Done")
        await until(lambda: "Done" not in discord.controls(discord.posts()[0]["id"]))
        await until(nothing_is_left)
    finally:
        listening.cancel()


async def test_a_push_server_that_hangs_delays_no_other_channel(strix, discord):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        strix.configure(STRIX_NTFY_URL=f"http://127.0.0.1:{silent.getsockname()[1]}/topic", STRIX_PUSH="all")
        for count, text in enumerate(("Bins", "Pills"), 1):
            reminders.add(strix.home, text, When.at(time.time()), important=True)
            await until(lambda count=count: len(discord.posts()) == count)
        assert not any("late" in text for text in discord.texts())
