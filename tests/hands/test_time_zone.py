"""Changing the zone as the time skill says: through the block."""

import time

import pytest

from activities.tools.base import NeedsApproval
from core.clock import local
from core.when import parse
from state.day import zone_changes
from state.memory.blocks import open_blocks
from state.reminders import reminders
from tests.support.hands import Turn

pytestmark = pytest.mark.offline


@pytest.mark.parametrize("by_hand", [False, True])
async def test_a_daily_reminder_follows_the_new_clock(home, turn, by_hand):
    reminders.add(home, "Pills", parse("every day at 8", time.time(), home.zone()))
    if by_hand:
        (home.workspace / "blocks/time_zone.md").write_text("America/New_York")
        open_blocks(home).all()  # as a turn's start does
    else:
        await turn.get_memory(label="time_zone")
        await turn.set_memory(label="time_zone", value="America/New_York")
    zone_changes.follow_zone(home)
    due = local(home.ledger.value("SELECT next_at FROM reminders"), home.zone())
    assert (home.zone().key, due.hour) == ("America/New_York", 8)


async def test_a_page_cannot_move_reminders_by_changing_the_zone(home):
    turn = Turn(home, untrusted=True)
    await turn.get_memory(label="time_zone")
    with pytest.raises(NeedsApproval):
        await turn.set_memory(label="time_zone", value="Asia/Tokyo")
    with pytest.raises(NeedsApproval):
        await turn.write(path="blocks/time_zone.md", content="Asia/Tokyo")
    assert home.zone().key == "Europe/Berlin"
