"""Every prefix that pydantic-ai serves. The modules beside this one import it, so they are loaded late."""

from collections.abc import AsyncGenerator
from typing import Any

from activities.model.faults import Endpoint, Fault
from activities.model.providers.base import Draft, Json, Provider
from core.settings import Settings
from core.settings.servers import Server


class Library(Provider):
    name = "openai"

    def __init__(self, server: Server) -> None:
        self.server, self.prefix = server, f"{server.name}:"
        self.key_variable, self.url_variable = server.key_variable, server.url_variable

    def url(self, settings: Settings) -> str:
        return settings.variable(self.url_variable) or self.server.url

    def options(self, settings: Settings) -> Json:
        key = settings.variable(self.key_variable) or "none"  # a local server needs none, but the SDK does
        return {"api_key": key, "base_url": self.url(settings)}

    def connect(self, options: Json) -> Any:
        return _asking().Client(**options)

    def stream(self, client: Any, request: Json) -> AsyncGenerator[Draft, None]:
        return _asking().stream(self.server.name, client, request)

    def classify(self, error: Exception, model: str) -> Fault:
        return _asking().fault_of(error, Endpoint(model, self.key_variable, self.url_variable))

    async def describe(self, client: Any, model: str) -> Json | None:
        with_key = {"security": {"bearer_auth": True}}
        listed = (await client.get("/models", cast_to=object, options=with_key))["data"] or []
        if len(listed) == 1 and listed[0].get("owned_by") == "llamacpp":  # it answers to any name
            return listed[0]
        names = (model, f"models/{model}", f"{model}:latest")  # as Gemini and Ollama list them
        return next((entry for entry in listed if entry.get("id") in names), None)


def _asking() -> Any:
    from activities.model.providers.library import asking

    return asking
