"""What Discord refuses, after its developer documentation."""

import re
from typing import Any

Json = dict[str, Any]

MAX_FILE = 10 * 2**20
MAX_REQUEST = 25 * 2**20


class Refusal(Exception):
    """An error response: HTTP status, Discord's error code, and its message."""

    def __init__(self, status: int, code: int, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Refusal(400, 50035, f"Invalid Form Body: {problem}")


def _sized(text: object, most: int, name: str) -> None:
    # UTF-16 units: the stricter of the two ways in which Discord has been seen to count.
    require(isinstance(text, str) and 1 <= len(text.encode("utf-16-le")) // 2 <= most, f"{name}: 1 to {most}")


def check_message(body: Json, files: dict[str, bytes], *, editing: bool = False) -> None:
    content = (body.get("content") or "").strip()
    if not (content or files or body.get("components") or editing):
        raise Refusal(400, 50006, "Cannot send an empty message")
    if content:
        _sized(body["content"], 2000, "content")
    if "nonce" in body:
        _sized(str(body["nonce"]), 25, "nonce")
    require(len(files) <= 10, "attachments: at most 10")
    if any(len(data) > MAX_FILE for data in files.values()) or sum(map(len, files.values())) > MAX_REQUEST:
        raise Refusal(413, 40005, "Request entity too large")
    _check_components(body.get("components") or [])


def _check_components(rows: list[Json]) -> None:
    require(len(rows) <= 5, "components: at most 5 rows")
    ids = [item["custom_id"] for row in rows for item in row["components"] if "custom_id" in item]
    require(len(ids) == len(set(ids)), "custom_id: must be unique")
    for custom_id in ids:
        _sized(custom_id, 100, "custom_id")
    for row in rows:
        require(1 <= len(row["components"]) <= 5, "row: 1 to 5 components")
        for item in row["components"]:
            if item["type"] == 2:
                _sized(item.get("label"), 80, "label")
            else:
                require(len(row["components"]) == 1, "a select menu fills its row")
                _check_select(item)


def _check_select(menu: Json) -> None:
    options = menu["options"]
    require(1 <= len(options) <= 25, "options: 1 to 25")
    require(menu.get("max_values", 1) <= len(options), "max_values: more than there are options")
    require(len({option["value"] for option in options}) == len(options), "value: must be unique")
    for option in options:
        _sized(option["label"], 100, "option label")
        _sized(option["value"], 100, "option value")


def check_commands(commands: list[Json]) -> None:
    require(len(commands) <= 100, "at most 100 commands")
    require(len({command["name"] for command in commands}) == len(commands), "name: must be unique")
    for command in commands:
        check_command(command)


def check_command(command: Json) -> None:
    options = command.get("options", [])
    require(len({option["name"] for option in options}) == len(options) <= 25, "options: 25 unique names")
    for part in (command, *options):
        require(re.fullmatch(r"[-_a-z0-9]{1,32}", part["name"]), "name: lower case, at most 32")
        _sized(part["description"], 100, "description")
    required = [bool(option.get("required")) for option in options]
    require(required == sorted(required, reverse=True), "required options come first")


def pings(body: Json) -> list[str]:
    """The mentions in a message that would notify someone. With no `allowed_mentions`, all do."""
    allowed = (body.get("allowed_mentions") or {"parse": ["everyone", "users", "roles"]}).get("parse", [])
    patterns = {"everyone": r"@everyone|@here", "users": r"<@!?\d+>", "roles": r"<@&\d+>"}
    return [found for kind in allowed for found in re.findall(patterns[kind], body.get("content") or "")]
