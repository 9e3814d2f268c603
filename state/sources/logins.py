"""A source's address and login are kept in .env, under variables that are named after it."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from core.config import with_variables
from state.files.atomic import locked, read_text, write_atomic
from state.home import Home


def variable(prefix: str, name: str) -> str:
    words = re.sub(r"[ _-]+", "_", name.upper())
    return f"{prefix}_" + re.sub(r"[^A-Z0-9_]", lambda letter: f"_{ord(letter[0]):X}_", words)


def escaped(value: str) -> str:
    """Reading .env straightens quotes and trims spaces, which a password must survive. `unquote` reverses it."""
    return quote(value, safe="!#$&()*+,-./:;<=>?@[]^_{|}~")


def keep(home: Home, start: str, parts: Mapping[str, str]) -> None:
    """An empty part is removed. One called SECRET or PASSWORD is blotted out of all that Strix writes."""
    values, path = {f"{start}_{part}": value for part, value in parts.items()}, home.root / ".env"
    with locked(home.root):
        lines = with_variables(read_text(path, ""), values).splitlines(keepends=True)
        write_atomic(path, "".join(line for line in lines if line.rstrip("=\n") not in values), mode=0o600)
