"""Steps of set-up that the terminal and the web app share."""

import json
import os
import subprocess
import sys
from dataclasses import fields, replace

from core.config import FIELDS, load_settings, variable_of, with_variables
from core.errors import BadInput, StrixError
from core.settings import Settings
from core.settings.model import ModelSettings
from core.settings.servers import VARIABLES
from core.text import one_line
from state.files.atomic import read_text, write_atomic
from state.home import Home


def save(home: Home, **settings: str) -> None:
    """Writes settings to .env. An empty one counts as not set."""
    path = home.root / ".env"
    values = {variable_of(name): value for name, value in settings.items()}
    write_atomic(path, with_variables(read_text(path, ""), values), mode=0o600)


def settings_with(home: Home, **values: str) -> Settings:
    """The settings as they would be with these saved. An empty value is the default."""
    now, variables = home.settings, {variable_of(name): value for name, value in values.items()}
    for variable, value in variables.items():
        if os.environ.get(variable, "").strip() not in ("", value):
            raise BadInput(f"{variable} is set where Strix is started, and that wins. Change it there.")
        if not value.isprintable():
            raise BadInput("That holds a line break or a hidden character. Copy it again.")
    then = load_settings(home.root, {**now.environ, **variables})
    if problems := [problem for problem in then.problems if problem not in now.problems]:
        raise BadInput(" ".join(problems))
    emptied = {name: FIELDS[name].default for name in values.keys() & FIELDS if not values[name]}
    return replace(then, environ={**then.environ, **variables}, **emptied)


def check_model(settings: Settings) -> str:
    given = {field.name: getattr(settings, field.name) for field in fields(ModelSettings)}
    environ = {name: settings.variable(name) for name in VARIABLES}
    return _in_a_child("drill.evaluation.check", settings, given | {"environ": environ})


def try_model(home: Home) -> str:
    """Plays the three scenarios. The child keeps the result, so that a closed page does not lose it."""
    given = {"root": str(home.root), "environ": dict(home.settings.environ)}
    return _in_a_child("drill.evaluation.trial", home.settings, given)


def _in_a_child(module: str, settings: Settings, given: object) -> str:
    """So that the caller never holds an SDK. It blocks."""
    command = [sys.executable, "-P", "-m", module]
    done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True)
    said = settings.redact(done.stdout.strip() or f"The check failed: {one_line(done.stderr[-200:], 200)}")
    if done.returncode:
        raise (BadInput if done.returncode == 2 else StrixError)(said)
    return said
