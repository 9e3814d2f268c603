"""What is typed, attached and left half written on a phone, in Chromium against the bot's server alone."""

import pytest
from playwright.async_api import expect

from drill.stage import until
from state.changes import record
from state.messaging import messages
from state.tasks import tasks
from tests.web.browsing import App, do

TOO_LONG = "x" * 25_000


@pytest.fixture
def settings():
    return {"STRIX_ATTACHMENT_LIMIT_MB": "1"}


def file(name, size=10):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": b"x" * size}


def said(home):
    return [message for message in messages.last(home, "local", 50) if message.author == "owner"]


async def send(app, text):
    box = app.page.locator(".composer [name=text]")
    await box.fill(text)
    await app.page.locator(".composer .round").click()
    await expect(box).to_have_value("")


async def test_the_queue_and_attachments(phone):
    await thoughts_wait_in_order(phone)
    await a_correction_and_a_photo_outlive_a_reload(phone)
    await files_add_up_and_can_be_removed(phone)


async def test_a_tap_and_a_message_outlive_their_page_while_strix_is_away(phone):
    page, home = phone.page, phone.home
    do(home, "track", name="Painkiller")
    await phone.go("/lists/trackers")
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    await phone.stage.stop()
    await phone.press("Log: Painkiller")
    await phone.shows("Kept until Strix is back", phone.toast)
    await phone.toast.click()
    await phone.press("Log: Painkiller")
    await phone.shows("Kept until Strix is back", phone.toast)
    await page.goto(f"{home.web_url}/chat")
    await phone.shows("out of reach")
    await send(phone, "What does my letter mean?")
    await expect(page.locator(".queue .said")).to_have_text(["Log: Painkiller", "What does my letter mean?"])
    await phone.stage.start()
    await until(lambda: said(home))
    (entry,) = record.of(home, "k1")
    assert entry.status == "logged"
    assert ([message.text for message in said(home)], tasks.page(home)) == (["What does my letter mean?"], [])


async def thoughts_wait_in_order(app):
    queued = app.page.locator(".queue .said")
    await app.page.wait_for_function("() => navigator.serviceWorker.controller")
    await app.stage.stop()
    for text in ("Ring the vet", TOO_LONG, "Buy stamps"):
        await send(app, text)
    await expect(queued).to_have_text(["Ring the vet", TOO_LONG, "Buy stamps"])
    await app.fill(text="half a th")
    await app.is_accessible()
    await app.stage.start()
    # The one that is refused holds up nothing, and does not take the place of what is being typed.
    await expect(queued).to_have_text([TOO_LONG])
    await app.shows("Not sent", app.page.locator(".queue"))
    assert [tasks.get(app.home, number).text for number in (1, 2)] == ["Ring the vet", "Buy stamps"]
    await expect(app.page.locator(".composer [name=text]")).to_have_value("half a th")
    await app.press(f"Withdraw: {TOO_LONG}")


async def a_correction_and_a_photo_outlive_a_reload(app):
    page, queued = app.page, app.page.locator(".queue .said")
    await app.open("Chat")
    await app.stage.stop()
    await send(app, "The dose is 500")
    await app.press("Withdraw: The dose is 500")
    await expect(app.toast).to_have_text("Withdrawn.")
    await send(app, "The dose is 550")
    await page.get_by_label("Attach files").set_input_files(file("box.bin"))
    await send(app, "Here is the box")
    await page.reload()
    await app.shows("out of reach")
    await expect(queued).to_have_text(["The dose is 550", "Here is the box · box.bin"])
    await app.stage.start()
    await expect(page.get_by_role("log").get_by_role("link", name="box.bin")).to_be_visible()
    await expect(queued).to_have_count(0)
    assert [message.text for message in said(app.home)] == ["The dose is 550", "Here is the box"]
    assert (app.home.workspace / said(app.home)[1].files[0]).read_bytes() == b"x" * 10


async def files_add_up_and_can_be_removed(app):
    picker, attached = app.page.get_by_label("Attach files"), app.page.locator(".attached .words")
    await picker.set_input_files(file("huge.bin", 2**20 + 1))
    await app.shows("huge.bin is too large", app.page.locator(".composer"))
    await send(app, "Only words, then")
    await app.shows("Only words, then", app.page.get_by_role("log"))
    for name in ("one.bin", "two.bin", "three.bin"):
        await picker.set_input_files(file(name))
    await app.press("Remove: two.bin")
    await app.is_accessible()
    await app.open("Now")
    await app.open("Chat")
    await expect(attached).to_have_text(["one.bin", "three.bin"])
    await send(app, "")
    await expect(app.page.get_by_role("log").get_by_role("link", name="three.bin")).to_be_visible()
    assert [path.rpartition("-")[2] for path in said(app.home)[-1].files] == ["one.bin", "three.bin"]
    await expect(attached).to_have_count(0)


async def test_drafts(phone):
    await each_tab_has_its_own(phone)
    await a_conflict_is_still_one_after_a_reload(phone)
    await an_old_draft_says_so_and_hides_nothing(phone)


async def each_tab_has_its_own(app):
    async def new_tab():
        tab = App(await app.page.context.new_page(), app.stage, app.size)
        await tab.go("/chat")
        return tab

    def box(tab):
        return tab.page.get_by_label("Message", exact=True)

    await app.go("/chat")
    await box(app).fill("In the first")
    second = await new_tab()
    await second.is_accessible()  # this also outlasts the moment in which a tab takes over a draft
    await expect(box(second)).to_have_value("")
    await box(second).fill("In the second")
    await app.page.reload()
    await expect(box(app)).to_have_value("In the first")
    await second.page.close()
    third = await new_tab()
    await expect(box(third)).to_have_value("In the second")
    await third.page.close()


async def a_conflict_is_still_one_after_a_reload(app):
    path = app.home.workspace / "state/inbox.md"
    await app.go("/memory/edit?path=state/inbox.md")
    await app.fill(text="Mine")
    path.write_text("Theirs")
    await app.press("Save")
    await app.shows("nothing was saved")
    await app.page.reload()
    await app.shows("It now says:Theirs", app.page.locator(".draft"))
    await app.is_accessible()
    await app.press("Save")
    await app.shows("nothing was saved")
    assert path.read_text() == "Theirs"
    await app.press("Save")
    await app.shows("Mine", app.page.locator("article"))


async def an_old_draft_says_so_and_hides_nothing(app):
    do(app.home, "task", text="Post the form")
    await app.go("/lists/task?id=t1")
    await app.fill(minutes="10")
    do(app.home, "edit", id="t1", text="Post both forms")
    await app.page.reload()
    await app.shows("This is your unsaved draft from")
    await expect(app.page.locator("[name=text]")).to_have_value("Post both forms")
    await expect(app.page.locator("[name=minutes]")).to_have_value("10")
    await app.follow("Discard my changes")
    await expect(app.page.locator("[name=minutes]")).to_have_value("")
    await expect(app.page.locator(".draft")).to_have_count(0)
