"""Strix on a Temporal server that it does not own."""

import asyncio
import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from core.errors import StrixError
from drill.fakes.anthropic import say
from drill.stage import Stage, until
from state.home import Home
from state.host import programs
from tests.support.temporal_gate import Gate
from workers import connection

API_KEY = "temporal-key-0123456789"


@contextmanager
def part(stage, name):
    process = subprocess.Popen([*stage.command, name], env=stage.env, cwd=stage.root.parent)
    try:
        yield process
    finally:
        process.terminate()
        assert process.wait() == 0


async def test_two_homes_share_a_server_one_as_separate_processes(tmp_path, temporal, model):
    shared = model.env | {"TEMPORAL_ADDRESS": temporal}
    model.respond = lambda request: say("apple" if "fruit-a" in json.dumps(request.body) else "pear")
    async with Stage(tmp_path / "a", shared) as apart, Stage(tmp_path / "b", shared) as whole:
        whole.launch()
        with part(apart, "bot"):

            async def accepted():
                try:
                    return (await apart.http("POST", "/messages", json={"text": "fruit-a", "id": "1"}))[
                        0
                    ] == 202
                except OSError:
                    return False

            await until(accepted)
            assert not await apart.is_healthy()  # the bot takes messages with no worker, but is not well
            with part(apart, "worker"):
                await until(apart.is_healthy)
                await until(whole.is_healthy)
                await whole.http("POST", "/messages", json={"text": "fruit-b", "id": "1"})
                await asyncio.gather(
                    *(home.cli("remind", "1s", f"in {home.root.name}") for home in (apart, whole))
                )
                for home, reply in ((apart, "apple"), (whole, "pear")):

                    async def both(home=home):
                        return len(said := await home.said()) == 2 and said

                    said = await until(both)
                    assert reply in said and any(f"in {home.root.name}" in text for text in said)
        assert "temporal" not in whole.pids()
        assert not list(tmp_path.glob("*/run/temporal.db"))


@pytest.fixture
async def gate(temporal, tmp_path):
    async with Gate(temporal, tmp_path, API_KEY) as opened:
        yield opened


async def test_a_turn_runs_over_mutual_tls_with_an_api_key_from_the_env_file(gate, stopped, model):
    del stopped.env["TEMPORAL_ADDRESS"]
    (stopped.home.root / ".env").write_text("".join(f"{k}={v}\n" for k, v in gate.settings.items()))
    await stopped.start()
    model.script(say("Through the gate."))
    assert await stopped.say("hello") == ["Through the gate."]
    assert {"PollWorkflowTaskQueue", "SignalWithStartWorkflowExecution"} <= set(gate.calls)
    assert gate.refused == []


@pytest.mark.parametrize(
    ("change", "fix"),
    [
        ({"TEMPORAL_API_KEY": "another-key-0123456789"}, "TEMPORAL_API_KEY"),
        ({"TEMPORAL_TLS_SERVER_NAME": "other.test"}, "TEMPORAL_TLS_SERVER_NAME"),
        ({"TEMPORAL_TLS_SERVER_CA_CERT_PATH": ""}, "TEMPORAL_TLS_SERVER_CA_CERT_PATH"),
        ({"TEMPORAL_TLS_CLIENT_CERT_PATH": "", "TEMPORAL_TLS_CLIENT_KEY_PATH": ""}, "client certificate"),
        ({"TEMPORAL_TLS_CLIENT_KEY_PATH": "no-such-key.pem"}, "no-such-key.pem"),
        ({"TEMPORAL_NAMESPACE": "elsewhere"}, "Create that namespace"),
    ],
)
async def test_a_refusal_names_the_setting_and_not_the_key(gate, tmp_path, change, fix):
    with pytest.raises(StrixError, match=fix) as refusal:
        await connection.reach(Home(tmp_path / "home", gate.settings | change))
    assert "key-0123456789" not in str(refusal.value)


@pytest.mark.parametrize(
    ("written", "target", "tls"),
    [
        ("temporal", "temporal:7233", None),
        ("http://127.0.0.1:7000/", "127.0.0.1:7000", None),
        ("https://cluster.test:443", "cluster.test:443", True),
        ("[::1]:7233", "[::1]:7233", None),
    ],
)
def test_an_address_may_be_written_as_a_url_or_without_its_port(tmp_path, written, target, tls):
    options = connection.options(Home(tmp_path, {"TEMPORAL_ADDRESS": written}))
    assert (options["target_host"], options.get("tls")) == (target, tls)


async def test_the_compose_stacks_namespace_script_can_run_again(temporal, stopped, model, tmp_path):
    script = Path(__file__).parents[2] / "temporal" / "setup" / "namespace.sh"
    environ = {"TEMPORAL_ADDRESS": temporal, "TEMPORAL_NAMESPACE": "composed"}
    path = f"{programs.find('temporal').parent}{os.pathsep}{os.defpath}"
    for hours in ("48h", "72h"):
        subprocess.run(
            ["sh", script],
            env=environ | {"PATH": path, "HOME": str(tmp_path), "RETENTION": hours},
            check=True,
        )
    stopped.configure(**environ)
    await stopped.start()
    assert await stopped.say("hello") == ["ok"]
    assert "/namespaces/composed/" in stopped.home.workflow_url("x")
    assert await connection.attributes_work(await stopped.client())
