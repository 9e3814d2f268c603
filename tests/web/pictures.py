"""Saves a picture of every screen, to be looked at, and `web.png` for the README.

python -m tests.web.pictures FOLDER
"""

import asyncio
import re
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from PIL import Image, ImageDraw

from bot import local
from core import clock
from drill.fakes.anthropic import FakeModel, call, calls, error, say
from drill.stage import Stage, free_port, until
from state.calendars import calendars
from state.reminders import firing
from state.runs import runs, spend
from state.sources import store
from state.workspace import workspace
from tests.web.browsing import browsing, do

EMPTY = (
    *("/", "/chat", "/lists", "/lists/tasks", "/lists/routines", "/lists/jobs", "/lists/watches", "/memory"),
    *("/memory/changes", "/memory/forget", "/activity", "/setup"),
)
FULL = (
    *EMPTY,
    "/lists/reminder?id=r1",
    "/lists/task?id=t1",
    "/lists/job?id=weekly-review",
    "/memory?q=passport",
    "/memory/note?path=state/passport.md",
    "/memory/edit?path=state/passport.md",
    "/lists/watch?id=w2",
)
PLAN = (
    "Three things, and the first is small:\n\n1. **Passport form.** Find the photo, nothing more.\n"
    "2. Lunch with Sam.\n3. The dentist. I will say when to leave."
)


def mid_morning():
    """A zone where it is between ten and eleven."""
    return f"Etc/GMT{(datetime.now(UTC).hour - 10 + 14) % 24 - 14:+d}"


async def furnish(stage, model):
    home, today = stage.home, clock.local(time.time(), stage.home.zone()).replace(minute=0, second=0)
    do(home, "task", text="Fill in the passport form", first_step="find the photo", minutes=20, on="today")
    do(home, "task", text="Book the train for March", on="today", minutes=10)
    do(home, "task", text="Return the library books", due="in 5 days")
    do(home, "remind", when="today at 14:35", text="Leave for the dentist", important=True)
    do(home, "remind", when="every Friday at 19:00", text="Bins out")
    do(home, "job", name="weekly review", when="every Sunday at 6pm", prompt="Look over the week with me.")
    workspace.write_bytes(home, "state/routines/morning.md", b"- Shower (10m)\n- Breakfast (15m)\n- Keys\n")
    events = [
        f"BEGIN:VEVENT\nUID:{hour}\nDTSTART:{today:%Y%m%d}T{hour}00\nDURATION:PT45M\nSUMMARY:{title}\nEND:VEVENT\n"
        for hour, title in (("1230", "Lunch with Sam"), ("1500", "Dentist\nLOCATION:12 Mill Lane"))
    ]
    (file := home.root / "home.ics").write_text(f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n")
    store.ask(home, calendars.add(home, "Home", calendars.Address.read(str(file))).id)
    do(home, "watch", url=f"http://127.0.0.1:{free_port()}/pool")
    note = call("write", path="state/passport.md", content="# Passport\nIt runs out in June.\n")
    talk = {
        "Is it going to rain?": error(400, message="The request was refused"),
        "My passport runs out in June": calls(note, call("react", emoji="👍"), say("Written down.")),
        "I can't get started today. What matters?": say(PLAN),
    }
    for text, reply in talk.items():
        model.script(reply)
        local.say(home, text)
        await until(lambda: not runs.running(home))
    for back, usd in enumerate((0.31, 0.62, 0.48, 0.2, 0.9, 0.55, 0.4, 0.12, 0.66, 0.5, 0.74, 0.3, 0.44)):
        with clock.using(lambda back=back: time.time() - back * 86_400):
            spend.record(home, runs.latest(home, 1)[0], "model", {}, usd)


def take_tablets(home):
    """Five mornings of a repeat, one of them unanswered."""
    eight = clock.local(time.time(), home.zone()).replace(hour=8, minute=0, second=0)
    with clock.using(lambda: (eight - timedelta(days=4, hours=1)).timestamp()):
        do(home, "remind", when="every day at 8am", text="Morning tablets")
    for back, minutes in zip(range(4, -1, -1), (4, 12, 0, 2, 6), strict=True):
        due = (eight - timedelta(days=back)).timestamp()
        with clock.using(lambda due=due: due + 1):
            firing.ring_due(home)
        with clock.using(lambda at=due + minutes * 60: at):
            minutes and do(home, "done", id="r1")


async def shoot(stage, folder, state, paths):
    for size, scale in (("phone", 2), ("desktop", 1)):
        async with browsing(stage, size, device_scale_factor=scale) as app:
            for path in paths:
                await app.page.goto(app.address + path, wait_until="load")
                await snap(app, folder, state, re.sub(r"\W", "-", path.strip("/")) or "now")


async def snap(app, folder, state, name):
    for scheme in ("light", "dark"):
        await app.page.emulate_media(color_scheme=scheme)
        await app.page.screenshot(path=folder / f"{state}-{app.size}-{scheme}-{name}.png")


async def shoot_what_is_behind_a_click(stage, folder):
    for size in ("phone", "desktop"):
        async with browsing(stage, size) as app:
            for start, target in (("/memory/changes", "/memory/change?"), ("/activity", "/activity/run?")):
                await app.page.goto(app.address + start)
                await app.page.locator(f"a[href^='{target}']").first.click()
                await app.page.wait_for_url(f"**{target}*")
                await snap(app, folder, "deep", target.split("/")[-1].strip("?"))
            await app.page.goto(f"{app.address}/setup")
            for fold in range(await app.page.locator("[name=step]").count()):
                await app.page.locator("[name=step] > summary").nth(fold).click()
                await snap(app, folder, "deep", f"setup-{fold}")
            await app.page.context.clear_cookies()
            await app.page.goto(app.address)
            await snap(app, folder, "deep", "signed-out")


def for_the_readme(folder):
    names = ("full-phone-light-now", "focus-phone-dark-now", "full-phone-light-lists-tasks")
    shots = [Image.open(folder / f"{name}.png") for name in names]
    (width, height), gap = shots[0].size, 80
    sheet = Image.new("RGB", (3 * width + 4 * gap, height + 2 * gap), "#2b5f52")
    corners = Image.new("L", (width, height))
    ImageDraw.Draw(corners).rounded_rectangle((0, 0, width, height), 56, 255)
    for place, shot in enumerate(shots):
        sheet.paste(shot, (gap + place * (width + gap), gap), corners)
    sheet.thumbnail((1600, 1600), Image.Resampling.LANCZOS)
    sheet.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).save(
        folder / "web.png", optimize=True
    )


async def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as root:
        async with (
            FakeModel() as model,
            Stage(Path(root) / "home", {"STRIX_TIME_ZONE": mid_morning()}) as stage,
        ):
            await stage.start()
            await shoot(stage, folder, "empty", EMPTY)
            await stage.stop()
            take_tablets(stage.home)
            stage.env |= model.env
            await stage.start()
            await furnish(stage, model)
            await shoot(stage, folder, "full", FULL)
            await shoot_what_is_behind_a_click(stage, folder)
            do(stage.home, "routine", name="morning", by="in 40 minutes")
            await shoot(stage, folder, "routine", ("/",))
            do(stage.home, "drop", id="s1")
            with clock.using(lambda: time.time() - 7 * 60):
                do(stage.home, "focus", duration="25m", text="Fill in the passport form")
            await shoot(stage, folder, "focus", ("/",))
            do(stage.home, "remind", when="in 1 second", text="Move the washing to the dryer")
            await shoot(stage, folder, "ringing", ("/", "/chat"))
            async with browsing(stage, "phone") as app:
                await app.page.wait_for_function("() => navigator.serviceWorker.controller")
                await stage.stop()
                await app.page.reload()
                await snap(app, folder, "deep", "offline")
    for_the_readme(folder)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
