"""Reads settings from config.toml, .env and the environment; the later source wins."""

import io
import logging
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from core.settings import Settings
from core.settings.servers import VARIABLES
from core.text import decode, did_you_mean, nearest, one_line

FIELDS = {f.name: f for f in fields(Settings) if "doc" in f.metadata}
_DECIMAL_COMMA = re.compile(r",(?=\d\d?$)")  # not the one in "2,500", which has two readings
_EXPECTED: dict[Any, str] = {bool: "true or false", int: "a whole number", float: "a number such as 2.5"}
_STRAIGHT_QUOTES = str.maketrans("“”‘’\u00a0", "\"\"'' ")
_DISCORD_ID = re.compile(r"(?:<[#@]!?|https://[\w.]*discord(?:app)?\.com/channels/[^/]+/)?([0-9]{1,19})[>/]?")

Entry = tuple[str, str, Any]  # where it was written, the setting, its raw value


def env_name(setting: Field[Any]) -> str:
    return setting.metadata.get("env") or f"STRIX_{setting.name.upper()}"


ENV_NAMES = {env_name(f): name for name, f in FIELDS.items() if not f.metadata.get("table")}


def variable_of(name: str) -> str:
    """The variable of a setting. A provider's variable, which has no setting, stands for itself."""
    return name if name in VARIABLES else env_name(FIELDS[name])


def load_settings(root: Path, environ: Mapping[str, str] | None = None) -> Settings:
    """Never raises: what cannot be read keeps its default and is named in `problems`."""
    problems: list[str] = []
    dotenv = _read_dotenv(root / ".env", problems)
    given = os.environ if environ is None else environ
    merged = dotenv | {name: value for name, value in given.items() if value.strip()}
    entries = list(_toml_entries(root / "config.toml", problems))
    entries += [(var, name, merged[var]) for var, name in ENV_NAMES.items() if merged.get(var)]
    values: dict[str, Any] = {}
    for where, name, raw in entries:
        try:
            values[name] = _convert(FIELDS[name], raw)
        except ValueError as error:
            hidden = FIELDS[name].metadata.get("secret") or isinstance(raw, dict | list)
            problems.append(f"{where} cannot be {'read' if hidden else repr(one_line(str(raw)))}: {error}.")
    problems += [
        f'{root / "config.toml"}: [prices."{model}"] needs `input` and `output`, as numbers such as 2.5.'
        for model, given in values.get("prices", {}).items()
        if read_price(given) is None
    ]
    return Settings(**values, environ=merged, problems=tuple(problems))


def read_price(given: Any) -> dict[str, float] | None:
    """One model's table under `prices`. None if it cannot be read."""
    with suppress(AttributeError, ValueError):
        price = {name: float(_plain_number(str(raw))) for name, raw in given.items()}
        if {"input", "output"} <= price.keys() and all(0 <= usd < 1e9 for usd in price.values()):
            return price
    return None


def _plain_number(text: str) -> str:
    return _DECIMAL_COMMA.sub(".", text.removeprefix("$"))


def _read(path: Path, problems: list[str]) -> str:
    try:
        # A fence comes along when settings are pasted from a chat or a page.
        return re.sub(r"(?m)^```\w*[ \t]*$", "", decode(path.read_bytes()))
    except FileNotFoundError:
        return ""
    except OSError as error:
        problems.append(f"{path} cannot be read: {error.strerror}.")
        return ""


def _read_dotenv(path: Path, problems: list[str]) -> dict[str, str]:
    text = _read(path, problems).translate(_STRAIGHT_QUOTES)
    if not text:
        return {}
    from dotenv.parser import parse_stream

    logging.getLogger("dotenv").setLevel(logging.ERROR)
    values: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and binding.value is None):
            blank_lines = len(re.findall(r"\n", re.split(r"\S", binding.original.string)[0]))
            problems.append(f"{path}, line {binding.original.line + blank_lines}: write it as NAME=value.")
        elif binding.key and binding.value is not None:
            values[binding.key] = binding.value.strip()
            problems.extend(_misspelt_variable(path, binding.key))
    return values


def _misspelt_variable(path: Path, name: str) -> Iterator[str]:
    """Other programs' variables are welcome in .env, so only near misses are named."""
    known = [*ENV_NAMES, "STRIX_HOME", "TEMPORAL_ADDRESS", "TEMPORAL_NAMESPACE", "TEMPORAL_API_KEY"]
    if name in known or name in VARIABLES or name.startswith("OTEL_"):
        return
    ours = name.upper().startswith("STRIX_")
    close = nearest(name.upper(), known, 0.5 if ours else 0.86)
    if close or ours:
        yield f"{path}: unknown setting {name}." + did_you_mean(close)


def with_variables(dotenv: str, values: Mapping[str, str]) -> str:
    """The text of a .env file with these set, and all else in it as it was."""
    from dotenv.parser import parse_stream

    bindings = parse_stream(io.StringIO(dotenv.translate(_STRAIGHT_QUOTES)))
    kept = "".join(binding.original.string for binding in bindings if binding.key not in values)
    lines = [line for line in kept.splitlines() if line.strip("#= ") not in values]  # the starter's hints
    for name, value in values.items():
        escaped = value.replace("\\", "\\\\").replace("'", "\\'")
        lines.append(f"{name}={value}" if re.fullmatch(r"[\w./:+=-]*", value) else f"{name}='{escaped}'")
    return "\n".join(lines).strip() + "\n"


def _toml_entries(path: Path, problems: list[str]) -> Iterator[Entry]:
    for key, raw in _read_toml(path, problems).items():
        name = ENV_NAMES.get(key.upper(), key.lower().replace("-", "_"))
        if name not in FIELDS:
            inner = f"_{next(iter(raw), '')}" if isinstance(raw, dict) else ""  # [discord] channels = ...
            close = nearest(name + inner, FIELDS, 0.5)
            problems.append(f"{path}: unknown setting {key}." + did_you_mean(close))
        elif FIELDS[name].metadata.get("secret"):
            problems.append(f"{path}: {key} is a secret. Move it to .env as {env_name(FIELDS[name])}.")
        elif raw != "":
            problems.extend(_strayed_into_table(path, key, raw))
            yield f"{path}: {key}", name, raw


def _strayed_into_table(path: Path, key: str, raw: Any) -> Iterator[str]:
    """A line added at the end of the file belongs to the last table, where it would do nothing."""
    for table, entries in raw.items() if isinstance(raw, dict) else ():
        for name in FIELDS.keys() & entries if isinstance(entries, dict) else ():
            yield f"{path}: {name} is inside [{key}.{table}]. Move it above the first [table] line."


def _read_toml(path: Path, problems: list[str]) -> dict[str, Any]:
    text = _read(path, problems)
    with suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    # Word processors curl quotes, and lines get pasted over from .env.
    text = re.sub(r"(?m)^[ \t]*export\s+(?=\w)", "", text.translate(_STRAIGHT_QUOTES))
    try:
        return tomllib.loads(text)
    except ValueError as error:
        problems.append(f'{path} is not valid TOML: {error}. Write a setting as name = "value".')
    except RecursionError:
        problems.append(f'{path} is nested too deeply. Write a setting as name = "value".')
    return _read_leniently(text)


def _read_leniently(text: str) -> dict[str, Any]:
    """The prices and the settings above the first table, read as INI, whose parser steps over a bad line.

    A typo must not put a running Strix back on the default spending cap, or make a paid model free.
    """
    import configparser

    ini = configparser.RawConfigParser(delimiters="=", inline_comment_prefixes="#", strict=False)
    with suppress(configparser.ParsingError):  # raised after all the good lines are read
        ini.read_file(["[top]", *(line.strip() for line in text.split("\n"))])
    tables = {
        name: {key: re.sub(r"""^\[|\]$|["']""", "", value) for key, value in ini.items(name)}
        for name in ini.sections()
    }
    prices = {
        name.removeprefix("prices.").strip("\"'"): table
        for name, table in tables.items()
        if name.startswith("prices.")
    }
    return {"prices": prices} | tables["top"]


def _convert(setting: Field[Any], raw: Any) -> Any:
    meta = setting.metadata
    if bool(meta.get("table")) != isinstance(raw, dict):
        raise ValueError("it must be a table" if meta.get("table") else "it takes one value, not a table")
    if meta.get("table"):
        return raw
    if isinstance(setting.default, tuple):
        items = raw if isinstance(raw, list) else str(raw).replace(",", " ").split()
        return tuple(_word(str(item).strip(), meta) for item in items)
    text = ", ".join(map(str, raw)) if isinstance(raw, list) and "parse" in meta else str(raw).strip()
    if setting.name == "discord_token":
        text = text.removeprefix("Bot ")
    if setting.name.endswith("_url") and not re.match(r"(?i)(http|ws)s?://[^\s/]", text):
        raise ValueError("it must be an address that starts with http:// or https://")
    return _number_or_bool(text, setting) if setting.type in _EXPECTED else _word(text, meta)


def _word(text: str, meta: Mapping[str, Any]) -> Any:
    if "choices" in meta:
        if text.lower() not in meta["choices"]:
            raise ValueError(f"it must be one of {', '.join(meta['choices'])}")
        return text.lower()
    if meta.get("digits"):
        if not (found := _DISCORD_ID.fullmatch(text)):
            raise ValueError("it must be a numeric Discord id; turn on Developer Mode, then use Copy ID")
        return found[1]
    if meta.get("secret") and not (text.isascii() and text.isprintable()):
        raise ValueError("it holds a character that no key has; copy it again")
    return meta.get("parse", str)(text)


def _number_or_bool(text: str, setting: Field[Any]) -> float | bool:
    # Every command reads the settings, and all of pydantic takes five times as long to import as its core.
    from pydantic_core import SchemaValidator, ValidationError, core_schema

    low, high = setting.metadata.get("low"), setting.metadata.get("high")
    schemas: dict[Any, core_schema.CoreSchema] = {
        bool: core_schema.bool_schema(),
        int: core_schema.int_schema(ge=low, le=high),
        float: core_schema.float_schema(ge=low, le=high, allow_inf_nan=False),
    }
    try:
        return SchemaValidator(schemas[setting.type]).validate_python(_plain_number(text))
    except ValidationError:
        wanted = _EXPECTED[setting.type]
        if low is not None:
            wanted += f", {low} or more" if high is None else f", from {low} to {high}"
        raise ValueError(f"it must be {wanted}") from None
