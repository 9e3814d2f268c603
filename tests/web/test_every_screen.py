"""Every screen fits a phone when empty, and passes axe when full. Now also fits a desktop."""

import pytest
from playwright.async_api import expect

from bot import local
from bot.web import serving
from bot.web.views import PUBLIC
from tests.web import every_screen
from tests.web.browsing import browsing, do, ring

NOT_PAGES = {"/now/ping", "/chat/waits", "/files", "/lists/csv"}


@pytest.fixture
def settings():
    return {"STRIX_TIME_ZONE": every_screen.mid_morning()}


async def test_every_screen(phone):
    await phone.page.emulate_media(color_scheme="light")
    async for _ in every_screen.visit(phone, every_screen.EMPTY):
        await phone.fits_the_screen()

    every_screen.furnish(phone.home)
    await every_screen.get_an_invitation(phone)
    local.say(phone.home, "What matters today?")
    await phone.page.emulate_media(color_scheme="dark")
    seen = set()
    async for path in every_screen.visit(phone, every_screen.FULL):
        await expect(phone.page).not_to_have_title("Not shown · Strix")
        await phone.is_accessible()
        seen.add(path.partition("?")[0])
    pages = {path for (method, path), view in serving.VIEWS.items() if method == "GET" and view not in PUBLIC}
    assert pages - seen - NOT_PAGES == set(), "Add the new screen to every_screen.py."

    await tabs_take_one_line(phone)
    await now_has_one_first_thing(phone)


async def test_a_desktop_has_the_screens_at_the_side_and_the_day_beside_the_first_thing(site):
    do(site.home, "task", text="Fill in the passport form", on="today")
    do(site.home, "event", title="Dentist", when="today 15:00")
    async with browsing(site, "desktop") as app:
        parts = [app.page.locator(name) for name in (".screens", ".hero", "#day")]
        screens, first, day = [await part.bounding_box() for part in parts]
        assert screens["x"] + screens["width"] <= first["x"]
        assert first["x"] + first["width"] <= day["x"]
        await app.is_accessible()
        await tabs_take_one_line(app)
        await app.is_accessible()


async def tabs_take_one_line(app):
    await app.go("/lists")
    tabs = await app.page.locator(".tabs a:visible").all()
    assert len({(await tab.bounding_box())["y"] for tab in tabs}) == 1
    await app.tab("Watches")
    await app.shows("New watch")


async def now_has_one_first_thing(app):
    first = app.main.locator("button.primary:visible")
    await app.go("/")
    await expect(first).to_have_text(["Start"])
    ring(app.home, "Washing", "Oven")
    await expect(first).to_have_text(["Done"])
    await expect(first).to_be_in_viewport()
