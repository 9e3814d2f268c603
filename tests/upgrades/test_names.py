"""Every Python name of the first release can still be imported, and takes the arguments that it took."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.offline
ROOT = Path(__file__).parents[2]

# In a process of its own, so that nothing has been imported under its new name yet.
CHECK = r"""
import dataclasses, importlib, inspect, re, sys

def find(module, name):
    found = importlib.import_module(module)
    for part in name.split("."):
        if dataclasses.is_dataclass(found) and part in found.__dataclass_fields__:
            return None
        if part in getattr(found, "model_fields", ()):
            return None
        found = getattr(found, part)
    return found

for line in open(sys.argv[1]).read().splitlines():
    module, name, old = re.fullmatch(r"([\w.]+):([\w.]+)(?:\((.*)\))?", line).groups()
    try:
        found = find(module, name)
    except (ImportError, AttributeError) as error:
        print(line, "->", error)
        continue
    if inspect.ismodule(found):  # a new module has taken its name
        print(line, "-> is now", found)
    if old is None or not callable(found):
        continue
    new = {n: p for n, p in inspect.signature(found).parameters.items() if n not in ("self", "cls")}
    named = [word for word in re.findall(r"\**\w+", old) if word[0] != "*"]
    open_ended = any(p.kind in (p.VAR_KEYWORD, p.VAR_POSITIONAL) for p in new.values())
    needed = [n for n, p in new.items() if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    kept = [n for n in new if n in named]
    if set(needed) - set(named) or (kept != named and not open_ended):
        print(line, "-> now takes", ", ".join(new))
"""


def test_each_released_name_is_there_with_its_arguments():
    names = ROOT / "tests/upgrades/format-5/names.txt"
    done = subprocess.run([sys.executable, "-c", CHECK, names], cwd=ROOT, capture_output=True, text=True)
    assert (done.stdout.splitlines(), done.returncode) == ([], 0), done.stderr


def test_an_old_name_is_the_new_module_and_records_answer_by_key(home):
    from state import reminders as old
    from state import runs
    from state.ledger import Ledger
    from state.schedule import reminders

    assert old is reminders and isinstance(home.ledger, Ledger)
    run = runs.get(home, runs.start(home, "exec", "1", "A title"))
    assert (run["title"], dict(run)["status"]) == ("A title", "running")
