"""A bounded part of a text, with the arguments that give the next."""

from core.errors import BadInput

PAGE = 16_000


def page(text: str, offset: int = 1, limit: int | None = None, column: int = 0) -> str:
    """The page starts at line `offset` (negative counts from the end), after its first `column` characters."""
    total = text.count("\n") + (not text.endswith("\n"))
    first = max(1, total + offset + 1 if offset < 0 else offset)
    if first > total:
        raise BadInput(f"There are only {total:,} lines. Use a smaller offset.")
    if column < 0 or (limit is not None and limit < 1):
        raise BadInput("limit must be 1 or more, and column 0 or more.")
    rest = text.split("\n", first - 1)[-1]
    length = len(rest) if (end := rest.find("\n")) < 0 else end
    if column > length:
        raise BadInput(f"Line {first} has only {length:,} characters. Use a smaller column.")
    if length - column > PAGE:
        more = f"Continue with offset={first}, column={column + PAGE}."
        return f"{rest[column : column + PAGE]}\n[Part of line {first}, of {length:,} characters. {more}]"
    lines = rest[column : column + PAGE + 1].split("\n")
    if len(rest) - column > PAGE or not lines[-1]:
        lines.pop()  # cut short, or the nothing after the last line end
    lines = lines[:limit] or [""]
    last = first + len(lines) - 1
    if (first, last, column) == (1, total, 0):
        return text
    more = f" Continue with offset={last + 1}." if last < total else ""
    return "\n".join([*lines, f"[Lines {first}-{last} of {total}.{more}]"])


def has_more(part: str) -> bool:
    return "Continue with offset=" in part.rpartition("\n")[2]
