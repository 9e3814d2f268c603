"""The stable start of every request: tools, system prompt, skill index and blocks, ending at a cache mark."""

import functools
from importlib.resources import files
from typing import Any

from state.home import Home
from state.memory import skills
from state.memory.prompt_budget import Shown


@functools.cache
def _system_prompt() -> str:
    return (files("state") / "prompt.md").read_text(encoding="utf-8")


def build(home: Home, tools: list[dict[str, Any]], blocks: list[Shown]) -> dict[str, Any]:
    mark = {"cache_control": {"type": "ephemeral", "ttl": home.settings.cache_ttl}}
    memory = "\n".join(f'<block label="{_label(block)}">\n{block.text}\n</block>' for block in blocks)
    return {
        "tools": tools,
        "system": [
            # A mark of its own, so that a changed block leaves all before it in the cache.
            {"type": "text", "text": f"{_system_prompt()}\n# Skills\n{skills.index(home)}", **mark},
            {"type": "text", "text": home.settings.redact(f"# Memory blocks\n{memory}"), **mark},
        ],
    }


def _label(block: Shown) -> str:
    return block.path.removeprefix("blocks/").removesuffix(".md")
