"""kill -9 in mid-turn repeats nothing, whichever protocol the model speaks."""

import pytest

from drill.fakes.anthropic import FakeModel, call, calls, hang, say
from drill.fakes.openai import FakeChatModel, FakeResponsesModel
from drill.stage import until
from state.reminders import open_reminders


@pytest.fixture(
    params=[FakeModel, FakeResponsesModel, lambda: FakeChatModel("gemini")],
    ids=["messages", "responses", "chat"],
)
async def model(request):
    async with request.param() as fake:
        yield fake
    assert fake.refused == []


async def test_only_the_call_in_flight_is_made_again(stage, model):
    first = calls(call("send_message", text="On it."), call("set_reminder", text="tea", when="in 2 hours"))
    model.script(first, hang(), say("Finished."))
    await stage.start()
    await stage.http("POST", "/messages", json={"text": "tea later"})
    await until(lambda: len(model.requests) == 2)
    assert stage.kill("worker")

    async def finished():
        said = await stage.said()
        return "Finished." in said and said

    said = await until(finished, 120)
    assert ["\n".join(said).count(part) for part in ("On it.", "Reminder r1", "Finished.")] == [1, 1, 1]
    assert len(open_reminders.listing(stage.home)) == 1
    assert [request.step for request in model.requests] == [0, 1, 1]
    assert model.requests[1].body == model.requests[2].body
