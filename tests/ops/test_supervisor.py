"""The supervisor's policies, on small stand-in children. test_run.py runs the real ones."""

import os
import signal
import socket
import subprocess
import sys
import tempfile

import pytest

from workers.supervisor_child import pause_before_restart

pytestmark = pytest.mark.offline

SECRET = "sk-ant-must-not-be-logged"
SCRIPT = """if True:
    import sys
    from pathlib import Path
    from workers.supervisor import Supervisor
    from workers.supervisor_child import Child
    child = Child("worker", ["/bin/sh", "-c", sys.argv[2]], pulse=sys.argv[3] or None)
    sys.exit(Supervisor(Path(sys.argv[1]), [child], [sys.argv[4]], pulse=0.02).supervise())"""


@pytest.fixture
def supervise(tmp_path):
    started = []

    def start(shell, pulse="", **environ):
        command = [sys.executable, "-c", SCRIPT, tmp_path, f"cd {tmp_path}; {shell}", pulse, SECRET]
        started.append(subprocess.Popen(command, env=os.environ | environ, stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_a_part_that_keeps_failing_is_started_ever_more_slowly_with_its_cause(supervise, tmp_path):
    supervisor = supervise(f"echo 'The key {SECRET} is wrong'; exit 3")
    told = [supervisor.stderr.readline() for _ in range(4)]
    assert [line.split("again ")[1].split(";")[0] for line in told] == ["now", "now", "in 1 s", "in 2 s"]
    assert "status 3: The key [secret] is wrong" in told[0]
    supervisor.terminate()
    assert supervisor.wait() == 0
    logged = "".join(path.read_text() for path in (tmp_path / "logs").iterdir())
    assert "The key [secret] is wrong" in logged and SECRET not in logged


def test_a_failing_bot_stays_under_discords_thousand_logins_a_day():
    assert sum(pause_before_restart(deaths, 1) for deaths in range(1, 1000)) > 86_400


def test_a_kill_from_outside_earns_only_a_short_pause():
    assert pause_before_restart(500, -signal.SIGKILL) <= 0.5


def test_a_part_whose_pulse_stops_is_ended_and_started_again(supervise, tmp_path):
    supervisor = supervise("touch pulse; exec sleep 600", pulse=tmp_path / "pulse")
    assert "stopped responding" in supervisor.stderr.readline()
    assert "ended (signal 9). Starting it again now" in supervisor.stderr.readline()


def test_a_secret_written_in_two_pieces_is_still_redacted(supervise, tmp_path):
    supervisor = supervise(f"printf {SECRET[:9]}; sleep 0.1; echo {SECRET[9:]}; exit 1")
    supervisor.stderr.readline()
    assert set((tmp_path / "logs" / "worker.log").read_text().split()) == {"[secret]"}


def test_it_tells_systemd_that_it_is_ready_and_still_alive(supervise):
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"{short}/notify")
        supervise("exec sleep 600", NOTIFY_SOCKET=f"{short}/notify")
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]


def test_a_part_and_its_helpers_end_with_a_killed_supervisor(supervise, tmp_path):
    os.mkfifo(tmp_path / "held")
    supervisor = supervise("exec 3> held; sleep 600 & exec sleep 600")
    with open(tmp_path / "held", "rb") as held:
        supervisor.kill()
        assert held.read() == b""  # returns only once every process that holds it has ended
