"""`strix service`, against stand-ins for systemctl, loginctl and launchctl that record their arguments."""

import plistlib
import shutil
import subprocess
import sys

import pytest

from state.home import Home
from workers.service import Launchd

KEY = "sk-ant-only-in-this-shell"


class Machine:
    def __init__(self, root):
        self.root, self.bin = root, root / "bin"
        self.home = root / '100% "my" $home'
        self.bin.mkdir()
        for name in ("systemctl", "loginctl", "launchctl"):
            self.program(name, 'case "$*" in *is-active* | print*) exit 3 ;; esac')

    def program(self, name, body):
        (self.bin / name).write_text(f'#!/bin/sh\necho "{name} $*" >> {self.root}/calls\n{body}\n')
        (self.bin / name).chmod(0o755)

    def strix(self, *words, **environ):
        environ |= {"PATH": str(self.bin), "HOME": str(self.root), "STRIX_HOME": str(self.home)}
        command = [sys.executable, "-m", "cli", "service", *words]
        return subprocess.run(command, env=environ, capture_output=True, text=True)

    @property
    def units(self):
        return list(self.root.glob(".config/systemd/user/*.service"))

    @property
    def calls(self):
        return (self.root / "calls").read_text().splitlines()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


linux = pytest.mark.skipif(sys.platform != "linux", reason="systemd")


@linux
@pytest.mark.offline
def test_it_installs_starts_and_removes_a_unit(machine):
    assert "Strix is running" in machine.strix().stdout
    (unit,) = machine.units
    assert {"Type=notify", "WatchdogSec=60", "MemoryMax=2048M"} <= set(unit.read_text().splitlines())
    assert '100%% \\"my\\" $home"' in unit.read_text()
    assert machine.calls == [
        "systemctl --user daemon-reload",
        f"systemctl --user enable {unit.name}",
        f"systemctl --user restart {unit.name}",
        "loginctl --no-ask-password enable-linger",
    ]
    assert machine.strix("remove").returncode == 0
    assert (machine.units, machine.calls[-1]) == ([], f"systemctl --user disable --now {unit.name}")
    assert Home(machine.home).exists


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_finds_no_fault_in_the_unit(machine, tmp_path):
    unit = tmp_path / "strix.service"
    unit.write_text(machine.strix("show").stdout)
    done = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], capture_output=True, text=True)
    assert (done.returncode, [line for line in done.stderr.splitlines() if "strix" in line]) == (0, [])


@linux
@pytest.mark.offline
def test_settings_exported_in_the_shell_reach_the_service_but_not_its_unit(machine):
    done = machine.strix(ANTHROPIC_API_KEY=KEY, STRIX_PORT="9001", UNRELATED_TOKEN="another-programs")
    settings = Home(machine.home, {}).settings
    assert (settings.anthropic_api_key, settings.port) == (KEY, 9001)
    assert "UNRELATED_TOKEN" not in settings.environ
    assert KEY not in machine.units[0].read_text() + done.stdout


@linux
@pytest.mark.offline
def test_without_a_user_manager_it_does_not_claim_to_run(machine):
    machine.program("systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    done = machine.strix()
    assert done.returncode == 1
    assert "not running" in done.stderr and "Failed to connect to bus" in done.stderr


@pytest.mark.offline
def test_the_launchd_agent_is_kept_alive(machine, monkeypatch):
    monkeypatch.setenv("PATH", str(machine.bin))
    monkeypatch.setenv("HOME", str(machine.root))
    agent = Launchd(Home(machine.home))
    plist = plistlib.loads(agent.text(2048).encode())
    assert plist["KeepAlive"] and plist["EnvironmentVariables"]["STRIX_HOME"] == str(machine.home)
    agent.start(wait=True)
    assert machine.calls[-1].startswith("launchctl bootstrap gui/") and machine.calls[-1].endswith(".plist")
