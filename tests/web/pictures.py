"""Saves a picture of every screen, to be looked at, and `web.png` for the README.

python -m tests.web.pictures FOLDER [phone] [desktop]
"""

import asyncio
import re
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw

from bot import local
from core import clock
from drill.fakes.anthropic import FakeModel, call, calls, error, say
from drill.stage import Stage, until
from state.reminders import open_reminders
from state.runs import runs, spend
from tests.web import every_screen
from tests.web.browsing import SIZES, browsing, do

PLAN = (
    "Three things, and the first is small:\n\n1. **Passport form.** Find the photo, nothing more.\n"
    "2. Lunch with Sam.\n3. The dentist. I will say when to leave."
)
FOR_THE_README = ("full-phone-light-now", "focus-phone-dark-now", "full-phone-light-lists-tasks")


async def talk(home, model):
    note = call("write", path="state/passport.md", content="# Passport\nIt runs out in June.\n")
    replies = {
        "Is it going to rain?": error(400, message="The request was refused"),
        "My passport runs out in June": calls(note, call("react", emoji="👍"), say("Written down.")),
        "I can't get started today. What matters?": say(PLAN),
    }
    for text, reply in replies.items():
        model.script(reply)
        local.say(home, text)
        await until(lambda: not runs.running(home))
    for back, usd in enumerate((0.31, 0.62, 0.48, 0.2, 0.9, 0.55, 0.4, 0.12, 0.66, 0.5, 0.74, 0.3, 0.44)):
        with clock.using(lambda back=back: time.time() - back * 86_400):
            spend.record(home, runs.latest(home, 1)[0], "model", {}, usd)


async def snap(app, folder, state, name):
    """The dark one is of the first screenful. The light one shows the whole page, unless it is for the README."""
    for scheme in ("light", "dark"):
        file = f"{state}-{app.size}-{scheme}-{name}"
        await app.page.emulate_media(color_scheme=scheme)
        if file in FOR_THE_README:
            await app.page.screenshot(path=folder / f"readme-{file}.png")
        await app.page.screenshot(path=folder / f"{file}.png", full_page=scheme == "light", scale="css")


async def shoot(app, folder, state, paths):
    async for path in every_screen.visit(app, paths):
        await snap(app, folder, state, re.sub(r"\W", "-", path.strip("/")) or "now")


async def shoot_set_up(app, folder):
    await app.go("/setup")
    for number, step in enumerate(await app.page.locator("[name=step] > summary").all()):
        await step.click()
        await snap(app, folder, "deep", f"setup-{number}")


async def shoot_timers_and_rings(app, folder):
    home = app.home
    do(home, "routine", name="morning", by="in 40 minutes")
    await shoot(app, folder, "routine", ["/"])
    do(home, "drop", id="s1")
    with clock.using(lambda: time.time() - 7 * 60):
        do(home, "focus", duration="25m", text="Fill in the passport form")
    await shoot(app, folder, "focus", ["/", "/chat"])
    for text in ("Move the washing to the dryer", "Take the bread out"):
        do(home, "remind", when="in 1 second", text=text, important=True)
    await until(lambda: open_reminders.count(home, "waiting") == 2)
    await app.shows("bread", app.page.locator("#ring"))
    await snap(app, folder, "ringing", "chat")
    await shoot(app, folder, "ringing-focus", ["/"])
    do(home, "drop", id="s2")
    await shoot(app, folder, "ringing", ["/"])


async def shoot_while_away(app, folder):
    await app.go("/chat")
    await app.stage.stop()
    for text in ("The dose is 550", "And ring the vet"):
        await app.fill(text=text)
        await app.press("Send")
    await app.page.get_by_label("Attach files").set_input_files(__file__)
    await app.shows("out of reach", app.page.locator("#connection"))
    await snap(app, folder, "deep", "queue")
    await app.page.reload()
    await snap(app, folder, "deep", "offline")


def for_the_readme(folder):
    shots = [Image.open(folder / f"readme-{name}.png") for name in FOR_THE_README]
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


async def shoot_all(folder, size):
    with tempfile.TemporaryDirectory() as root:
        settings = {"STRIX_TIME_ZONE": every_screen.mid_morning(), "STRIX_PERCH_MINUTES": "0"}
        async with FakeModel() as model, Stage(Path(root) / "home", settings) as stage:
            await stage.start()
            async with browsing(stage, size, device_scale_factor=2) as app:
                await shoot(app, folder, "empty", every_screen.EMPTY)
                await stage.stop()
                every_screen.furnish(stage.home)
                stage.env |= model.env
                await stage.start()
                await every_screen.get_an_invitation(app)
                await talk(stage.home, model)
                await shoot(app, folder, "full", every_screen.FULL)
                await shoot_set_up(app, folder)
                await shoot_timers_and_rings(app, folder)
                await shoot_while_away(app, folder)


if __name__ == "__main__":
    (target := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for wanted in sys.argv[2:] or SIZES:
        asyncio.run(shoot_all(target, wanted))
        if wanted == "phone":
            for_the_readme(target)
