"""Fails if any module but a table's owner holds SQL for it: `python scripts/check_owners.py`.

A table belongs to the one package that writes it, which is in state/ or has a store.py. Others call that
package's functions. A package of state/ may also read another's tables, since a join cannot be a call.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

SOURCE = (
    "activities",
    "benchmarks",
    "bot",
    "cli",
    "core",
    "drill",
    "state",
    "workers",
    "workflows",
)
SQL = re.compile(
    r"\bSELECT\b.*\bFROM\b|\b(INSERT|REPLACE) INTO\b|\bUPDATE \S+ SET\b|\bDELETE FROM\b|\bPRAGMA\b", re.S
)
WRITE = re.compile(r"\b(?:INSERT(?: OR \w+)? INTO|REPLACE INTO|(?<!DO )UPDATE|DELETE FROM) (\w+)")
LEDGER_CALLS = {"all", "one", "value", "column", "execute", "insert", "update", "record", "records"}


def may_hold_sql(path: Path) -> bool:
    return path.parts[0] == "state" or path.name == "store.py"


def statements(path: Path) -> Iterator[tuple[int, str]]:
    """Each piece of SQL, and each call of the ledger, with its line and the table that it writes, if any."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        match node:
            case ast.Constant(value=str(text)) if SQL.search(text):
                yield from ((node.lineno, table) for table in WRITE.findall(text) or [""])
            case ast.Call(func=ast.Attribute(attr=name, value=owner)) if name in LEDGER_CALLS:
                if ast.unparse(owner).endswith("ledger"):
                    first = node.args[0] if node.args and name in ("insert", "update") else None
                    yield node.lineno, str(first.value) if isinstance(first, ast.Constant) else ""


def problems(root: Path) -> list[str]:
    schema = "".join(path.read_text(encoding="utf-8") for path in root.glob("state/schema/*.sql"))
    tables = set(re.findall(r"(?:CREATE TABLE|RENAME TO) (\w+)", schema))
    found, writers = [], defaultdict(dict)
    for path in sorted(path.relative_to(root) for folder in SOURCE for path in (root / folder).rglob("*.py")):
        for line, table in statements(root / path):
            if not may_hold_sql(path):
                found.append(f"{path}:{line}: SQL belongs in state/, or in a store.py")
            elif table in tables and path.parts[0] != "drill":  # it sabotages a ledger on purpose
                writers["/".join(path.parts[:2])].setdefault(table, f"{path}:{line}")
    for table in sorted(tables):
        places = [written[table] for written in writers.values() if table in written]
        if len(places) > 1:
            found.append(f"{table} is written by more than one package: {', '.join(places)}")
    return list(dict.fromkeys(found))


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(__file__).parents[1])) or None)
