"""A Python environment for a checkout, so that checks need no network.

Installing runs the checkout's build backend with the host's rights. So it is only ever given code that the
owner has merged, never the agent's.
"""

import importlib.util
import subprocess
import sys
import tomllib
from pathlib import Path

from activities.changes.git import remove
from core.errors import BadInput, StrixError
from state.files.atomic import read_text, version_of

SECONDS = 1800
_READY = ".ready"


def requirements_of(checkout: Path) -> str:
    """The same for two checkouts that need the same environment."""
    try:
        project = tomllib.loads(read_text(checkout / "pyproject.toml"))
    except (OSError, ValueError) as error:
        raise BadInput(f"The repository has no readable pyproject.toml ({error}). Is it Strix's?") from None
    needs = {key: value for key, value in project.items() if key != "tool"}
    return version_of(f"{needs}{read_text(checkout / 'constraints.txt', '')}{sys.version}")


def prepare(checkout: Path, folder: Path, *, extras: bool) -> Path:
    """The Python of an environment in `folder`, which is kept until the requirements change."""
    prefix = folder / requirements_of(checkout)
    python = prefix / "bin" / "python"
    if not (prefix / _READY).exists():
        remove(folder)
        _run(checkout, sys.executable, "-P", "-m", "venv", *(["--without-pip"] if _has_uv() else []), prefix)
        install(checkout, python, extras=extras)
        (prefix / _READY).touch()
    return python


def install(checkout: Path, python: Path, *, extras: bool = False) -> None:
    optional = tomllib.loads(read_text(checkout / "pyproject.toml")).get("project", {})
    names = ",".join(optional.get("optional-dependencies", {})) if extras else ""
    pinned = ["--constraint", "constraints.txt"] if (checkout / "constraints.txt").exists() else []
    what = ["--quiet", *pinned, "--editable", f".[{names}]" if names else "."]
    if _has_uv():
        try:
            return _run(
                checkout, sys.executable, "-P", "-m", "uv", "pip", "install", "--python", python, *what
            )
        except StrixError:  # uv is quicker, but only pip knows the mirrors in pip's own settings
            _run(checkout, python, "-P", "-m", "ensurepip")
    return _run(checkout, python, "-P", "-m", "pip", "install", "--disable-pip-version-check", *what)


def _has_uv() -> bool:
    return importlib.util.find_spec("uv") is not None


def _run(checkout: Path, *command: str | Path) -> None:
    try:
        done = subprocess.run(
            command, cwd=checkout, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        raise StrixError("Installing the libraries took more than half an hour. Try again.") from None
    if done.returncode:
        raise StrixError(f"Could not install the libraries: {(done.stdout + done.stderr).strip()[-800:]}")
