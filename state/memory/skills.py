"""Skills in the Agent Skills format: the built-in ones, shadowed by the agent's own of the same name."""

import functools
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from core.errors import BadInput, StrixError
from core.text import decode, nearest, one_line
from state.files.atomic import read_text, version_of
from state.home import Home
from state.workspace import workspace

BUILT_IN = Path(__file__).resolve().parents[2] / "skills"
MANIFEST = "SKILL.md"
LARGEST_MANIFEST = 200_000
LONGEST_DESCRIPTION = 2_000  # the format allows 1,024, but published skills go past that
INDEX_CHARACTERS = 8_000  # every request pays for the index, so past this only names are listed

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    folder: Path
    own: bool  # it is in the workspace: neither built in nor linked


_known: dict[Path, tuple[object, Skill | str]] = {}  # by folder: its manifest's stamp, and what it held


def index(home: Home) -> str:
    """A line a skill, the same bytes until one changes. Tells the owner once of each broken one."""
    skills, broken = load(home)
    for name, problem in broken.items():
        _report(home, name, problem)
    lines, room = [], INDEX_CHARACTERS
    for skill in skills.values():
        room -= len(skill.name) + len(skill.description)
        lines.append(f"- {skill.name}: {skill.description}" if room > 0 else f"- {skill.name}")
    return "\n".join(lines)


def load(home: Home) -> tuple[dict[str, Skill], dict[str, str]]:
    """The skills that work, and what is wrong with each of the others."""
    skills, broken = dict(_built_in()), {}
    for folder in _folders(home):
        found = _linked(home, folder) if folder.is_symlink() else _own(home, folder.name)
        if isinstance(found, Skill):
            skills[folder.name] = found
        elif found:
            broken[folder.name] = found
    return skills, broken


def linked_folders(home: Home) -> list[Path]:
    """Where the skills that the owner linked in really are."""
    found = (_linked(home, folder) for folder in _folders(home) if folder.is_symlink())
    return [skill.folder for skill in found if isinstance(skill, Skill)]


def find(home: Home, name: str) -> Skill:
    skills, broken = load(home)
    name = re.sub(r"[\s_]+", "-", name.strip().lower())
    if name in skills:
        return skills[name]
    if name in broken:
        raise BadInput(f"skills/{name}/{MANIFEST} is broken: {broken[name]}")
    close = nearest(name, skills)
    hint = f"Did you mean {close}?" if close else f"There are: {', '.join(skills)}."
    raise BadInput(f"There is no skill {one_line(name)!r}. {hint}")


def parse(text: str, folder: Path, own: bool = True) -> Skill:
    """Raises BadInput with what to fix."""
    text = re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f]", "", text).lstrip()  # as pasted from a terminal
    if not (front := _FRONT_MATTER.match(text)):
        raise BadInput("It must begin with a `name:` and a `description:` line between two `---` lines.")
    fields = _fields(front[1] or "")
    name, description = fields.get("name"), fields.get("description")
    if not isinstance(name, str) or not _NAME.fullmatch(name := name.strip()) or len(name) > 64:
        raise BadInput("Its `name` must be up to 64 lower-case letters, digits and single hyphens.")
    if name != folder.name:
        raise BadInput(f"Its `name` is {name}, but must be the folder's, {one_line(folder.name)}.")
    if not isinstance(description, str) or not description.strip():
        raise BadInput("Its `description` must say when to use it.")
    return Skill(name, one_line(description, LONGEST_DESCRIPTION), text[front.end() :].strip(), folder, own)


def _fields(front_matter: str) -> dict[str, Any]:
    import yaml

    # People indent with tabs, paste no-break spaces, and write "description: Use when: ..." unquoted.
    fixed = re.sub(r"(?m)^\t+", "  ", front_matter.replace("\u00a0", " "))
    fixed = re.sub(
        r"(?m)^(\w[\w-]*):[ \t]*([^\s\"'|>].*)$",
        lambda line: f"{line[1]}: {json.dumps(line[2].strip(), ensure_ascii=False)}",
        fixed,
    )
    fault = "it is not a list of `key: value` lines"
    for source in (front_matter, fixed):
        try:
            fields = yaml.load(source, yaml.BaseLoader)  # builds only strings, lists and dicts
        except (yaml.YAMLError, RecursionError) as error:
            fault = getattr(error, "problem", None) or "it cannot be parsed"
            continue
        if isinstance(fields, dict):
            return {str(key).lower(): value for key, value in fields.items()}
    raise BadInput(f"Its front matter is not valid YAML: {fault}.")


@functools.cache
def _built_in() -> dict[str, Skill]:
    manifests = sorted(BUILT_IN.glob(f"*/{MANIFEST}"))
    return {path.parent.name: parse(read_text(path), path.parent, own=False) for path in manifests}


def _folders(home: Home) -> list[Path]:
    with suppress(OSError):  # no skills folder
        paths = sorted((home.workspace / "skills").iterdir())
        return [p for p in paths if (p.is_symlink() or p.is_dir()) and not p.name.startswith((".", "_"))]
    return []


def _linked(home: Home, link: Path) -> Skill | str:
    """Only the owner can make a link here. It must lead to a place where the agent cannot write."""
    folder = Path(os.path.realpath(link))
    hops = (folder, Path(os.path.normpath(link.parent / link.readlink())))
    if home.root.is_relative_to(folder) or any(hop.is_relative_to(home.root) for hop in hops):
        return "It is a link into Strix's own home. Move the folder to skills/ instead."
    try:
        data = (folder / MANIFEST).read_bytes()[:LARGEST_MANIFEST]
        return replace(_parsed(decode(data), link), folder=folder)
    except OSError as error:
        return f"It is a link to {folder}, whose {MANIFEST} cannot be read: {error.strerror}."
    except BadInput as error:
        return str(error)


@functools.lru_cache(maxsize=64)
def _parsed(text: str, link: Path) -> Skill:
    return parse(text, link, own=False)


def _own(home: Home, name: str) -> Skill | str:
    """The skill or its problem; no problem for a folder that has no manifest yet."""
    folder = home.workspace / "skills" / name
    for manifest in (MANIFEST, MANIFEST.lower()):
        with suppress(OSError):
            info = (folder / manifest).lstat()
            stamp = (info.st_ino, info.st_ctime_ns, info.st_size)
            if _known.get(folder, (None,))[0] != stamp:
                _known[folder] = stamp, _read(home, f"skills/{name}/{manifest}", folder)
            return _known[folder][1]
    return ""


def _read(home: Home, path: str, folder: Path) -> Skill | str:
    try:
        return parse(decode(workspace.read_bytes(home, path, LARGEST_MANIFEST)), folder)
    except StrixError as error:
        return str(error)


def _report(home: Home, name: str, problem: str) -> None:
    from state.messaging import outbox

    text = f"I am skipping the skill in skills/{one_line(name)}/{MANIFEST}. {problem}"
    outbox.notice(home, f"broken-skill:{version_of(text)}", text)
