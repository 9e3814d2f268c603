"""The screens say what is true, in their own words, and each button acts on what it names. No worker runs."""

import asyncio
import re
import time

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import expect

from bot import local
from core import clock
from state.calendars import calendars
from state.day import perch
from state.host import setup
from state.jobs import jobs
from state.messaging import messages, outbox
from state.reminders import reminders
from state.runs import approvals, runs, spend, tool_calls
from state.watches import watches
from tests.web.browsing import do, ring
from tests.web.every_screen import mid_morning

TERMINAL_WORDS = re.compile(r"`|strix (retry|setup)|STRIX_|_API_KEY|\b[aort]\d+\b")


@pytest.fixture
def settings():
    return {"STRIX_PERCH_ROAM_PER_DAY": "1"}


def reply(home, key, text, kind="reply", run=None):
    outbox.send(home, key, "local", kind, text, run=run)


def ended(home, kind, title, *ending):
    run = runs.start(home, kind, title.split()[0].lower(), title)
    runs.end(home, run, *ending)
    return run


async def test_chat(phone):
    setup.save(phone.home, anthropic_api_key="never-sent-anywhere")
    await words_stay_as_typed(phone)
    await a_reaction_lands_on_its_own_message(phone)
    await stop_and_retry_name_their_run(phone)
    await an_approval_is_shown_whole_and_can_be_stopped(phone)
    await earlier_and_later_go_on_from_the_same_place(phone)
    await a_ring_is_seen_wherever_one_is(phone)


async def words_stay_as_typed(app):
    typed = "2*3*4 mg of _x_, # 1 \\* <b>"
    local.say(app.home, typed)
    reply(app.home, "echo", "So **take** 2*3*4 mg.")
    reply(app.home, "set", "Set: *one* __tablet__", "receipt")
    await app.go("/chat")
    shown = app.page.locator(".bubble > p")
    await expect(shown).to_have_text([typed, "So take 2*3*4 mg.", "Set: *one* __tablet__"])


async def a_reaction_lands_on_its_own_message(app):
    for key in ("first", "second"):
        reply(app.home, key, "Noted.")
    same = app.page.locator(".message", has_text="Noted.")
    await expect(same).to_have_count(2)
    await same.first.get_by_label("React").click()
    await app.press("👍", same.first)
    await expect(same.first.locator(".reaction")).to_have_count(1)
    await expect(same.last.locator(".reaction")).to_have_count(0)


async def stop_and_retry_name_their_run(app):
    home, [turn] = app.home, runs.running(app.home)
    background = runs.start(home, "command", "1", "Copy the photos")
    await app.shows("Copy the photos", app.page.locator("#running"))
    # The page has not heard yet that the turn is over.
    await app.page.evaluate("document.querySelector('main').removeAttribute('data-live')")
    runs.end(home, turn.id, "failed", "failed", "The model broke.")
    retry = f"Nothing is lost: send `retry {runs.short(home, turn.id)}` and I carry on from there."
    reply(home, "failed", f"I could not finish that. {retry}", "receipt", turn.id)
    await app.press("Stop", app.page.locator("#working"))
    await app.shows("That has ended already.", app.toast)
    assert not runs.is_stopped(home, background)

    await app.page.reload()
    await app.press("Stop: Copy the photos")
    await app.shows("Stopped “Copy the photos”.", app.toast)
    assert runs.is_stopped(home, background)
    await expect(app.main).not_to_contain_text("retry chat")
    await app.main.get_by_role("button", name="Retry").click()
    await app.shows("Carrying on with “2*3*4 mg", app.toast)
    assert runs.get(home, turn.id).status == "running"


async def an_approval_is_shown_whole_and_can_be_stopped(app):
    home, [turn] = app.home, runs.running(app.home, runs.CONVERSATION)
    action = f"Run: echo {'harmless ' * 600}; rm notes.md"
    approvals.ask(home, "call", turn, "bash", {}, action)
    await expect(app.page.locator(".bubble pre")).to_have_text(action)
    await expect(app.main).not_to_contain_text("approve a1")
    await app.main.get_by_role("button", name="Approve").click()
    await expect(app.toast).to_have_text("Approved.")
    await app.is_accessible()
    await app.page.locator("#running").get_by_role("button", name="Stop: Run: echo").click()
    await app.shows("Approved, then stopped.")
    assert approvals.under_way(home) == [] and not runs.is_stopped(home, turn.id)


async def earlier_and_later_go_on_from_the_same_place(app):
    for number in range(1, 91):
        reply(app.home, f"line{number}", f"Line {number}.")
    await app.shows("Line 90.")
    for link, line in (("Earlier", 50), ("Earlier", 10), ("Later", 11), ("Later", 51)):
        await app.follow(link, exact=True)
        await expect(app.page.get_by_text(f"Line {line}.")).to_be_in_viewport()


async def a_ring_is_seen_wherever_one_is(app):
    page, bar = app.page, app.page.locator("#ring")
    for text, path in (("Tea", "/chat"), ("Oven", f"/chat?before={messages.last_id(app.home) - 5}")):
        async with page.expect_response("**/events"):
            await app.go(path)
        if path == "/chat":
            await app.fill(text="A long draft\n" * 20)
            await expect(page.get_by_text("Line 90.")).to_be_in_viewport()
            last, box = [
                await one.bounding_box() for one in (page.get_by_text("Line 90."), page.locator("#say"))
            ]
            assert last["y"] < box["y"]
        await page.evaluate("scrollTo(0, 0)")
        await app.is_accessible()
        ring(app.home, text)
        await expect(bar.get_by_text(text)).to_be_in_viewport()
        do(app.home, "done", id="o1" if text == "Tea" else "o2")
        await expect(bar).to_be_empty()

    ring(app.home, "Tablets", "Bins", "Washing")
    do(app.home, "focus", duration="25m", text="Write the letter")
    await app.go("/")
    for wanted in (page.get_by_role("timer"), page.locator("#waiting .title").first):
        await expect(wanted).to_be_in_viewport(ratio=1)
    await app.is_accessible()


async def test_lists_and_memory(phone):
    await names_stay_as_typed(phone)
    await a_change_names_its_file_and_blames_nobody(phone)
    await a_pause_shows_and_ending_asks_first(phone)
    await a_watch_is_edited(phone)


async def names_stay_as_typed(app):
    await app.go("/lists/routines")
    await app.fill(await app.unfold("New routine"), name="Kid's school run", steps="Bags")
    await app.press("Save")
    await app.press("Start: Kid's school run")
    await app.shows("Kid's school run", app.page.locator(".session"))
    await app.press("Stop: Kid's school run")
    await expect(app.page.locator(".session")).to_have_count(0)
    names = ["Mum's birthday ideas", "Café list", "Work (shared)", "買い物"]
    await app.go("/lists/jobs")
    for name in names:
        await app.fill(await app.unfold("New job"), name=name, when="every Sunday at 6pm", prompt="Think")
        await app.press("Schedule it")
        await app.shows(name, app.page.locator("#rows"))
        assert calendars.check_name(app.home, name) == jobs.get(app.home, name).title == name
    for name in ("Mum's ideas (50/50)", "買い物"):
        await app.go("/memory")
        await app.fill(await app.unfold("New note"), name=name)
        await app.press("Start writing")
        await app.fill(text="Tea")
        await app.press("Save")
        await app.shows("Saved.", app.toast)
        await expect(app.page.locator("h1")).to_have_text(name)


async def a_change_names_its_file_and_blames_nobody(app):
    (app.home.workspace / "state/report.md").write_text("A background command wrote this.")
    await app.go("/memory/changes")
    await app.shows("It was changed", app.page.get_by_role("link", name="Report"))
    await app.follow("買い物", app.page.locator("li", has_text="You changed it"))
    await expect(app.page.locator(".path")).to_have_text("state/買い物.md")


async def a_pause_shows_and_ending_asks_first(app):
    name = do(app.home, "remind", when="every day at 8am", text="Tablets").about
    do(app.home, "pause", id=name, until="for 5 days")
    await app.go("/lists")
    await app.follow("Paused until")
    await app.is_accessible()
    await app.press("Resume")
    await app.shows("No longer paused: Tablets.", app.toast)
    await expect(app.page.locator("#paused")).to_have_count(0)
    await app.unfold("End the series")
    await app.press("Keep it")
    assert reminders.get(app.home, name).status == "open"
    await app.unfold("End the series")
    async with app.page.expect_navigation():
        await app.press("Yes, end the series")
    await expect(app.toast).to_contain_text("Tablets")
    await expect(app.toast).not_to_contain_text(TERMINAL_WORDS)
    assert reminders.get(app.home, name).status == "dropped"

    do(app.home, "quiet", until="2h")
    await app.go("/")
    await app.press("Resume: all reminders")
    await expect(app.page.locator("#quiet")).to_have_count(0)


async def a_watch_is_edited(app):
    do(app.home, "watch", url="https://pool.example/old", once=True)
    await app.go("/lists/watch?id=w1")
    await app.fill(url="https://pool.example/new", part="Prices", condition="it is cheaper")
    await app.press("Save")
    await app.shows("Watching https://pool.example/new,", app.toast)
    kept = [(watch.url, watch.part, watch.condition, watch.once) for watch in watches.listing(app.home)]
    assert kept == [("https://pool.example/new", "Prices", "it is cheaper", True)]


async def test_set_up_and_activity(phone):
    await a_zone_means_what_people_mean(phone)
    await a_deadline_today_has_its_place_in_the_day(phone)
    await set_up_speaks_of_its_own_fields(phone)
    await a_slow_check_says_so_and_an_address_gets_a_hint(phone)
    await runs_are_told_truly(phone)
    await what_was_set_up_can_be_shown_and_removed(phone)


async def a_zone_means_what_people_mean(app):
    step = app.page.locator("#zone")
    await expect(app.main.get_by_role("button", name="time zone: Europe/Athens")).to_be_visible()
    await app.go("/setup")
    await expect(step.locator(".ready")).to_have_count(0)
    await app.unfold("Time zone")
    await app.press("Use this device's time zone: Europe/Athens")
    await app.shows("Europe/Athens", step.locator("summary"))
    await expect(step.locator(".ready")).to_have_count(1)
    zones = {
        "GMT+5": ("Etc/GMT-5", "UTC+5"),
        "EST": ("America/New_York", "America/New York"),
        "UTC-8": ("Etc/GMT+8", "UTC-8"),
        "Delhi": ("Asia/Kolkata", "Asia/Kolkata"),
    }
    for typed, (key, name) in zones.items():
        await app.fill(zone=typed)
        await app.press("Save", step)
        await app.shows(f"{name}, where it is", step.locator("summary"))
        assert app.home.zone().key == key


async def a_deadline_today_has_its_place_in_the_day(app):
    do(app.home, "travel", zone=mid_morning())
    do(app.home, "remind", when="today at 16:00", text="Bins")
    do(app.home, "task", text="Hand in the form", due="today 14:00")
    do(app.home, "remind", when="today at 12:00", text="Lunch")
    await app.go("/")
    await expect(app.page.locator("#day .title")).to_have_text(["Lunch", "Hand in the form", "Bins"])
    await expect(app.main).not_to_contain_text("Any time today")
    await app.go("/chat")
    await app.fill(text="today")
    await app.press("Send")
    await app.shows(re.compile(r"Lunch.*Hand in the form.*Bins", re.DOTALL), app.page.get_by_role("log"))


async def set_up_speaks_of_its_own_fields(app):
    await app.go("/setup")
    step = await app.unfold("Budget")
    await app.fill(step, usd="lots")
    await app.press("Save", step)
    await app.shows("The budget cannot be 'lots'", step)
    await app.fill(step, usd="2,50")
    await app.press("Save", step)
    await app.shows("At most $2.50 a day", step)


async def a_slow_check_says_so_and_an_address_gets_a_hint(app):
    may_answer = asyncio.Event()

    async def not_found(request):
        await may_answer.wait()
        return web.Response(status=404)

    server = web.Application()
    server.router.add_route("*", "/{path:.*}", not_found)
    async with TestServer(server) as slow:
        await app.unfold("Model")
        form = await app.unfold("Use OpenAI or a local model")
        await app.fill(form, model="small", openai_base_url=f"http://127.0.0.1:{slow.port}")
        await app.press("Check and save", form)
        await app.shows(re.compile("[Cc]hecking"), form.get_by_role("status"))
        may_answer.set()
        await app.shows(f"Try http://127.0.0.1:{slow.port}/v1", form.get_by_role("alert"))
        await expect(form.get_by_role("alert")).not_to_contain_text(TERMINAL_WORDS)


async def runs_are_told_truly(app):
    home = app.home
    ended(home, "job", "Sort the photos", "completed", "halted", "it went round in circles")
    quiet = ended(home, "job", "Check the bins", "completed", "silent")
    tool_calls.plan(home, quiet, 0, 0, "set_reminder", "{}")
    spend.record(home, runs.get(home, quiet), "model", {}, 0.42)
    refused = "The model key was refused (401). Fix ANTHROPIC_API_KEY in the home's .env."
    tick = ended(home, "perch", "Tick", "failed", "failed", refused)
    runs.set_task(home, tick, (agenda := perch.plan(home)).title, agenda.points[0])
    await app.go("/activity")
    await app.shows("stopped before it was done", app.page.get_by_role("link", name="Sort the photos"))
    await app.shows("finished", app.page.get_by_role("link", name="Check the bins"))
    await app.shows("The model key was refused (401). Fix the key under Set-up.", app.page.locator("#health"))
    await expect(app.main).not_to_contain_text(agenda.points[0][:30])
    today = clock.local(time.time(), home.zone())
    await app.shows(f"{today:%a} {today.day} {today:%B}$0.42", await app.unfold("Each day's cost"))
    await app.is_accessible()
    await app.follow("Looked in by itself")
    await expect(app.main).not_to_contain_text(TERMINAL_WORDS)
    await expect(app.main.get_by_role("button", name="Retry")).to_be_visible()


async def what_was_set_up_can_be_shown_and_removed(app):
    async with TestServer(web.Application()) as ntfy:
        topic = "a-topic-with-a-long-name"
        secrets = {"anthropic_api_key": "never-sent-anywhere", "discord_token": "nor-is-this-one"}
        setup.save(app.home, **secrets, ntfy_url=f"http://127.0.0.1:{ntfy.port}/{topic}")
        await app.go("/setup")
        await app.unfold("Phone push")
        await app.press("Add a phone")
        await app.shows(topic)
        await app.is_accessible()
        await app.go("/setup")
        for step, what in (("Phone push", "ntfy"), ("Discord", "Discord"), ("Model", "the key")):
            await app.unfold(step)
            await app.press("Yes, remove it", await app.unfold(f"Remove {what}"))
            await app.shows(re.compile(f"{what} is removed", re.IGNORECASE), app.toast)
    settings = app.home.settings
    assert not (settings.ntfy_url or settings.discord_token or settings.anthropic_api_key)
