"""The protocols by which a model is asked. Each module here that defines `PROVIDER` adds one."""

import functools
import importlib
import pkgutil

from activities.model.providers.base import Provider
from activities.model.providers.library import Library
from activities.model.providers.messages_api import MessagesApi
from core.settings.servers import SERVERS


@functools.cache
def _all() -> list[Provider]:
    modules = (importlib.import_module(f"{__name__}.{one.name}") for one in pkgutil.iter_modules(__path__))
    written = [module.PROVIDER for module in modules if hasattr(module, "PROVIDER")]
    # The first with a prefix wins.
    return [*written, MessagesApi("anthropic:"), *map(Library, SERVERS.values())]


def provider_for(model: str) -> Provider:
    return max((one for one in _all() if model.startswith(one.prefix)), key=lambda one: len(one.prefix))
