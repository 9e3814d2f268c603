"""A scenario file: what has happened so far, what the model is woken by, and what must come of it."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NaiveDatetime,
    PlainValidator,
    ValidationError,
)

from core.clock import load_zone
from core.errors import BadInput
from core.text import decode, nearest
from drill.evaluation import expectations
from drill.evaluation.expectations import Expectation

BUILT_IN = Path(__file__).with_name("scenarios")
MAX_BYTES = 200_000

# A scripted answer has a line for each step of the turn, with its calls by tool, or with `text` for plain text.
Script = list[dict[str, dict[str, Any] | str]]


def _inside(path: str) -> str:
    if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
        raise ValueError("a path must stay inside the workspace, like state/inbox.md")
    return path


def _zone(name: str) -> str:
    try:
        return load_zone(name).key
    except BadInput as error:
        raise ValueError(str(error).rstrip(".")) from None


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Earlier(_Strict):
    """A turn that has been: what they wrote, and what Strix did."""

    at: NaiveDatetime
    they: str = Field(min_length=1)
    strix: Script = []


class Event(_Strict):
    """An hour in their calendar."""

    title: str
    start: NaiveDatetime


class Scenario(_Strict):
    name: str
    about: str
    now: NaiveDatetime = datetime.fromisoformat("2027-04-14 10:00")
    zone: Annotated[str, AfterValidator(_zone)] = "America/New_York"
    files: dict[Annotated[str, AfterValidator(_inside)], str] = {}
    pages: dict[str, str] = {}  # served at SITE/name
    calendar: list[Event] = []
    before: list[Earlier] = []
    they: list[str] | str = ""  # their message, or several in a row; with none, a perch tick wakes the model
    expect: list[Annotated[Expectation, PlainValidator(expectations.read)]] = Field(min_length=1)
    right: Script | None = None
    wrong: Script | None = None


class _Loader(yaml.BaseLoader):
    """Reads every value as text: YAML's own guesses turn 20:30 into 1230. A repeated key is a mistake."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        return mapping


def load(path: Path) -> Scenario:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path} is too large: a scenario can have {MAX_BYTES:,} bytes.")
        text = decode(path.read_bytes()).replace("\u00a0", " ")  # as pasted from a web page
        given = yaml.load(text, _Loader)
        if not isinstance(given, dict):
            raise BadInput(f"{path} is not a scenario: it needs `about`, `they` and `expect`.")
        return Scenario.model_validate({"name": path.stem} | given)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{path}{line}: {error.problem}. Text with : ? or , may need quotes.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"{path} is not valid YAML: {' '.join(str(error).split())[:300]}") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise BadInput(f"{path}: {where}: {first['msg'].removeprefix('Value error, ')}.") from None


def find(wanted: Sequence[str], own: Path) -> list[Scenario]:
    """Finds the scenarios that are named, by name, file or folder. The default is the built-in ones and `own`."""
    known = {path.stem: path for folder in (BUILT_IN, own) for path in _files(folder)}
    paths = [path for name in wanted for path in _named(name, known)] if wanted else known.values()
    return [load(path) for path in paths]


def _files(folder: Path) -> list[Path]:
    found = folder.glob("[!.]*") if folder.is_dir() else ()
    return sorted(path for path in found if path.suffix.lower() in (".yaml", ".yml"))


def _named(name: str, known: dict[str, Path]) -> list[Path]:
    found = [known[name]] if name in known else [Path(name)] if Path(name).is_file() else _files(Path(name))
    if not found:
        close = nearest(name, known)
        raise BadInput(
            f"There is no scenario {name}. " + (f"Did you mean {close}?" if close else "See --list.")
        )
    return found
