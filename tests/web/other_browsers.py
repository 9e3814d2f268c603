"""Does the web app's main jobs in Firefox and in WebKit, which the suite's Playwright cannot drive here.

xvfb-run python -m tests.web.other_browsers [firefox] [webkit]

Firefox needs geckodriver on the PATH. WebKit needs WebKitWebDriver, from Debian's webkit2gtk-driver.
"""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp

from bot.web import links
from drill.stage import free_port, until
from state.home import Home
from state.messaging import messages
from state.tasks import tasks
from tests.web import every_screen
from tests.web.browsing import Site, ring

FIREFOX = {"binary": shutil.which("firefox-esr") or shutil.which("firefox"), "args": ["-headless"]}
BROWSERS = {
    "firefox": (["geckodriver", "--websocket-port=0"], {"moz:firefoxOptions": FIREFOX, "webSocketUrl": True}),
    "webkit": (["WebKitWebDriver"], {}),
}
WIDTH, HEIGHT = 390, 760


class Refused(Exception):
    """The driver could not do it, as when the element is not there yet."""


class Browser:
    """The few commands of W3C WebDriver that the jobs need."""

    def __init__(self, http, address):
        self.http, self.address = http, address

    async def ask(self, path, method="POST", **body):
        async with self.http.request(
            method, self.address + path, json=body if method == "POST" else None
        ) as got:
            value = (await got.json())["value"]
            if not got.ok:
                raise Refused(f"{path} {body}: {value['error']}. {value['message']}")
            return value

    async def run(self, script, *args):
        return await self.ask("/execute/sync", script=f"return {script}", args=args)

    async def act(self, selector, action, **body):
        async def attempt():
            if await self.run("document.readyState") != "complete":
                raise Refused("The page is still loading.")
            found = await self.ask("/element", using="css selector", value=selector)
            await self.run("arguments[0].scrollIntoView({ block: 'center' })", found)
            await self.ask(f"/element/{next(iter(found.values()))}/{action}", **body)

        for _ in range(100):
            with suppress(Refused):
                return await attempt()
            await asyncio.sleep(0.2)
        return await attempt()

    async def click(self, selector):
        await self.act(selector, "click")

    async def type(self, selector, text):
        await self.act(selector, "value", text=text)

    async def shows(self, selector, text):
        async def is_there():
            with suppress(Refused):
                script = "(found => found?.value ?? found?.textContent ?? '')(document.querySelector(arguments[0]))"
                return text in await self.run(script, selector)

        await until(is_there, 30, 0.2)


@asynccontextmanager
async def opened(name):
    (program, wanted), port = BROWSERS[name], free_port()
    with subprocess.Popen([*program, f"--port={port}"], stdout=subprocess.DEVNULL) as driver:
        try:
            async with aiohttp.ClientSession() as http:
                browser = Browser(http, f"http://127.0.0.1:{port}")
                await until(lambda: is_ready(browser), 30, 0.2)
                session = await browser.ask("/session", capabilities={"alwaysMatch": wanted})
                browser.address += f"/session/{session['sessionId']}"
                try:
                    await make_narrow(browser, session["capabilities"].get("webSocketUrl"))
                    print(name, session["capabilities"]["browserVersion"], flush=True)
                    yield browser
                finally:
                    await browser.ask("", "DELETE")
        finally:
            driver.terminate()


async def is_ready(browser):
    with suppress(aiohttp.ClientError):
        return await browser.ask("/status", "GET")


async def make_narrow(browser, bidi):
    """A window has a least width, which only WebDriver BiDi gets below."""
    if not bidi:
        return await browser.ask("/window/rect", width=WIDTH, height=HEIGHT)
    params = {"context": await browser.ask("/window", "GET"), "viewport": {"width": WIDTH, "height": HEIGHT}}
    async with browser.http.ws_connect(bidi) as socket:
        await socket.send_json({"id": 1, "method": "browsingContext.setViewport", "params": params})
        return await socket.receive_json()


async def sign_in_capture_and_finish(browser, site):
    await browser.ask("/url", url=links.new_link(site.home))
    await browser.click("main button")
    await browser.type("#capture [name=text]", "Post the letter")
    await browser.click("#capture .round")
    await browser.shows(".hero", "Post the letter")
    await browser.click(".hero .primary")
    await browser.shows("[role=timer]", "24:")
    await browser.click(".session .primary")
    await until(lambda: tasks.get(site.home, 1).status == "done", 30)


async def see_a_ring_and_answer_it(browser, site):
    await browser.click(".screens [href='/chat']")
    await browser.type("#say textarea", "2*3*4 mg")
    await browser.click("#say .round")
    await browser.shows(".owner .bubble", "2*3*4 mg")
    ring(site.home, "Tea")
    await browser.click("#ring a")
    await browser.click("#waiting [aria-label='Done: Tea']")
    await browser.click("#toast button")
    await browser.shows("#waiting", "Tea")


async def write_while_strix_is_away(browser, site):
    await browser.click(".screens [href='/chat']")
    await browser.shows("#messages", "Tea")
    await site.stop()
    for text in ("500", "550"):
        await browser.type("#say textarea", text)
        if text == "550":
            await browser.type("#say [type=file]", __file__)
            await browser.shows(".attached", Path(__file__).name)
        await browser.click("#say .round")
    await browser.click("[aria-label='Withdraw: 500']")
    await browser.type("#say textarea", "half a th")
    await browser.ask("/url", url="about:blank")
    await site.start()
    await browser.ask("/url", url=f"{site.home.web_url}/chat")
    await browser.shows("#messages", Path(__file__).name)
    await browser.shows("#say textarea", "half a th")
    said = [message for message in messages.last(site.home, "local", 50) if message.author == "owner"]
    assert [message.text for message in said] == ["2*3*4 mg", "550"], said
    assert (site.home.workspace / said[1].files[0]).read_bytes() == Path(__file__).read_bytes()


async def edit_a_note_and_a_setting(browser, site):
    await browser.ask("/url", url=f"{site.home.web_url}/memory/edit?path=state/ideas.md")
    await browser.type(".editor", "A kite")
    await browser.click("main .primary")
    await browser.shows("article", "A kite")
    await browser.click(".screens [href='/setup']")
    await browser.click("#budget summary")
    await browser.act("[name=usd]", "clear")
    await browser.type("[name=usd]", "2,50")
    await browser.click("#budget .primary")
    await browser.shows("#budget summary", "$2.50")


async def fit_every_screen(browser, site):
    for path in every_screen.EMPTY:
        await browser.ask("/url", url=site.home.web_url + path)
        assert await browser.run("document.documentElement.scrollWidth <= innerWidth"), path


JOBS = (
    sign_in_capture_and_finish,
    see_a_ring_and_answer_it,
    write_while_strix_is_away,
    edit_a_note_and_a_setting,
    fit_every_screen,
)


async def try_out(name):
    with tempfile.TemporaryDirectory() as root:
        settings = {"STRIX_PORT": str(free_port()), "STRIX_QUIET_HOURS": "off", "STRIX_TIME_ZONE": "UTC"}
        site = Site(Home.open(Path(root) / "home", settings))
        await site.start()
        try:
            async with opened(name) as browser:
                for job in JOBS:
                    await job(browser, site)
                    print(f"  passed at {await browser.run('innerWidth')} px: {job.__name__}", flush=True)
        finally:
            await site.stop()


if __name__ == "__main__":
    for chosen in sys.argv[1:] or BROWSERS:
        asyncio.run(try_out(chosen))
