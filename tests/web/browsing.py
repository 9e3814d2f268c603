"""A person's browser, pointed at a running Strix."""

import shutil
import time
from contextlib import asynccontextmanager

from aiohttp import web
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

from bot.http import Api
from bot.web import links
from core import clock
from state import commands
from state.reminders import firing

SIZES = {
    "phone": {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}
expect.set_options(timeout=45_000)


def do(home, name, /, **arguments):
    return commands.call(commands.Request(home), name, **arguments)


def ring(home, *texts):
    """Sets reminders that are due already, and rings them as the worker would."""
    with clock.using(lambda: time.time() - 5):
        for text in texts:
            do(home, "remind", when="in 2 seconds", text=text)
    firing.ring_due(home)


class Site:
    """The bot's own server on a home, with no worker and no Temporal behind it."""

    def __init__(self, home):
        self.home = home

    async def start(self):
        self.runner = web.AppRunner(Api(self.home, dict).app, shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", self.home.settings.port).start()

    async def stop(self):
        await self.runner.cleanup()


class App:
    def __init__(self, page, stage, size):
        self.page, self.stage, self.home, self.size = page, stage, stage.home, size
        self.address = stage.home.web_url
        self.main, self.toast = page.locator("main"), page.locator("#toast")
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda line: "Content Security" in line.text and self.faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(self.address) or self.faults.append(sent.url))
        page.on("response", lambda got: got.status == 500 and self.faults.append(f"500 from {got.url}"))

    async def sign_in(self):
        await self.page.goto(links.new_link(self.home))
        async with self.page.expect_navigation():
            await self.press("Sign in")

    async def open(self, screen):
        await self.follow(screen, self.page.get_by_role("navigation", name="Screens"), exact=True)

    async def go(self, path):
        await self.page.goto(self.address + path)

    async def follow(self, name, within=None, exact=False):
        async with self.page.expect_navigation():
            await (within or self.main).get_by_role("link", name=name, exact=exact).first.click()

    async def tab(self, name):
        """Opens one of the lists. On a phone, some are behind More."""
        if not await self.main.locator(".tabs").get_by_role("link", name=name).count():
            await self.follow("More", exact=True)
        await self.follow(name)

    async def press(self, name, within=None):
        await (within or self.main).get_by_role("button", name=name, exact=True).click()

    async def unfold(self, name):
        """Opens a folded section, and returns it."""
        summary = self.page.locator("summary", has_text=name).first
        await summary.click()
        return summary.locator("..")

    async def fill(self, within=None, **fields):
        for name, value in fields.items():
            await (within or self.main).locator(f"[name={name}]:visible").fill(value)

    async def shows(self, text, within=None):
        await expect(within or self.main).to_contain_text(text)

    async def is_accessible(self):
        """No serious fault by axe, and nothing that makes the page scroll sideways. Dark is tried on the phone."""
        found = (await Axe().run(self.page)).response["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert not serious, [
            (self.page.url, node["html"], node["failureSummary"]) for v in serious for node in v["nodes"]
        ]
        await self.fits_the_screen()

    async def fits_the_screen(self):
        width = await self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"], self.page.url


@asynccontextmanager
async def browsing(stage, size, **options):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), channel="chromium"
        )
        scheme = "dark" if size == "phone" else "light"
        context = await browser.new_context(
            **SIZES[size] | {"color_scheme": scheme, "reduced_motion": "reduce"} | options
        )
        context.set_default_timeout(45_000)
        app = App(await context.new_page(), stage, size)
        await app.sign_in()
        yield app
        await browser.close()
    assert app.faults == [], app.faults
