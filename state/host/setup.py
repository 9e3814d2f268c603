"""Steps of set-up that the terminal and the web app share."""

import json
import subprocess
import sys
from dataclasses import fields
from zoneinfo import ZoneInfo, available_timezones

from core.clock import load_zone
from core.config import FIELDS, env_name, with_variables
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


def zone_named(typed: str) -> ZoneInfo:
    """By its full name or its city."""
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
