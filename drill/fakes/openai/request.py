"""A Chat Completions request as the fake received it."""

import json

from drill.fakes.anthropic.replies import Json
from drill.fakes.anthropic.request import BYTES_PER_TOKEN, MEDIA_TOKENS, Request, blocks_of, text_of


class ChatRequest(Request):
    @property
    def messages(self) -> list[Json]:
        return self.body["messages"]

    @property
    def step(self) -> int:
        return sum(message["role"] == "assistant" for message in self.messages)

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (text_of(message.get("content")) for message in self.messages)))

    @property
    def _newest(self) -> list[Json]:
        """The messages since the model last spoke."""
        messages = self.messages
        spoke = [
            index for index, message in enumerate(messages) if message["role"] in ("assistant", "system")
        ]
        return messages[max(spoke, default=-1) + 1 :]

    @property
    def last_text(self) -> str:
        return "\n".join(text_of(message["content"]) for message in self._newest)

    @property
    def results(self) -> list[Json]:
        return [message for message in self._newest if message["role"] == "tool"]

    @property
    def tools(self) -> list[str]:
        return [tool["function"]["name"] for tool in self.body.get("tools", ())]

    @property
    def media(self) -> list[Json]:
        parts = (part for message in self.messages for part in blocks_of(message.get("content")))
        return [part for part in parts if part["type"] != "text"]

    @property
    def tokens(self) -> int:
        words = self.size - sum(len(json.dumps(part)) for part in self.media)
        return words // BYTES_PER_TOKEN + MEDIA_TOKENS * len(self.media)
