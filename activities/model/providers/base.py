"""What a provider is. Requests and replies have the form of Anthropic's Messages API, in which transcripts
are stored; a provider of another protocol translates on the way out and in."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from types import ModuleType
from typing import Any

from activities.model.faults import Endpoint, Fault, of_error
from core import lazy_import
from core.settings import Settings

Json = dict[str, Any]


class Draft(ABC):
    """A reply, as far as it has come."""

    @abstractmethod
    def message(self) -> Json:
        """Its `content`, `usage` and, once it is whole, `stop_reason`."""


class Provider(ABC):
    """A module that defines one is imported by every worker, so it must not import its SDK at the top."""

    name: str  # of its SDK's package, and in traces
    prefix: str  # what stands before the name of a model that it serves
    key_variable: str
    url_variable: str

    @property
    def sdk(self) -> ModuleType:
        return lazy_import.package(self.name)

    @abstractmethod
    def url(self, settings: Settings) -> str:
        """The address of its server."""

    @abstractmethod
    def options(self, settings: Settings) -> Json:
        """The arguments of its client. When they change, a new one is made."""

    @abstractmethod
    def connect(self, options: Json) -> Any:
        """Makes the client. It may block."""

    @abstractmethod
    def stream(self, client: Any, request: Json) -> AsyncGenerator[Draft, None]:
        """Asks, and yields the draft once the server has accepted the request and whenever it grows."""

    @abstractmethod
    async def describe(self, client: Any, model: str) -> Json | None:
        """What the server's list of models says of this one, which is free to ask; None if it is not listed."""

    def runs_tools(self, model: str) -> bool:
        """Whether it takes the tools that are run on the provider's side, such as web search."""
        return False

    def missing(self, settings: Settings, model: str) -> str:
        """What must be set before the model can be asked; empty if nothing."""
        return settings.missing_for(model)

    def classify(self, error: Exception, model: str) -> Fault:
        return of_error(error, self.sdk, Endpoint(model, self.key_variable, self.url_variable))
