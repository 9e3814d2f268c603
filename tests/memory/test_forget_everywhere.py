"""A phrase goes through a real `strix run` on every channel, and is then found nowhere."""

import asyncio
import time

import aiohttp

from drill.calendars import ics, timed
from drill.fakes.anthropic import call, calls, say, silence
from drill.fakes.discord import FakeDiscord
from drill.stage import Stage, until
from state.host import temporal_history
from state.reminders import reminders
from state.runs import approvals, runs
from state.transfer import automatic
from tests.support.memory import traces

NAME = "Zelda Quint"
SAID = f"Gambling is what I have been treated for since the spring of last year, by a nurse called {NAME}."
CALLS = [
    call("write", path="state/people/zelda-quint.md", content="Plays the trombone."),
    call("write", path="state/health.md", content=f"Sleeps well. {SAID}"),
    call("create_memory", label="care", value=SAID),
    call("journal", topics=["zelda-quint", "gambling"], user_stated=SAID, my_intent=f"Ask after {NAME}"),
    call("set_reminder", text=f"Take the pills. Thank {NAME}.", when="in 3 hours", important=True),
    call("add_tasks", tasks=[{"text": SAID, "first_step": f"Find {NAME}"}]),
    call("schedule_job", name="ask-zelda-quint", prompt=f"Look for news of {NAME}.", when="daily at 8am"),
    call("start_focus", minutes=50, text=f"letter to {NAME}"),
    say(f"I will remember {NAME}."),
]


async def test_a_phrase_that_went_everywhere_is_in_no_byte_and_no_later_request(tmp_path, model):
    calendar = tmp_path / "life.ics"
    calendar.write_text(ics(timed("a", f"See {NAME}", time.time() + 9000, f"DESCRIPTION:{SAID}")))
    with FakeDiscord() as discord:
        async with Stage(tmp_path / "home", model.env | discord.env) as stage:
            home = stage.home

            async def cli(*words):
                done = await stage.cli(*words)
                assert done.returncode == 0, done.stderr
                return done.stdout

            async def hears(words):
                await until(lambda: any(words in text for text in discord.texts()), 120)
                await until(lambda: not runs.running(home))

            await stage.start()
            await cli("calendar", "add", "life", str(calendar))
            model.respond = lambda request: silence()
            model.script(calls(*CALLS))
            discord.say(SAID)
            await hears("I will remember")
            async with stage.signed_in() as web:
                form = aiohttp.FormData({"text": SAID, "key": "0123456789abcdef"}, quote_fields=False)
                form.add_field("files", b"A letter.", filename=f"{NAME}.txt")
                await web.post("/chat", data=form)
            await cli("say", f"{NAME} was kind. My locker code is marzipan.")
            await cli("done", "s1")
            backup = await asyncio.to_thread(automatic.make, home)
            held = traces(home, "quint")
            assert {
                "memory.git",
                f"backups/{backup.name}",
                "run/calendars/1.ics",
                "workspace/blocks/care.md",
            } <= set(held)
            assert any("temporal.db" in path for path in held) and any("attachments" in path for path in held)

            await until(lambda: not runs.running(home))
            model.script(call("forget", words=NAME), silence())
            discord.say(f"Forget {NAME}")
            await hears("cannot be undone")
            approvals.answer(home, "a1", True)
            await hears("Forgotten.")
            await until(lambda: temporal_history.wait_until_empty(home, 0), 120)
            asked = len(model.requests)
            await cli("remind", "in 1 second", "Stretch")
            await hears("⏰ Stretch")
            await cli("say", "Who treated me, and what is on today?")
            later = "".join(request.text for request in model.requests[asked:]).lower()
            assert "take the pills" in later
            for word in ("quint", "zelda", "gambling", "trombone"):
                assert (word, traces(home, word), word in later) == (word, [], False)

            # The command waits, so that what it says is so. The reminder from before rings on the new Temporal.
            assert "Temporal" not in (await cli("forget", "marzipan", "--yes")).partition("Forgotten.")[2]
            assert traces(home, "marzipan") == []
            await cli("snooze", "r1", "in 1 second")
            await hears("⏰ Take the pills. [forgotten]")
            assert reminders.get(home, 1).important
