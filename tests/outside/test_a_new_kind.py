"""A kind that is written in one module reaches every part of Strix, with no edit anywhere else."""

import json
import sys

import pytest
from aiohttp.test_utils import TestClient, TestServer
from click.testing import CliRunner

import cli.memory  # noqa: F401 (it lists the kinds as it is imported, so other tests would see plants)
import state
from bot.http import Api
from cli.main import strix
from state import commands, kinds
from state.commands.base import COMMANDS
from state.home import Home
from state.kinds import discovery

PLANTS = '''
from dataclasses import dataclass
from typing import Annotated

from core import clock
from state import kinds
from state.changes import undo
from state.commands import Arg, Reply, command


@dataclass
class Plant:
    label: str


def names(home):
    return home.ledger.all("SELECT id, name FROM plants WHERE status = 'open'")


kinds.register(
    kinds.Kind(
        "plant",
        letter="z",
        get=lambda home, id: Plant(home.ledger.value("SELECT name FROM plants WHERE id = ?", id)),
        table="plants",
        text=("name",),
        status="status",
        recalled=True,
        restore=lambda home, id, old: home.ledger.update("plants", id, status="dropped"),
        today=lambda home, *day: [kinds.Entry("plant", f"z{id}", name, None, "open") for id, name in names(home)],
    )
)


@command("plant")
def plant(request, name: Annotated[str, Arg("What it is")], *, water: Annotated[bool, Arg("Now")] = True):
    """Keep a plant."""
    id = request.home.ledger.insert("plants", name=name, status="open", created=clock.now())
    undo.keep(request.home, "plant", id, None)
    return Reply(f"Planted {name}, {'wet' if water else 'dry'}.", about=f"z{id}")
'''


@pytest.fixture(autouse=True)
def plants(home, tmp_path, monkeypatch):
    folder = tmp_path / "source" / "plants"
    folder.mkdir(parents=True)
    (folder / "kind.py").write_text(PLANTS)
    home.ledger.execute("CREATE TABLE plants (id INTEGER PRIMARY KEY, name TEXT, status TEXT, created REAL)")
    before = list(commands.every())
    monkeypatch.setattr(kinds, "_KINDS", dict(kinds._KINDS))
    monkeypatch.setattr(state, "__path__", [*state.__path__, str(folder.parent)])
    discovery.load.cache_clear()
    yield
    COMMANDS[:] = before
    sys.modules.pop("state.plants.kind"), sys.modules.pop("state.plants")
    discovery.load.cache_clear()


def run(home, *words):
    done = CliRunner(env={"STRIX_HOME": str(home.root)}).invoke(strix, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def today(home):
    return [row["text"] for row in json.loads(run(home, "today", "--json"))]


def test_it_is_in_the_terminal_today_undo_recall_backup_and_forget(home, tmp_path):
    assert "commands" in run(home, "--help") and "Keep a plant." in run(home, "commands")
    assert run(home, "plant", "a", "maidenhair", "fern", "--no-water") == "Planted a maidenhair fern, dry.\n"
    run(home, "plant", "basil")
    assert today(home) == ["a maidenhair fern", "basil"]
    assert run(home, "undo") == "Undone: Planted basil, wet.\n"
    assert today(home) == ["a maidenhair fern"]
    assert "a maidenhair fern" in run(home, "recall", "ferns")

    run(home, "backup", str(tmp_path / "all.tar.gz"))
    run(Home(tmp_path / "other", {}), "restore", str(tmp_path / "all.tar.gz"))
    assert today(Home(tmp_path / "other", {})) == ["a maidenhair fern"]

    run(home, "forget", "maidenhair", "--yes")
    assert "maidenhair" not in run(home, "today") + run(home, "recall", "fern")


async def test_it_is_served_over_http(home):
    headers = {"Authorization": f"Bearer {home.token}"}
    async with TestClient(TestServer(Api(home, dict).app), headers=headers) as api:
        answer = await api.post("/commands/plant", json={"name": "mint"})
        assert await answer.json() == {"text": "Planted mint, wet.", "id": "z1"}
        described = (await (await api.get("/openapi.json")).json())["paths"]["/commands/plant"]["post"]
    schema = described["requestBody"]["content"]["application/json"]["schema"]
    assert (schema["required"], schema["properties"]["name"]["description"]) == (["name"], "What it is")
