"""Strict fakes of Chat Completions servers and of the Responses API, served over HTTP to the real SDK.

They are scripted with the replies of `drill.fakes.anthropic`, so that one test can run against all:

async with FakeChatModel() as model:  # then give Strix model.env
    model.script(call("read", path="state/inbox.md"), say("Two things are in there."))
"""

from drill.fakes.openai.responses import FakeResponsesModel
from drill.fakes.openai.server import FakeChatModel

__all__ = ["FakeChatModel", "FakeResponsesModel"]
