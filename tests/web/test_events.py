"""Appointments on the web."""

from drill.calendars import PASSWORD, USER, radicale
from state.calendars import copies, events


async def test_one_is_added_changed_dropped_and_brought_back(owner, home):
    added = await owner.post(
        "/lists/events", title="<b>Vet</b>", when="in 3 days at 3pm", leave_before="25 min before"
    )
    assert "reminder to leave" in added["text"] and "http" not in added["text"] and "e1" not in added["text"]
    assert "&lt;b&gt;Vet" in await owner.read("/lists/events")
    assert "Add to Outlook" in await owner.read("/lists/event?id=e1")
    await owner.post("/lists/event", id="e1", when="4pm", place="High St")
    assert events.get(home, 1).hours(home.zone()) == "16:00-17:00"
    dropped = await owner.post("/do", command="drop e1")
    assert "Nothing coming up" in await owner.read("/lists/events")
    await owner.post("/do", command=dropped["undo"])
    assert "High St" in await owner.read("/lists/events")


async def test_set_up_finds_the_calendar_to_write_to(owner, home, tmp_path):
    await owner.post("/lists/events", title="Vet", when="in 3 days at 3pm")
    async with radicale(tmp_path / "radicale") as server:
        login = {"address": server.root, "user": USER, "password": PASSWORD}
        answer = await owner.post("/setup/calendar", name="Home", write="on", **login)
        assert "New appointments go there" in answer["text"] and await server.titles() == ["Vet"]
    assert copies.target(home).name == "Home"
    assert "It is in your calendar Home" in await owner.read("/lists/event?id=e1")
