"""The drill's last phase: the whole of Strix is killed and left dead, and the phone must ring all the same."""

import json
from contextlib import suppress
from pathlib import Path

from drill.fakes.discord import FakeDiscord
from drill.ntfy import Phone, PushServer
from drill.stage import Stage, until
from drill.tally import Line

WHAT = "Reminders with the machine off"
TEXT, LATER = "Take the morning pills", "Hello again"
SETTINGS = {"STRIX_STANDBY_SECONDS": "1", "STRIX_DOWN_HOURS": "0", "STRIX_PERCH_MINUTES": "0"}


async def run(folder: Path) -> Line:
    """It rings once, Done is pressed, and Strix comes back to find it done and says nothing more of it."""
    with FakeDiscord() as discord:
        async with PushServer(folder / "ntfy") as server:
            phone = Phone(server)
            async with Stage(folder / "off", discord.env | phone.env | SETTINGS) as stage:
                if not await _rings_while_dead(stage, phone):
                    return Line(WHAT, 1, ["the standby ring"], [])
                await phone.press((await phone.rings())[0], "Done")
                await stage.start()
                lost = [] if await _is_done(stage) else ["the press of Done"]
                # Posts keep their order, so once this has come, no second ring is on its way.
                await stage.cli("remind", "in 1 second", LATER)
                await until(lambda: any(LATER in text for text in discord.texts()))
                pushed = [ring["message"] for ring in (await phone.rings())[1:]]
                again = [text for text in pushed + discord.texts() if TEXT in text]
                return Line(WHAT, 1, lost, ["a second ring" for _ in again])


async def _rings_while_dead(stage: Stage, phone: Phone) -> bool:
    await stage.start()
    await stage.cli("remind", "in 12 seconds", TEXT, "--important")
    with suppress(TimeoutError):
        await until(phone.parked, 10, 0.1)
        stage.kill()
        return bool(await until(phone.rings, 60, 0.2))
    return False


async def _is_done(stage: Stage) -> bool:
    async def none_is_open() -> bool:
        return json.loads((await stage.cli("reminders", "--json")).stdout) == []

    with suppress(TimeoutError):
        return await until(none_is_open, 30, 0.5)
    return False
