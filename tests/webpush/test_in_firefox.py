"""Web Push from the real `strix run` to a real Firefox."""

import pytest

from bot.web import links
from drill.stage import until
from state.changes import history
from state.reminders import open_reminders
from tests.webpush.firefox import PROGRAM, firefox


@pytest.mark.skipif(not PROGRAM, reason="scripts/test installs Firefox only where apt can")
async def test_with_its_tab_closed_firefox_shows_a_push_and_done_closes_the_reminder_once(
    stage, relay, tmp_path
):
    stage.env |= relay.env
    stage.launch()
    async with firefox(tmp_path / "profile", relay.socket_url) as browser:
        await until(stage.is_healthy, 600, 0.05)
        home = stage.home
        await browser.ask("WebDriver:Navigate", url=links.new_link(home))
        await browser.click("main button")
        await browser.click("nav a[href='/setup']")
        await browser.click("[data-ask-permission]:not([hidden])")
        await browser.find("#route-webpush-1")
        await browser.close_tab()
        assert not any(home.local_name in address for address in await browser.addresses())

        await stage.cli("remind", "in 1 second", "Take the tablets 💊")
        assert await until(browser.notifications, pause=0.1) == [
            ["⏰ Take the tablets 💊 (r1)", ["Done", "Snooze"]]
        ]
        ((_, _, sent),) = relay.pushes
        assert b"tablets" not in sent

        await browser.press("Done", times=2)
        await until(lambda: not open_reminders.listing(home))

        async def tray_is_empty():
            return not await browser.notifications()

        await until(tray_is_empty, pause=0.1)
    story = [line.text for line in history.last(home, "r1", 20)]
    assert sum(line.startswith("Done") for line in story) == 1
    assert any(line.startswith("Sent by Web Push to Firefox") for line in story)
