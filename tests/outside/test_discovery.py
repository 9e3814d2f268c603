"""Commands start quickly, and still find all that the folders of state/ declare."""

import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

from state import commands
from state.commands import running
from state.commands.base import COMMANDS, QUICK

ROOT = Path(__file__).parents[2]


def test_each_late_name_is_a_function():
    sources = (path.read_text("utf-8") for path in ROOT.glob("state/*/*.py"))
    names = {name for source in sources for name in re.findall(r'\blate\(\s*"([^"]+)"', source)}
    assert names and all(callable(pkgutil.resolve_name(name)) for name in names)


def test_a_quick_command_is_declared_in_its_module_and_nowhere_else():
    found = {(c.name, c.function.__module__) for c in commands.every() if c.name in QUICK}
    assert found == set(QUICK.items())
    with pytest.raises(ValueError, match="Take it out of QUICK"):
        commands.command("log")(lambda request: None)


def test_a_file_in_the_folder_of_commands_is_found(tmp_path, monkeypatch):
    (tmp_path / "wave.py").write_text(
        "from state.commands import Reply, command\n\n@command('wave')\ndef wave(request): return Reply('Hi')\n"
    )
    before = list(commands.every())
    monkeypatch.setattr(commands, "__path__", [str(tmp_path)])
    running._load_own_folder.cache_clear()
    try:
        assert commands.find("wave").function(None).text == "Hi"
    finally:
        COMMANDS[:] = before
        sys.modules.pop("state.commands.wave", None)


def test_kinds_listeners_and_channels_import_nothing_heavy():
    program = """
import sys
from state.home import Home
from state.kinds import discovery
from state.messaging import channels
discovery.load("kind"), discovery.load("listeners"), channels.every(Home())
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, check=True)
    heavy = {"asyncio", "aiohttp", "pydantic", "temporalio", "state.memory.recall", "state.transfer.restore"}
    heavy.add("state.memory.copies")  # only forgetting needs it
    assert not heavy & set(loaded.stdout.decode().split())
