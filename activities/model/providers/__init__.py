"""The protocols by which a model is asked. Each module here that defines `PROVIDER` adds one."""

import functools
import importlib
import pkgutil

from activities.model.providers.base import Provider


@functools.cache
def _all() -> list[Provider]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return [module.PROVIDER for module in modules if hasattr(module, "PROVIDER")]


def provider_for(model: str) -> Provider:
    return max((one for one in _all() if model.startswith(one.prefix)), key=lambda one: len(one.prefix))
