"""Loading a skill's instructions and files on demand."""

import shlex

from activities.files import paging, search
from activities.tools.base import Call, tool
from core.errors import BadInput
from state.home import Home
from state.memory import skills
from state.workspace import workspace

FOLDER = "$SKILL_DIR"  # stands for the skill's own folder in its text
MOST_FILES = 50


@tool("read")
def skill(call: Call, name: str, file: str = "") -> str:
    """Load a skill when the tools alone do not tell you how, or one of its files."""
    found = skills.find(call.home, name)
    files = _files(call.home, found)
    if file:
        return _read(call.home, found, files, file.strip().removeprefix("./"))
    folder = f"skills/{found.name}" if found.own else shlex.quote(str(found.folder))
    others = [path for path in files if path.casefold() != skills.MANIFEST.casefold()][:MOST_FILES]
    listing = f"\n\n[Files in {folder}: {', '.join(others)}]" if others else ""
    return found.body.replace(FOLDER, folder) + listing


def _files(home: Home, found: skills.Skill) -> list[str]:
    if found.own:
        top = f"skills/{found.name}"
        return [path.removeprefix(f"{top}/") for path, _ in search.files(home, top)]
    paths = (path for path in found.folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    inside = (
        path for path in paths if path.resolve().is_relative_to(found.folder) and ".git" not in path.parts
    )
    return sorted(str(path.relative_to(found.folder)) for path in inside)


def _read(home: Home, found: skills.Skill, files: list[str], file: str) -> str:
    if file not in files:
        raise BadInput(f"{found.name} has no such file. It has: {', '.join(files[:MOST_FILES])}.")
    own_path = f"skills/{found.name}/{file}"
    text = search.text_of(
        workspace.read_bytes(home, own_path) if found.own else (found.folder / file).read_bytes()
    )
    if text is None:
        raise BadInput(f"{file} is not text.")
    whole = f"Page through {own_path} with read" if found.own else f"Read {found.folder / file} with bash"
    return text if len(text) <= paging.PAGE else f"{text[: paging.PAGE]}\n[Cut. {whole}.]"
