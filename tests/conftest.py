import gc
import os
import socket
import subprocess
import time

import pytest

from drill.fakes.anthropic import FakeModel
from drill.stage import Stage, clean_environment, free_port
from state.home import Home
from tests.support.blocking import ledger_calls_on_a_loop as ledger_calls_on_a_loop
from tests.support.quick import pytest_addoption as pytest_addoption
from tests.support.quick import pytest_collection_modifyitems as pytest_collection_modifyitems
from tests.support.running import Running
from tests.support.template import ledgers_from_a_template as ledgers_from_a_template
from workers import embedded


def pytest_collection_finish():
    """All that is imported by now stays, so the collector need not walk it again and again."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def no_real_services(tmp_path_factory):
    """Whatever keys the developer has set, no test can reach their home or a paid service."""
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - clean_environment().keys():
            if not name.startswith("STRIX_TEST_"):
                patch.delenv(name)
        patch.setenv("STRIX_HOME", str(tmp_path_factory.mktemp("default") / "home"))
        yield


@pytest.fixture(scope="session")
def temporal(tmp_path_factory):
    """The address of a real Temporal server. Homes keep apart on it by their ids."""
    port, folder = free_port(), tmp_path_factory.mktemp("temporal")
    with (folder / "log").open("wb") as log:
        command = embedded.command(folder / "temporal.db", port, "tests.invalid")
        environment = embedded.environment() | {"GOGC": "400"}  # the tests are short of time, not of memory
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    while True:
        assert server.poll() is None, (folder / "log").read_text()
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.05)
    yield f"127.0.0.1:{port}"
    server.kill()
    server.wait()


@pytest.fixture
async def model():
    async with FakeModel() as fake:
        yield fake
    assert fake.refused == []


@pytest.fixture
def settings():
    """Override it in a test module to add variables."""
    return {}


@pytest.fixture
def home(tmp_path, settings):
    """A new home with nothing running."""
    return Home.open(tmp_path / "home", {"STRIX_TIME_ZONE": "UTC", "STRIX_QUIET_HOURS": "off"} | settings)


@pytest.fixture
async def stopped(tmp_path, temporal, model, settings):
    """`strix` before its worker has started."""
    env = {
        "STRIX_TIME_ZONE": "UTC",
        "STRIX_QUIET_HOURS": "off",
        "STRIX_PERCH_MINUTES": "0",
        "TEMPORAL_ADDRESS": temporal,
    }
    running = Running(tmp_path / "home", env | model.env | settings)
    yield running
    await running.stop()


@pytest.fixture
async def strix(stopped):
    await stopped.start()
    return stopped


@pytest.fixture
async def stage(tmp_path, model, settings):
    """The real command with its own Temporal, not yet started."""
    async with Stage(tmp_path / "home", model.env | settings) as prepared:
        yield prepared
