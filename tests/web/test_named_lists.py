"""The forms of a named list's page."""

from state.lists import lists
from state.reminders import cues, firing


async def test_a_list_is_started_brought_up_shared_and_renamed(owner, home):
    started = await owner.post("/lists/named", name="Work (shared)", add="pens\n\nink; blue")
    assert started["go"] == "/lists/list?id=l1"
    await owner.post("/lists/list", id="l1", when="cue: shop")
    assert (await owner.post("/lists/share", id="l1", user="sam"))["problem"]
    await owner.post("/lists/share", id="l1", user="4242")
    await owner.post("/lists/rename", id="l1", text="Café list")
    page = await owner.read("/lists/list", id="l1")
    assert all(words in page for words in ("Café list", "ink; blue", "Stop sharing with 4242", "id=r1"))
    await owner.post("/lists/share", id="l1", user="4242", stop="yes")
    assert lists.all_guests(home) == []
    cues.give(home, "shop")
    firing.ring_due(home)
    assert 'href="/lists/list?id=l1"' in await owner.read("/")
