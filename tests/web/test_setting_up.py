"""From a bare home to a test reminder, with no terminal."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from bot.web import links
from drill.fakes.discord import TOKEN, FakeDiscord
from drill.fakes.openai import FakeChatModel
from drill.ntfy import Phone, PushServer
from drill.stage import until
from state.host import trials


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        yield fake
        assert fake.world.refused == []


@pytest.fixture
async def phone(tmp_path):
    (tmp_path / "ntfy").mkdir()
    server = PushServer(tmp_path / "ntfy")
    await server.start()
    yield Phone(server)
    server.kill()


@pytest.fixture
async def stage(stage, discord):
    """It knows where the fakes are, and has no key to any."""
    stage.env |= discord.env | {"ANTHROPIC_API_KEY": "", "DISCORD_TOKEN": "", "STRIX_QUIET_HOURS": ""}
    return stage


async def step(app, title, answer, role="status", **fields):
    section = app.page.locator("#steps > li", has=app.page.locator(".title", has_text=title))
    if await section.locator("details").first.get_attribute("open") is None:
        await section.locator("summary").first.click()
    await app.fill(section, **fields)
    await section.locator("button.primary:visible").click()
    await app.shows(answer, section.get_by_role(role).first)


async def test_a_newcomer_sets_everything_up(app, model, discord, phone, tmp_path):
    page, home = app.page, app.home
    await app.open("Chat")
    await app.follow("Choose a model")
    await step(app, "Model", "rejected", "alert", anthropic_api_key="sk-ant-wrong")
    assert not home.settings.has_model
    await app.is_accessible()
    await step(app, "Model", "works", anthropic_api_key=model.key)
    await step(app, "Discord", "rejected", "alert", discord_token="wrong")
    await step(app, "Discord", "The token works", discord_token=TOKEN)
    await page.locator("#push summary").click()
    await page.get_by_label("Send only").check()
    await step(app, "Phone push", "test notification", ntfy_url=phone.env["STRIX_NTFY_URL"])
    assert not home.settings.push_words
    await expect(page.locator("#new-topic")).to_have_count(0)  # the form has been redrawn in its saved shape
    await app.shows("test notification", page.locator("#push .verdict"))
    await step(app, "Quiet hours", "Quiet from 23:00 to 07:30", start="23:00", end="07:30")
    await step(app, "Budget", "must be", "alert", usd="lots")
    await step(app, "Budget", "$2.50", usd="2.5")

    calendar, start = tmp_path / "work.ics", datetime.now(UTC) - timedelta(minutes=1)
    await step(app, "Calendars", "work.ics", "alert", name="Work", address=str(calendar))
    event = f"UID:1\nDTSTART:{start:%Y%m%dT%H%M%SZ}\nDURATION:PT1H\nSUMMARY:<i>Dentist</i>"
    calendar.write_text(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n")
    await step(app, "Calendars", "Work has 1 event")
    await app.press("Send a test reminder")
    await app.shows("Sent by Discord.\nSent by ntfy.", page.locator("#test"))
    await until(lambda: sum("Hello from Strix" in text for text in discord.texts()) == 1)
    await app.is_accessible()

    await page.reload()
    html = await page.content() + await page.evaluate("JSON.stringify(localStorage)")
    assert [secret for secret in (model.key, TOKEN, phone.env["STRIX_NTFY_URL"]) if secret in html] == []
    assert (home.settings.daily_budget_usd, str(home.settings.quiet_hours)) == (2.5, "23:00-07:30")
    session = await page.context.new_cdp_session(page)
    errors = (await session.send("Page.getInstallabilityErrors"))["installabilityErrors"]
    assert {error["errorId"] for error in errors} <= {"in-incognito"}

    await app.open("Now")
    await app.shows("<i>Dentist</i>", page.locator("#day"))
    await app.open("Set-up")
    # The zone comes last, so that nothing above depends on the hour in Tokyo.
    await step(app, "Time zone", "Unknown", "alert", zone="Mars")
    await step(app, "Time zone", "Asia/Tokyo", zone="tokyo")
    await app.press("Add a device")
    link = await page.locator("#link pre").inner_text()
    await app.open("Set-up")
    await page.get_by_role("button", name="Sign out").click()
    await expect(page.locator("h1")).to_have_text("This is someone's Strix")
    await app.is_accessible()
    await page.get_by_label("Paste your link").fill(link)
    await page.keyboard.press("Enter")
    await app.shows("That link has had its turn")
    await page.get_by_label("Paste your link").fill(links.new_link(home))
    await page.keyboard.press("Enter")
    await app.press("Sign in")
    await app.shows("Today")


async def test_a_stored_key_is_never_sent_to_another_server(owner, home):
    async with FakeChatModel() as first, FakeChatModel() as second:
        second.key = first.key  # so that it would pass, were it sent
        given = {"model": first.name, "openai_base_url": first.env["OPENAI_BASE_URL"]}
        (home.root / ".env").write_text(
            f"OPENAI_BASE_URL={given['openai_base_url']}\nOPENAI_API_KEY={first.key}\n"
        )
        moved = await owner.post(
            "/setup/openai", **given | {"openai_base_url": second.env["OPENAI_BASE_URL"]}
        )
    assert moved["problem"] and second.requests == []
    assert home.settings.openai_base_url == given["openai_base_url"]


async def test_a_setting_that_the_environment_overrides_is_refused(owner, home, monkeypatch):
    monkeypatch.setenv("STRIX_DAILY_BUDGET_USD", "3")
    assert "STRIX_DAILY_BUDGET_USD is set" in (await owner.post("/setup/budget", usd="9"))["text"]
    assert "BUDGET" not in (home.root / ".env").read_text()


async def test_a_model_that_strix_does_not_know_is_tried_and_the_result_stays(owner, home):
    async with FakeChatModel("local") as weak:
        tried = await owner.post("/setup/openai", model="small-local", openai_base_url=f"{weak.url}/v1")
    assert tried["problem"] and "It did not set a reminder" in tried["text"]
    assert home.settings.model == weak.name and trials.has_failed(home, weak.name)


async def test_a_name_with_a_prefix_gets_its_own_key(owner, home):
    async with FakeChatModel("openrouter") as fake:
        (home.root / ".env").write_text(f"OPENROUTER_BASE_URL={fake.url}/v1\nOPENAI_API_KEY=sk-another-1\n")
        saved = await owner.post("/setup/openai", model=fake.name, openai_api_key=fake.key)
    assert not saved["problem"] and home.settings.model == fake.name
    assert (home.settings.variable("OPENROUTER_API_KEY"), home.settings.openai_api_key) == (
        fake.key,
        "sk-another-1",
    )
