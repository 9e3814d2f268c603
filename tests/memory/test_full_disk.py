"""A real full disk: a small tmpfs, inside bubblewrap."""

import json
import subprocess
import sys
from pathlib import Path

from state.host import programs

SCENE = """
import json, sys
from contextlib import suppress
from pathlib import Path
from activities import upkeep
from core.errors import StrixError
from state.transfer import backup
from state.memory import journal
from state.memory import recall
from state.memory.blocks import open_blocks
from state.memory.git import history
from state.memory.git.repo import Repo
from state.home import Home

disk = Path(sys.argv[1])
home = Home.open(disk / "home", {})
journal.append(home, "a", [], "before the boiler", "")
open_blocks(home).set("patterns", "before")
upkeep.before_turn(home)
recall.search(home, "boiler")
(home.workspace / "state/inbox.md").write_text("edited")
with suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
    while True:
        filler.write(bytes(4096))
errors = []
for attempt in (
    lambda: journal.append(home, "b", [], "x" * 4000, "y" * 4000),
    lambda: open_blocks(home).set("patterns", "during"),
    lambda: backup.backup(home, disk / "b.tar.gz"),
    lambda: history.log(home),
):
    try:
        attempt()
    except StrixError as error:
        errors.append(str(error))
upkeep.after_turn(home, "run", "A turn")
during = [open_blocks(home).get("patterns").value, [hit.text for hit in recall.search(home, "boiler")]]
(disk / "filler").unlink()
journal.append(home, "b", [], "after", "")
changes = history.log(home)
Repo.of(home).git("fsck", "--strict")
said = [json.loads(line)["user_stated"] for log in home.workspace.glob("state/logs/*") for line in log.open()]
print(json.dumps([errors, during, said, changes[0].files, [str(path) for path in disk.rglob(".strix-tmp*")]]))
"""


def test_a_full_disk_is_named_and_corrupts_nothing(tmp_path):
    small_disk = [programs.find("bwrap"), "--dev-bind", "/", "/", "--size", str(8 << 20), "--tmpfs", tmp_path]
    command = [*small_disk, sys.executable, "-c", SCENE, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    errors, during, said, committed, litter = json.loads(done.stdout)
    assert ["disk is full" in error for error in errors] == [True] * 4, errors
    assert during == ["before", ["before the boiler"]]
    assert said == ["before the boiler", "after"]
    assert (committed, litter) == (["state/inbox.md"], [])
