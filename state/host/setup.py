"""Steps of set-up that the terminal and the web app share."""

import json
import os
import subprocess
import sys
from dataclasses import fields, replace
from zoneinfo import ZoneInfo, available_timezones

from core.clock import load_zone
from core.config import FIELDS, env_name, load_settings, with_variables
from core.errors import BadInput, StrixError
from core.settings import Settings
from core.settings.model import ModelSettings
from core.text import one_line
from state.files.atomic import read_text, write_atomic
from state.home import Home


def save(home: Home, **settings: str) -> None:
    """Writes settings to .env. An empty one counts as not set."""
    path = home.root / ".env"
    values = {env_name(FIELDS[name]): value for name, value in settings.items()}
    write_atomic(path, with_variables(read_text(path, ""), values), mode=0o600)


def settings_with(home: Home, **values: str) -> Settings:
    """The settings as they would be with these saved. An empty value is the default."""
    now, variables = home.settings, {env_name(FIELDS[name]): value for name, value in values.items()}
    for variable, value in variables.items():
        if os.environ.get(variable, "").strip() not in ("", value):
            raise BadInput(f"{variable} is set where Strix is started, and that wins. Change it there.")
        if not value.isprintable():
            raise BadInput("That holds a line break or a hidden character. Copy it again.")
    then = load_settings(home.root, {**now.environ, **variables})
    if problems := [problem for problem in then.problems if problem not in now.problems]:
        raise BadInput(" ".join(problems))
    return replace(then, **{name: FIELDS[name].default for name, value in values.items() if not value})


def zone_named(typed: str) -> ZoneInfo:
    """Finds a zone by its full name or by its city."""
    city = "/" + typed.strip().casefold().replace(" ", "_")
    zones = (zone for zone in available_timezones() if f"/{zone}".casefold().endswith(city))
    return load_zone(min(zones, key=len, default=typed))


def check_model(settings: Settings) -> str:
    """`activities.model.check`, in a child process so that the caller never holds an SDK. It blocks."""
    given = json.dumps({field.name: getattr(settings, field.name) for field in fields(ModelSettings)})
    command = [sys.executable, "-P", "-m", "activities.model.check"]
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    said = settings.redact(done.stdout.strip() or f"The check failed: {one_line(done.stderr[-200:], 200)}")
    if done.returncode:
        raise (BadInput if done.returncode == 2 else StrixError)(said)
    return said
