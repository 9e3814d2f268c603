import pytest
from aiohttp import CookieJar
from aiohttp.test_utils import TestClient, TestServer

from bot.http import Api
from drill.stage import free_port
from state.home import Home
from tests.web.browsing import SIZES, Site, browsing
from tests.web.client import Owner


@pytest.fixture
async def stranger(home):
    """An HTTP client of the bot's own server, with no worker behind it."""
    server, named = TestServer(Api(home, dict).app), {"Host": f"{home.local_name}:{home.settings.port}"}
    async with TestClient(server, cookie_jar=CookieJar(unsafe=True), headers=named) as client:
        yield client


@pytest.fixture
async def owner(stranger, home):
    return await Owner(stranger, home).sign_in()


@pytest.fixture(params=SIZES)
async def app(request, stage):
    """Chromium, signed in to the real `strix run`."""
    await stage.start()
    async with browsing(stage, request.param) as opened:
        yield opened


@pytest.fixture
async def phone(tmp_path, settings):
    """Chromium at a phone's size, in Athens, signed in to a server with no worker."""
    environ = {"STRIX_TIME_ZONE": "UTC", "STRIX_QUIET_HOURS": "off", "STRIX_PORT": str(free_port())}
    site = Site(Home.open(tmp_path / "home", environ | settings))
    await site.start()
    async with browsing(site, "phone", timezone_id="Europe/Athens") as opened:
        yield opened
    await site.stop()
