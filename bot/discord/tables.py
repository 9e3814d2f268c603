"""Rewrites Markdown tables as lists. Discord draws no tables, and a phone has no room for columns."""

from collections.abc import Iterator


def as_lists(text: str) -> str:
    """Turns tables into lists. All other text stays as it was written, and so does a table in a code block."""
    if "|" not in text:
        return text
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for first, last, rows in reversed(list(_tables(lines))):
        lines[first:last] = _listed(*rows)
    return "\n".join(lines)


def _tables(lines: list[str]) -> Iterator[tuple[int, int, list[list[str]]]]:
    """Each table's range of lines, and its rows of cells."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    span, rows = None, []
    for token in parser.parse("\n".join(lines)):
        if token.type == "table_open":
            span, rows = token.map, []
        elif span and token.type == "tr_open":
            rows.append([])
        elif span and token.type == "inline":
            rows[-1].append(token.content.replace("<br>", ", "))
        elif span and token.type == "table_close":
            yield span[0], span[1], rows
            span = None


def _listed(header: list[str], *rows: list[str]) -> list[str]:
    if len(header) <= 2 or not rows:
        return [_bold(_joined(*header)), *(f"- {_joined(*row)}" for row in rows)]
    lines = []
    for first, *rest in rows:
        lines.append(_bold(_joined(header[0], first)))
        lines += [f"- {_joined(name, cell)}" for name, cell in zip(header[1:], rest, strict=True) if cell]
    return lines


def _joined(*cells: str) -> str:
    return ": ".join(filter(None, cells))


def _bold(text: str) -> str:
    return text and f"**{text.replace('**', '')}**"
