"""Set-up that must reach a server runs as a `strix` command, since the web app may not import activities."""

import os
import subprocess

from core.errors import BadInput
from core.launching import STRIX
from core.text import one_line
from state.home import Home


def run(home: Home, *words: str, stdin: str) -> None:
    """Secrets go by `stdin`, where no other program can see them. It blocks."""
    env = {**os.environ, "STRIX_HOME": str(home.root)}
    done = subprocess.run([*STRIX, *words], input=stdin, capture_output=True, text=True, env=env)
    if done.returncode:
        raise BadInput(one_line(done.stderr.rpartition("strix: ")[2], 500))
