"""A strict fake of a Chat Completions server, served over HTTP to the real SDK.

It is scripted with the replies of `drill.fakes.anthropic`, so that one test can run against both:

async with FakeChatModel() as model:  # then give Strix model.env
    model.script(call("read", path="state/inbox.md"), say("Two things are in there."))
"""

from drill.fakes.openai.server import FakeChatModel

__all__ = ["FakeChatModel"]
