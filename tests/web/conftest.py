import pytest
from aiohttp import CookieJar
from aiohttp.test_utils import TestClient, TestServer

from bot.http import Api
from tests.web.browsing import SIZES, browsing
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
