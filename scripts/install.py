"""The slow path of scripts/run: makes .venv and installs the checkout into it, at the pinned versions."""

import fcntl
import os
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
STAMP = VENV / ".installed"


def works(*command: str | Path, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else None
    try:
        done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    except OSError:
        return False
    return done.returncode == 0


def install() -> None:
    has_pip = works(PYTHON, "-m", "pip", "--version", quiet=True)
    if not has_pip and not works(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit("Could not create .venv. On Debian or Ubuntu, run `sudo apt install python3-venv` first.")
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    pinned = ("--constraint", "constraints.txt")
    # uv is several times faster, but only pip knows the mirrors and certificates in pip's own settings.
    uv = (PYTHON, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", PYTHON)
    if works(*pip, *pinned, "uv", quiet=True) and works(*uv, *pinned, "--editable", ".", quiet=True):
        return
    if not works(*pip, *pinned, "--editable", "."):
        sys.exit("Could not install Strix's libraries; the cause is above. Fix it and run this again.")


def compile_sources() -> None:
    """Where Python may not write bytecode by itself, every command would otherwise compile them anew."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        works(PYTHON, "-m", "compileall", "-q", package, quiet=True)


def main(wanted: str) -> None:
    fcntl.flock(os.open(ROOT, os.O_RDONLY), fcntl.LOCK_EX)  # two first runs at once would share one .venv
    ready = PYTHON.exists() and (VENV / "bin" / "strix").exists()
    if ready and STAMP.exists() and STAMP.read_text() == wanted:
        return
    print("Installing Strix into .venv (only this once)...", flush=True)
    install()
    compile_sources()
    STAMP.write_text(wanted)


if __name__ == "__main__":
    main(sys.argv[1])
