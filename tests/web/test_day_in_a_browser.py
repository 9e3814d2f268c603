"""The timeline and replanning in Chromium, against the real `strix run`."""

from playwright.async_api import expect

from state import commands
from state.tasks import tasks
from tests.web.browsing import browsing
from tests.web.every_screen import mid_morning
from tests.web.test_in_a_browser import by_keyboard


async def test_the_day_is_replanned_by_keyboard_on_a_phone(stage):
    stage.env["STRIX_TIME_ZONE"] = mid_morning()
    await stage.start()
    for name, arguments in (
        ("event", {"title": "Dentist", "when": "today 15:00", "leave_before": "30m"}),
        ("task", {"text": "Fill in the passport form", "on": "today", "minutes": 20}),
        ("task", {"text": "Post it", "after": "t1", "due": "today 17:00", "minutes": 15}),
        ("task", {"text": "Ring the bank", "at": "today 13:00", "important": True}),
        ("task", {"text": "Paint the hall", "on": "today", "minutes": 600}),
    ):
        commands.call(commands.Request(stage.home), name, **arguments)
    async with browsing(stage, "phone", viewport={"width": 390, "height": 844}) as app:
        await app.main.get_by_role("link", name="Replan the day").press("Enter")
        await app.shows("Goes to tomorrow")
        await app.is_accessible()
        await by_keyboard(app, "Use this plan")
        await app.shows("Replan the day")
        await expect(app.main.locator(".day .slot")).to_have_count(3)
        await app.is_accessible()
        await by_keyboard(app, "Done: Ring the bank")
        await expect(app.main.locator(".day .slot")).to_have_count(2)
        assert tasks.get(stage.home, 3).status == "done"
