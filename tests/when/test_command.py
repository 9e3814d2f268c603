import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.offline

NOW = "2027-03-12T12:00:00-05:00"


@pytest.fixture
def when(tmp_path):
    def run(*words, **environ):
        environ = os.environ | {"STRIX_HOME": str(tmp_path / "home")} | environ
        command = [sys.executable, "-X", "importtime", "-m", "cli", "when", *words]
        return subprocess.run(command, env=environ, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("host", ["UTC", "Asia/Tokyo", "America/Los_Angeles"])
def test_it_prints_the_same_times_whatever_the_hosts_zone(when, host):
    done = when("30 2 * * *", "--now", NOW, "--zone", "America/New_York", "--count", "2", TZ=host)
    assert done.stdout.split() == ["2027-03-13T02:30:00-05:00", "2027-03-14T03:30:00-04:00"]


def test_it_makes_no_home_and_loads_no_heavy_library(when, tmp_path):
    done = when("tomorrow", "at", "9", "--now", NOW, STRIX_TIME_ZONE="Europe/Berlin")
    assert done.stdout == "2027-03-13T09:00:00+01:00\n"
    assert not (tmp_path / "home").exists()
    assert not [name for name in ("temporalio", "anthropic", "pydantic", "aiohttp") if name in done.stderr]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["whenever"], "not a time"),
        (["9am", "--zone", "Europe/Berln"], "Did you mean Europe/Berlin"),
        (["9am", "--now", "noon"], "--now cannot be"),
    ],
)
def test_bad_input_exits_with_2(when, words, cause):
    done = when(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
