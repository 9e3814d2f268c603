"""The check that keeps SQL with each table's owner can fail."""

import pytest

from scripts import check_owners

pytestmark = pytest.mark.offline


def project(root, **files):
    files = {"state/schema/001.sql": "CREATE TABLE runs (id);"} | {
        f"{k.replace('__', '/')}.py": v for k, v in files.items()
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return check_owners.problems(root)


def test_an_owner_may_write_its_table_and_another_may_join_it(tmp_path):
    assert not project(
        tmp_path, state__runs__a='ledger.update("runs", 1)', state__day__b='"SELECT 1 FROM runs"'
    )


@pytest.mark.parametrize(
    "code", ['x = "SELECT id FROM runs"', 'home.ledger.update("runs", 1)', "ledger.one(sql)"]
)
def test_sql_anywhere_else_is_named(tmp_path, code):
    assert project(tmp_path, cli__a=code) == ["cli/a.py:1: SQL belongs in state/, or in a store.py"]


def test_a_second_writer_is_named(tmp_path):
    (problem,) = project(
        tmp_path, state__runs__a='ledger.insert("runs")', bot__web__store='"DELETE FROM runs"'
    )
    assert problem.startswith("runs is written by more than one package")
