"""`strix run` as a person and a service manager meet it."""

import asyncio
import os
import pty
import signal
import socket
import subprocess

import psutil
import pytest

from core.errors import StrixError
from drill.fakes.anthropic import hang, say
from drill.stage import until
from workers import ports


def family(stage):
    return psutil.Process(stage.process.pid).children(recursive=True)


def any_alive(processes):
    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return any(map(alive, processes))


async def answers(stage, model, text):
    model.script(say(text))
    return (await stage.cli("say", "Are you there?")).stdout == f"{text}\n"


async def test_it_outlives_its_parts_refuses_a_twin_and_stops_cleanly(stage, model):
    await stage.start()
    for twin in await asyncio.gather(stage.cli("run"), stage.cli("worker")):
        assert twin.returncode == 1 and "already running" in twin.stderr

    before = stage.pids()
    stage.kill("temporal", "worker", "bot")
    await until(lambda: len(stage.pids().items() - before.items()) == 3)
    assert await answers(stage, model, "Still here.")

    model.script(hang())  # it stops cleanly in the middle of a turn, too
    await stage.http("POST", "/messages", json={"text": "Think hard."})
    await until(lambda: len(model.requests) == 2)
    processes = family(stage)
    stage.process.terminate()
    assert await asyncio.to_thread(stage.process.wait) == 0
    await until(lambda: not any_alive(processes))
    logs = "".join(path.read_text() for path in (stage.root / "run" / "logs").iterdir())
    assert "Traceback" not in logs + stage.output.read_text()
    assert stage.pids() == {}
    assert stage.home.ledger.get("ready_worker") is None  # the worker ended by itself, and was not killed
    assert stage.home.ledger.value("SELECT status FROM runs ORDER BY started DESC") == "running"


async def test_a_killed_supervisor_leaves_nothing_behind_and_a_reload_gets_past_a_typo(stage, model):
    stage.launch()
    await until(lambda: len(stage.pids()) == 4, 600)
    processes = family(stage)
    stage.kill("supervisor")
    stage.launch()  # at once, while the old parts may still hold their ports and locks
    await until(lambda: not any_alive(processes))
    await until(stage.is_healthy)

    before, ledger = stage.pids(), stage.home.ledger
    (stage.root / "config.toml").write_text("max_steps = 'many'\n")
    stage.process.send_signal(signal.SIGUSR1)
    await until(lambda: len(stage.pids().items() - before.items()) == 3)
    await until(stage.is_healthy)
    await until(lambda: ledger.one("SELECT 1 FROM messages WHERE text LIKE '%max_steps%'"))
    assert stage.pids()["supervisor"] == before["supervisor"]


async def test_a_damaged_temporal_database_is_set_aside_and_reminders_still_come(stage):
    await stage.cli("remind", "in 1 second", "water the fern")
    (stage.root / "run" / "temporal.db").touch()  # what a kill during the very first start leaves
    await stage.start()
    await until(lambda: stage.home.ledger.one("SELECT 1 FROM messages WHERE text LIKE '%water the fern%'"))
    assert (stage.root / "run" / "temporal.db.damaged").exists()
    assert "was damaged" in stage.output.read_text()


@pytest.mark.parametrize(
    ("variable", "offset"), [("STRIX_PORT", 0), ("STRIX_TEMPORAL_PORT", 0), ("STRIX_TEMPORAL_PORT", 1000)]
)
async def test_a_taken_port_is_refused_with_its_setting(stage, variable, offset):
    port = int(stage.env[variable]) + offset
    with (
        socket.create_server(("127.0.0.1", port)),
        pytest.raises(StrixError, match=f"{port}.*Set {variable} "),
    ):
        ports.require_free(stage.home, patience=0)


async def test_what_no_restart_would_mend_stops_the_start(stage):
    stage.env["TEMPORAL_ADDRESS"] = "127.0.0.1:port"
    done = await stage.cli("run")
    assert done.returncode == 2 and "TEMPORAL_ADDRESS must be" in done.stderr
    with socket.create_server(("127.0.0.1", int(stage.env["STRIX_PORT"]))):
        done = await stage.cli("run")
    assert done.returncode == 1 and "Set STRIX_PORT" in done.stderr


async def test_on_a_terminal_the_chat_is_attached_and_leaving_it_stops_everything(stage, model, temporal):
    model.script(say("Hoo there."))
    keyboard, terminal = pty.openpty()
    os.set_blocking(keyboard, False)
    screen = bytearray()

    def shows(text):
        try:
            screen.extend(os.read(keyboard, 65_536))
        except BlockingIOError:
            return text.encode() in screen
        return False

    environ = stage.env | {"TEMPORAL_ADDRESS": temporal, "TERM": "xterm"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    stage.process = subprocess.Popen(stage.command, env=environ, cwd=stage.root.parent, **streams)
    await until(lambda: shows("\x1b[?2004h"))  # the prompt has taken the terminal
    os.write(keyboard, b"hello\r")
    await until(lambda: shows("Hoo there."))
    processes = family(stage)
    await until(lambda: os.write(keyboard, b"\x04") and shows("Strix has stopped"), pause=0.2)
    assert await asyncio.to_thread(stage.process.wait) == 0
    await until(lambda: not any_alive(processes))
    os.close(keyboard), os.close(terminal)
