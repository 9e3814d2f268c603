"""The changing part of a turn's context. Every section is bounded, so the prompt does not grow with the home."""

import functools
import importlib
import pkgutil
from types import ModuleType

from activities.context import sections
from core.text import titled
from state.home import Home
from state.memory.prompt_budget import Shown
from state.runs.runs import Run


@functools.cache
def _sections() -> list[ModuleType]:
    names = (f"{sections.__name__}.{module.name}" for module in pkgutil.iter_modules(sections.__path__))
    return sorted(map(importlib.import_module, names), key=lambda module: module.ORDER)


def build(home: Home, run: Run, files: list[Shown]) -> str:
    core = titled("Core files", [f'<file path="{file.path}">\n{file.text}\n</file>' for file in files])
    parts = {module: module.section(home, run) for module in _sections() if hasattr(module, "section")}
    for module in _sections():
        if module not in parts:
            parts[module] = module.remainder(home, run, sections.AlreadyShown(core, *parts.values()))
    return home.settings.redact("\n\n".join(filter(None, [core, *map(parts.get, _sections())])))
