"""What a real browser keeps, and hands to others."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import expect

from bot.web import store
from drill.stage import until
from state.messaging import messages
from tests.web.browsing import browsing

KEPT = "async () => [localStorage.length, (await caches.keys()).length]"


@pytest.fixture
async def app(stage):
    await stage.start()
    async with browsing(stage, "desktop") as opened:
        yield opened


async def test_another_server_on_this_machine_gets_no_cookie_and_cannot_learn_the_name(app):
    cookies = []

    async def note(request):
        cookies.append(request.headers.get("Cookie"))
        return web.Response(text="Another program")

    other, tab = web.Application(), await app.page.context.new_page()
    other.router.add_get("/", note)
    async with TestServer(other) as server:
        for host in ("127.0.0.1", "localhost"):
            await tab.goto(f"http://{host}:{server.port}/")
    assert cookies == [None, None]
    for path in ("/", "/enter?code=guess", "/temporal/", "/offline", "/manifest.json"):
        answer = await tab.request.get(f"http://127.0.0.1:{app.home.settings.port}{path}", max_redirects=0)
        assert app.home.local_name not in f"{answer.headers}{await answer.text()}"


async def test_signing_out_clears_drafts_and_caches(app):
    await app.open("Chat")
    await app.fill(text="Nobody should read this")
    await app.page.evaluate("navigator.serviceWorker.ready")
    assert await app.page.evaluate(KEPT) == [1, 1]
    assert (await app.stage.cli("open", "--sign-out")).returncode == 0
    await app.shows("This is someone's Strix")
    await app.page.wait_for_load_state()
    assert await app.page.evaluate(KEPT) == [0, 0] and await app.page.context.cookies() == []


async def test_a_browser_signed_in_at_the_shared_address_moves_and_loses_nothing(app):
    home, old = app.home, f"http://127.0.0.1:{app.home.settings.port}"
    await app.page.context.clear_cookies()
    tab = await app.page.context.new_page()
    await tab.goto(f"{old}/manifest.json")
    cookie = store.redeem(home, store.new_code(home), "Old")
    await tab.context.add_cookies([{"name": f"strix-{home.id}", "value": cookie, "url": old}])
    unsent = {"action": "/chat", "fields": [["text", "Waiting"], ["key", "1"]], "at": 0, "draft": "draft:x"}
    kept = {"draft:say": {"fields": [["text", "Half a thought"]]}, "unsent:1": unsent}
    await tab.evaluate("kept => { for (const k in kept) localStorage[k] = JSON.stringify(kept[k]) }", kept)
    await tab.goto(old)
    await expect(tab.locator("pre")).to_have_text("Half a thought")
    await until(lambda: messages.last_id(home))
    await tab.get_by_role("button", name="Go there").click()
    await tab.get_by_role("button", name="Sign in").click()
    await expect(tab).to_have_url(f"{home.web_url}/")
    await expect(tab.get_by_role("navigation", name="Screens")).to_be_visible()
    assert store.device_with(home, cookie) is None and await tab.context.cookies(old) == []
