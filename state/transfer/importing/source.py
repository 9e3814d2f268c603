"""The home that is being read. It is never written to, and no link in it is followed."""

import io
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from dotenv import dotenv_values

from core.errors import BadInput
from core.text import decode, one_line
from state.files import tree
from state.files.redaction import Redactor, secret_values
from state.home import Home

OPEN_STRIX, ORIGINAL = "open-strix", "the original Strix"
_LARGEST_YAML = 2 << 20
_NOT_READ = (".open_strix_builtin_skills", "logs/sessions")


class Source:
    def __init__(self, root: Path, home: Home) -> None:
        self.root = root.expanduser().resolve()
        self.kind = _kind_of(self.root, home)
        self.passed_over: list[str] = []
        self.files = tree.walk(
            self.root, skip=_NOT_READ.__contains__, left_out=self.passed_over, repositories=True
        )
        self.redact = Redactor.of(home.settings, self._secrets())

    def under(self, folder: str) -> list[str]:
        return sorted(path for path in self.files if path.startswith(f"{folder}/"))

    def read(self, path: str) -> bytes:
        """Without its secrets, or ours. Raises ValueError if it cannot be read."""
        if (data := tree.read(self.root, path)) is None:
            raise ValueError("it cannot be read")
        return self.redact(data)

    def yaml(self, path: str) -> Any:
        return _parse_yaml(self.read(path))

    def _secrets(self) -> list[str]:
        dotenv = dotenv_values(
            stream=io.StringIO(decode(tree.read(self.root, ".env") or b"")), interpolate=False
        )
        try:
            config = _parse_yaml(tree.read(self.root, "config.yaml") or b"")
        except ValueError:
            config = None
        servers = config.get("mcp_servers") if isinstance(config, dict) else None
        return [*secret_values(dotenv), *secret_values(servers)]


def _kind_of(root: Path, home: Home) -> str:
    if not root.is_dir():
        hint = "If it is a Strix backup, use `strix restore`." if root.exists() else "Check the path."
        raise BadInput(f"{root} is not a folder. {hint}")
    if root.is_relative_to(home.root):
        raise BadInput(f"{root} is part of this home. Give the folder of the other assistant.")
    if (root / "config.yaml").is_file() and (root / "scheduler.yaml").is_file():
        return OPEN_STRIX
    if (root / "run" / "strix.db").is_file():
        raise BadInput(f"{root} is a home of this Strix. Move it with `strix backup` and `strix restore`.")
    if (root / "state").is_dir():
        return ORIGINAL
    raise BadInput(
        f"{root} is no home that Strix knows. open-strix's has config.yaml and scheduler.yaml; "
        "the original Strix's has a state/ folder. Give the folder that holds those."
    )


def _parse_yaml(data: bytes) -> Any:
    """Every value stays text, so that 14:00 is not read as 840, nor `no` as false."""
    if len(data) > _LARGEST_YAML:
        raise ValueError("it is larger than 2 MB")
    text = decode(data).replace("\x1a", "")
    try:
        with suppress(yaml.YAMLError):
            return yaml.load(text, Loader=yaml.BaseLoader)
        # What pasting and editors do: a code fence, tabs for indents, a no-break space after a key.
        tidied = re.sub(r"(?m)^```\w*$", "", text).replace(":\u00a0", ": ").expandtabs(2)
        return yaml.load(tidied, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise ValueError(
            f"it is not valid YAML{where}: {one_line(str(getattr(error, 'problem', error)))}"
        ) from None
