"""A CSV file, as its app wrote it or as a spreadsheet saved it again."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from state.transfer.importing.todos.export import refuse_too_many

DELIMITERS = ",;\t|"
PREAMBLE_LINES = 40
Row = defaultdict[str, str]  # by its column's name in small letters, without spaces


@dataclass
class Table:
    rows: dict[str, Row] = field(default_factory=dict)  # by place, such as "Row 4"
    faults: list[str] = field(default_factory=list)

    def cells(self, *columns: str) -> list[str]:
        return [row[column] for row in self.rows.values() for column in columns]


def find(text: str, columns: set[str]) -> Table | None:
    """The rows under the first header that has these columns, numbered as a spreadsheet shows them."""
    for at, line in enumerate(text.split("\n", PREAMBLE_LINES)[:PREAMBLE_LINES]):
        for delimiter in DELIMITERS:
            header = _names(line[:2000].split(delimiter))
            if columns <= set(header):
                lines = [f"{line}\n" for line in text.split("\n")]
                above = sum(1 for _ in _records(lines[:at], delimiter))
                return _read(lines[at + 1 :], delimiter, header, first=above + 2)
    return None


def number(cell: str) -> int:
    """A whole number, which a spreadsheet may have written as 1,00 or 1E+00. An empty cell is 0."""
    return round(float(cell.replace(",", ".") or 0))


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell).lower() for cell in cells]


def _read(lines: list[str], delimiter: str, header: list[str], first: int) -> Table:
    table, width = Table(), max(at for at, name in enumerate(header, 1) if name)
    for row, cells in enumerate(_records(lines, delimiter), first):
        refuse_too_many(len(table.rows) + len(table.faults))
        if cells is None:
            table.faults.append(f"Row {row}: a quotation mark is out of place, or a cell is too long.")
        elif "".join(cells[width:]).strip():
            table.faults.append(f"Row {row}: it has more cells than the header. Check its quotation marks.")
        elif "".join(cells).strip() and _names(cells[:2]) != header[:2]:
            table.rows[f"Row {row}"] = defaultdict(str, zip(header, map(str.strip, cells), strict=False))
    return table


def _records(lines: list[str], delimiter: str) -> Iterator[list[str] | None]:
    """None for a broken record. Reading goes on at its next line, so an open quote does not swallow the rest."""
    start = 0
    while start < len(lines):
        offset = start
        rest = islice(lines, offset, None)
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                start = offset + reader.line_num
                yield cells
            return
        except csv.Error:
            start += 1
            yield None
