"""Installs a real Letta server with its PostgreSQL, and runs it until interrupted.

    .venv/bin/python scripts/letta_server.py [--port 8283] [--data FOLDER] [--install-only]

Programs go into Strix's cache, once. Without --data, the database is thrown away at the end.
"""

import argparse
import fcntl
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from state.host.programs import cache_dir, environment

VERSION = "0.16.8"  # the last release of `letta` that is the server
# Its dependencies are not pinned, and newer ones break it.
PINS = ("--exclude-newer", "2026-05-15", "--exclude-newer-package", "letta-client=2026-12-25")
# The wheel has no migrations, so the tables are made from its models, in the process that then serves.
# At start it would also download a tokenizer that blocks have no use for.
SERVE = """
import os, sys, sqlalchemy, nltk, uvicorn
from letta.orm import Base
engine = sqlalchemy.create_engine(os.environ["LETTA_PG_URI"].replace("postgresql:", "postgresql+psycopg2:"))
with engine.begin() as db:
    db.execute(sqlalchemy.text("CREATE EXTENSION IF NOT EXISTS vector"))
    Base.metadata.create_all(db)
    db.execute(sqlalchemy.text("CREATE SEQUENCE IF NOT EXISTS message_seq_id"))
    db.execute(sqlalchemy.text("ALTER TABLE messages ALTER sequence_id SET DEFAULT nextval('message_seq_id')"))
nltk.download = lambda *args, **options: True
from letta.server.rest_api.app import app
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
"""


def install_letta() -> Path:
    """The Python of an environment that has the server."""
    folder = cache_dir() / "programs" / f"letta-{VERSION}"
    python = folder / "bin" / "python"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / "letta.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            print(f"Installing Letta {VERSION} (only this once)...", file=sys.stderr)
            uv = (sys.executable, "-m", "uv", "--quiet")
            subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
            wanted = f"letta[postgres,server]=={VERSION}"
            subprocess.run([*uv, "pip", "install", "--python", python, *PINS, wanted], check=True)
            (folder / ".complete").touch()
    return python


def start_postgres(programs: Path, data: Path, running: ExitStack, lasting: bool) -> str:
    """Returns its URI. PostgreSQL refuses to be root, so root runs it as nobody in a user namespace."""
    as_user = ["unshare", f"--map-user={pwd.getpwnam('nobody').pw_uid}"] if os.geteuid() == 0 else []
    cluster, password = data / "postgres", data / "password"
    if not cluster.exists():
        password.touch(0o600)
        password.write_text(secrets.token_hex(16))
        options = [
            "--username=letta",
            f"--pwfile={password}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--no-sync",
        ]
        subprocess.run(
            [*as_user, programs / "initdb", *options, cluster], check=True, stdout=subprocess.DEVNULL
        )
    port, tuning = str(free_port()), [] if lasting else ["-c", "fsync=off"]
    server = start(
        [*as_user, programs / "postgres", "-D", cluster, "-p", port, "-k", "", *tuning], data, running
    )
    ready = [programs / "pg_isready", "--quiet", "--host=127.0.0.1", f"--port={port}"]
    wait_for(server, lambda: subprocess.run(ready).returncode == 0, data)
    return f"postgresql://letta:{password.read_text()}@127.0.0.1:{port}/postgres?sslmode=disable"


def start(
    command: list[str | Path], data: Path, running: ExitStack, **environ: str
) -> "subprocess.Popen[bytes]":
    """With no keys in its environment, Letta calls no model provider."""
    log = running.enter_context((data / "log").open("ab"))
    plain = {"PATH": os.environ.get("PATH", ""), "HOME": str(data), **environ}
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=data, env=plain)
    running.callback(stop, process)
    return process


def stop(process: "subprocess.Popen[bytes]") -> None:
    process.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        process.wait(5)
    process.kill()


def wait_for(process: "subprocess.Popen[bytes]", is_ready: Callable[[], bool], data: Path) -> None:
    while not is_ready():
        if process.poll() is not None:
            sys.exit(f"It did not start:\n{(data / 'log').read_text(errors='replace')[-3000:]}")
        time.sleep(0.1)


def answers(url: str) -> bool:
    with suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5):
        return True
    return False


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--port", type=int, default=8283, help="0 picks a free one")
    parser.add_argument("--data", type=Path, help="keep the database in this folder")
    parser.add_argument("--install-only", action="store_true")
    parser.add_argument(
        "--while", dest="user", type=int, metavar="PID", help="stop when that process has ended"
    )
    options = parser.parse_args()
    python, postgres = install_letta(), environment("postgres", ["postgresql 17.*", "pgvector"]) / "bin"
    if options.install_only:
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        data = (options.data or Path(tempfile.mkdtemp(prefix="letta-"))).absolute()
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not options.data:
            running.callback(shutil.rmtree, data, ignore_errors=True)
        uri, port = start_postgres(postgres, data, running, bool(options.data)), options.port or free_port()
        server = start([python, "-c", SERVE, str(port)], data, running, LETTA_PG_URI=uri)
        running.callback(server.kill)  # it holds nothing itself, and is slow to leave
        wait_for(server, lambda: answers(f"http://127.0.0.1:{port}/v1/health/"), data)
        print(f"LETTA_BASE_URL=http://127.0.0.1:{port}", flush=True)
        while server.poll() is None and (not options.user or psutil.pid_exists(options.user)):
            time.sleep(0.2)
        sys.exit(server.returncode)


if __name__ == "__main__":
    main()
