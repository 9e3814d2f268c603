"""Each screen's main jobs, in Chromium against the real `strix run`, at a phone's width."""

import asyncio
import io
import re
import time

from PIL import Image
from playwright.async_api import expect

from drill.fakes.anthropic import after, call, calls, error, say, silence
from drill.stage import until
from state.day import schedules
from state.jobs import jobs
from state.reminders import open_reminders
from state.sessions import routines
from state.tasks import tasks

# Polling getNotifications() races with Chromium's showing of one, so note each that it has accepted.
NOTE_NOTIFICATIONS = """() => {
  const { prototype } = ServiceWorkerRegistration, show = prototype.showNotification;
  window.notified = [];
  prototype.showNotification = function (title, options) {
    return show.call(this, title, options).then(() => notified.push(options.body));
  };
}"""


async def capture(app, text, understood):
    box = app.page.get_by_label("Capture a thought or a reminder")
    await box.fill(text)
    await app.shows(understood, app.page.locator(".understood"))
    await box.press("Enter")
    await expect(box).to_have_value("")


async def by_keyboard(app, name):
    button = app.main.get_by_role("button", name=name).first
    for _ in range(30):
        await app.page.keyboard.press("Tab")
        if await button.evaluate("button => button === document.activeElement"):
            break
    await expect(button).to_be_focused()
    await app.page.keyboard.press("Enter")


async def write(app, text):
    await app.page.get_by_label("Message", exact=True).fill(text)
    await app.press("Send")


async def test_a_day_with_a_crash_in_the_middle(app, model):
    await now_screen(app)
    await crash(app, model)
    await lists_screen(app)


async def test_talking_and_looking_into_it(app, model):
    await chat_screen(app, model)
    await activity_screen(app, model)
    await memory_screen(app, model)


async def now_screen(app):
    page = app.page
    await page.context.grant_permissions(["notifications"])
    await page.evaluate(NOTE_NOTIFICATIONS)
    await app.shows("Put it down here")
    await app.is_accessible()
    await capture(app, "Post the <b>letter</b>", "A task, with no time")
    await app.shows("Post the <b>letter</b>", page.locator(".hero"))
    await capture(app, "bins in 2 days at 7pm", "at 19:00: bins")
    await capture(app, "tea in 1 second", ": tea")

    waiting = page.locator("#waiting")
    await app.shows("tea", waiting)
    assert ["tea" in body for body in await until(lambda: page.evaluate("notified"))] == [True]
    await app.is_accessible()
    await waiting.get_by_role("button", name="Done: tea").dblclick()
    await expect(waiting).to_have_count(0)
    await app.press("Undo", app.toast)
    await app.press("Snooze: tea", waiting)
    await app.shows("Snoozed", app.toast)

    await app.press("Start")
    ring = page.locator(".ring")
    await app.shows(re.compile(r"2[34]:\d\d"), page.get_by_role("timer"))
    await expect(ring).not_to_have_attribute("stroke-dasharray", await ring.get_attribute("stroke-dasharray"))
    await app.is_accessible()


async def crash(app, model):
    """What is sent while Strix is dead arrives once, even if the page was closed meanwhile."""
    page, box = app.page, app.page.get_by_label("Capture a thought or a reminder")
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    await box.fill("Water the")
    assert app.stage.kill()
    await app.shows("restarting", page.locator("#connection"))
    await page.reload()
    await app.shows("out of reach")
    await expect(box).to_have_value("Water the")
    await box.fill("Water the plants")
    await box.press("Enter")
    await app.is_accessible()
    await page.reload()
    await app.stage.start()
    await expect(page.get_by_role("timer")).to_be_visible()
    await until(lambda: tasks.count(app.home, "plants"))
    await expect(box).to_have_value("")

    # This time the request arrives, and its answer is lost.
    async def lose_the_answer(route):
        # Playwright fetches this itself, and cannot resolve a name under .localhost as the browser can.
        name, request = app.home.local_name, route.request
        headers = await request.all_headers() | {"host": app.address.removeprefix("http://")}
        assert (await route.fetch(url=request.url.replace(name, "127.0.0.1"), headers=headers)).ok
        await route.abort()

    await page.route("**/now/capture", lose_the_answer, times=1)
    await capture(app, "vet in 2 days at 10am", "at 10:00: vet")
    await expect(page.locator(".queue li")).to_have_count(0)
    assert (tasks.count(app.home, "plants"), open_reminders.count(app.home, words="vet")) == (1, 1)
    await expect(page.locator("#connection")).to_be_empty()
    await page.locator(".session").get_by_role("button", name="Stop").click()
    await app.shows("One thing")
    assert model.requests == []


async def lists_screen(app):
    page = app.page
    await app.open("Lists")
    form = await app.unfold("New reminder")
    await app.fill(form, text="Meds", when="whenever")
    await app.press("Set it")
    await app.shows("whenever", form.get_by_role("alert"))
    await app.is_accessible()
    await app.fill(form, when="every 3 hours")
    await app.press("Set it")
    await app.follow("Meds")
    await page.get_by_role("button", name="Done for").click()
    await app.shows("Done", page.locator("#record"))
    await app.is_accessible()
    await app.fill(text="Tablets")
    await app.press("Save")
    await app.shows("Tablets", page.locator("#rows"))

    await app.follow("Tasks")
    await app.press("Done: Post the <b>letter</b>")
    await expect(app.main).not_to_contain_text("letter")
    await app.follow("Water the plants")
    await app.fill(minutes="10", due="tomorrow")
    await app.is_accessible()
    await app.press("Save")
    await app.shows(re.compile(r"Due tomorrow \(\w+\) · 10 min"), page.locator("#rows"))
    await app.is_accessible()

    await app.tab("Jobs")
    await app.fill(
        await app.unfold("New job"), name="Weekly review", when="every Sunday at 6pm", prompt="Plan"
    )
    await app.press("Schedule it")
    await app.follow("Weekly review")
    await app.fill(prompt="Plan the week")
    await app.press("Save")
    await app.shows("Every Sunday at 6pm", page.locator("#rows"))
    assert jobs.get(app.home, "weekly-review").prompt == "Plan the week"

    await app.tab("Watches")
    itself = f"http://127.0.0.1:{app.home.settings.port}"  # Strix's own tools may not reach it
    await app.fill(await app.unfold("New watch"), url=itself)
    await app.press("Watch it")
    await app.follow("127.0.0.1")
    await expect(page.locator("#trouble")).to_be_visible()
    await app.fill(every="2h")
    await app.press("Save")
    await app.shows("every 2 h", app.toast)

    await app.tab("Routines")
    await app.fill(await app.unfold("New routine"), name="Morning", steps="Shower (10m)\nKeys")
    await app.press("Save")
    await app.press("Start: morning")
    await app.shows("Then: Keys", page.locator(".session"))
    await by_keyboard(app, "Next")
    await app.shows("step 2 of 2", page.locator(".session"))

    schedules.put(app.home, "routine", "morning", "every day at 7am", time.time())
    await page.goto(f"{app.address}/lists/routines")
    await app.follow("Morning")
    await app.press("Remove it")
    await app.shows("Removed", app.toast)
    assert (routines.names(app.home), schedules.listing(app.home)) == ([], [])
    await app.follow("Morning")
    await app.press("Undo this change")
    await until(lambda: routines.names(app.home) == ["morning"])


async def chat_screen(app, model):
    page, log = app.page, app.page.get_by_role("log")
    await app.open("Chat")
    await app.shows("Say what is on your mind")
    thinking = asyncio.Event()
    answer = say("**Noted** <script>x</script> ![dot](https://elsewhere.example/dot.png)")
    note = call("write", path="state/vet.md", content="The cat is called Biscuit.\n")
    model.script(after(thinking, calls(note, call("react", emoji="🦉"), answer)))
    await write(app, "The cat is called Biscuit")
    await app.shows("Strix is working", page.locator("#working"))
    await page.get_by_label("Message", exact=True).fill("half a thou")
    thinking.set()
    await expect(log.locator("strong")).to_have_text("Noted")
    await app.shows("<script>x</script>", log)
    await app.shows("🦉", log.locator(".owner .reaction"))
    await expect(page.locator("#working")).to_be_empty()
    await expect(page.get_by_label("Message", exact=True)).to_have_value("half a thou")

    model.script(silence())
    await log.get_by_label("React").click()
    await app.press("👍")
    await app.shows("👍", log.locator(".strix .reaction"))
    await until(lambda: "👍" in model.requests[-1].last_text)
    await expect(page.locator("#working")).to_be_empty()

    Image.new("RGB", (40, 30), "teal").save(picture := io.BytesIO(), "png")
    gated = call("schedule_job", name="feed", prompt="Feed the cat", when="every day at 9am")
    model.script(gated, call("send_file", path="state/vet.md"), silence())
    await page.get_by_label("Attach files").set_input_files(
        {"name": "cat.png", "mimeType": "image/png", "buffer": picture.getvalue()}
    )
    await write(app, "Here she is")
    await expect(log.get_by_alt_text("Picture: cat.png")).to_have_js_property("naturalWidth", 40)
    async with page.expect_download() as download:
        await log.get_by_role("link", name="vet.md").click()
    assert (await (await download.value).path()).read_text() == "The cat is called Biscuit.\n"
    await expect(log.get_by_role("button", name="Approve")).to_be_visible()
    await expect(page.locator("#working")).to_be_empty()
    await app.is_accessible()


async def activity_screen(app, model):
    page = app.page
    model.script(error(400, message="Something odd"))
    await write(app, "This one fails")
    await app.open("Activity")
    await app.shows("Strix is running", page.locator("#health"))
    await app.shows("could not finish")
    await expect(page.get_by_role("img", name="Spending by day")).to_be_visible()
    await app.is_accessible()
    await app.press("Retry: This one fails")
    await expect(app.main).not_to_contain_text("could not finish")
    await app.main.get_by_role("button", name="Approve").first.click()
    await until(lambda: jobs.lookup(app.home, "feed"))
    await app.follow("The cat is called Biscuit")
    await app.shows("state/vet.md", await app.unfold("Each step"))
    await expect(page.get_by_role("link", name="Open in Temporal")).to_be_visible()


async def memory_screen(app, model):
    page, path = app.page, app.home.workspace / "state/inbox.md"
    await app.open("Memory")
    await app.is_accessible()
    await app.follow("Inbox")
    await app.follow("Edit")
    await app.fill(text="Mine")
    path.write_text("Theirs")
    await page.reload()  # the draft outlives it, and still knows which version it began from
    await app.press("Save")
    await app.shows("Theirs", page.locator(".theirs"))
    await expect(page.locator(".editor")).to_have_value("Mine")
    assert path.read_text() == "Theirs"
    await app.is_accessible()
    await app.press("Save")
    await app.shows("Mine", page.locator("article"))

    await app.open("Memory")
    await page.get_by_role("searchbox").fill("biscuit")
    await page.keyboard.press("Enter")
    await app.shows("Best first")
    await app.shows("The cat is called Biscuit")
    await app.follow("Changes")
    await app.follow("Vet")
    await app.shows("The cat is called Biscuit.", page.locator("ins"))
    await app.is_accessible()
    await app.press("Undo this change")
    await app.shows("undone")
    assert not (app.home.workspace / "state/vet.md").exists()

    await app.open("Chat")
    await page.locator(".composer textarea").fill("Biscuit is at the")
    await app.open("Memory")
    await app.follow("Forget")
    await app.fill(words="Biscuit")
    await app.press("Show what would go")
    await app.shows("The cat is called Biscuit")
    await app.shows("This cannot be undone.")
    await app.is_accessible()
    await app.press("Forget it for good")
    await app.shows("Forgotten")
    await app.open("Chat")
    await expect(app.main).not_to_contain_text("Biscuit")
    assert "Biscuit" not in await page.evaluate("JSON.stringify(localStorage)")
