import pytest
from aiohttp import CookieJar
from aiohttp.test_utils import TestClient, TestServer

from bot.http import Api
from drill.stage import free_port
from state.home import Home
from tests.web.browsing import Site, browsing
from tests.web.client import Owner
from tests.web.every_screen import mid_morning


@pytest.fixture
async def stranger(home):
    """An HTTP client of the bot's own server, with no worker behind it."""
    server, named = TestServer(Api(home, dict).app), {"Host": f"{home.local_name}:{home.settings.port}"}
    async with TestClient(server, cookie_jar=CookieJar(unsafe=True), headers=named) as client:
        yield client


@pytest.fixture
async def owner(stranger, home):
    return await Owner(stranger, home).sign_in()


@pytest.fixture
async def app(stage):
    """Chromium at a phone's size, signed in to the real `strix run`, well away from midnight and from 09:00."""
    stage.env["STRIX_TIME_ZONE"] = mid_morning()
    await stage.start()
    async with browsing(stage, "phone") as opened:
        yield opened


@pytest.fixture
async def site(tmp_path, settings):
    """A server with no worker."""
    environ = {"STRIX_TIME_ZONE": "UTC", "STRIX_QUIET_HOURS": "off", "STRIX_PORT": str(free_port())}
    site = Site(Home.open(tmp_path / "home", environ | settings))
    await site.start()
    yield site
    await site.stop()


@pytest.fixture
async def phone(site):
    """Chromium at a phone's size, in Athens, signed in to a server with no worker."""
    async with browsing(site, "phone", timezone_id="Europe/Athens") as opened:
        yield opened
