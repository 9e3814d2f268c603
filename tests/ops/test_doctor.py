import asyncio
import json

import pytest

from drill.fakes.discord import FakeDiscord
from drill.stage import free_port


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        yield fake


async def examine(stage):
    done = await stage.cli("doctor", "--json")
    return done.returncode, {row["check"]: (row["status"], row["text"]) for row in json.loads(done.stdout)}


async def test_a_machine_with_no_home_and_no_keys_gets_advice_and_is_left_as_it_was(stage):
    del stage.env["ANTHROPIC_API_KEY"]
    status, found = await examine(stage)
    assert status == 0
    assert {"running", "model", "discord"} <= {name for name in found if found[name][0] == "note"}
    assert not stage.root.exists()


async def test_working_services_pass_at_no_cost(stage, model, discord, temporal):
    stage.env |= discord.env | {"TEMPORAL_ADDRESS": temporal}
    assert stage.home.exists
    status, found = await examine(stage)
    assert status == 0, found
    assert [found[name][0] for name in ("model", "discord", "ledger")] == ["ok"] * 3
    assert temporal in found["temporal"][1]
    assert model.requests == []


async def test_every_fault_is_named_in_one_run_with_its_fix(stage, discord):
    home, nobody = stage.home, f"127.0.0.1:{free_port()}"
    home.ledger.close()
    home.ledger.path.write_bytes(b"not a database" * 100)
    (home.root / "config.toml").write_text('modle = "x"\n[mcp.notes]\ncommand = "no-such-program"\n')
    (home.root / ".env").chmod(0o644)
    (home.workspace / "blocks" / "time_zone.md").write_text("Europe/Berln")
    wrong = {"ANTHROPIC_API_KEY": "sk-ant-wrong-0123", "DISCORD_TOKEN": "wrong-token-0123"}
    stage.env |= discord.env | wrong | {"TEMPORAL_ADDRESS": nobody, "LETTA_BASE_URL": f"http://{nobody}"}
    stage.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = nobody
    async with await asyncio.start_server(lambda *_: None, "127.0.0.1", int(stage.env["STRIX_PORT"])):
        status, found = await examine(stage)
    fixes = {
        "settings": "Did you mean model?",
        "home": "chmod 600",
        "ledger": "strix restore",
        "time zone": "Did you mean Europe/Berlin?",
        "ports": "Set STRIX_PORT",
        "temporal": "Check TEMPORAL_ADDRESS",
        "model": "rejected that key",
        "discord": "rejects DISCORD_TOKEN",
        "letta": "LETTA_BASE_URL",
        "mcp": "no program no-such-program",
    }
    assert status == 1
    assert {name for name in found if found[name][0] == "fail"} == set(fixes)
    assert {name: found[name] for name, fix in fixes.items() if fix not in found[name][1]} == {}
    assert found["telemetry"][0] == "note"
    assert not [secret for secret in wrong.values() if secret in str(found)]
