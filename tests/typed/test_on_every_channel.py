"""Who reads what, through `strix run`, on Discord and on the local channel of the terminal and the web app."""

import pytest

from drill.fakes.anthropic import call
from drill.fakes.discord import FakeDiscord
from drill.stage import Stage, until
from state.intake import outage
from state.reminders import occurrences
from state.tasks import tasks


@pytest.fixture(params=["discord", "local"])
async def chat(request, tmp_path, model):
    with FakeDiscord() as discord:
        remote = request.param == "discord"
        async with Stage(tmp_path / "home", model.env | (discord.env if remote else {})) as stage:
            await stage.start()
            yield Chat(stage, discord if remote else None)


class Chat:
    def __init__(self, stage, discord):
        self.stage, self.discord = stage, discord

    async def heard(self):
        return self.discord.texts() if self.discord else await self.stage.said()

    async def hears(self, words, after=0):
        async def arrived():
            return any(words in text for text in (await self.heard())[after:])

        await until(arrived)

    async def say(self, text, answer):
        before = len(await self.heard())
        if self.discord:
            self.discord.say(text)
        else:
            await self.stage.http("POST", "/messages", json={"text": text})
        await self.hears(answer, before)


async def test_typed_words_reach_the_right_reader(chat, model):
    home = chat.stage.home
    model.respond = lambda request: call("send_message", text="I am here.", done=True)
    await chat.stage.cli("remind", "in 1s", "pills")
    await chat.hears("pills")
    await chat.say("task: buy stamps", "On your list")
    await chat.say("drop it", "Let go: buy stamps")
    await chat.say("pause r1 until 9999-12-31", "years")
    await chat.say("focus 25m on the essay", "the essay")
    await chat.say("I accidentally doubled my tablets", "I am here.")
    assert "doubled my tablets" in model.requests[-1].text
    assert (occurrences.get(home, 1).status, tasks.page(home)) == ("open", [])
    if chat.discord:  # a slash command is something said, too
        chat.discord.command("task", text="post the card")
        await until(lambda: home.ledger.one("SELECT 1 FROM messages WHERE text LIKE '%post the card%'"))
        await chat.say("done", "Done: post the card")
    await chat.stage.cli("budget", "0")
    await chat.say("my chest hurts really bad", outage.UNREAD)
    await chat.say("mum just died", outage.UNREAD)
