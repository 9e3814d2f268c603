"""The files by which systemd and launchd keep `strix run` going. They hold no secret; those stay in .env."""

import os
import plistlib
from pathlib import Path

from core.errors import BadInput
from core.launching import STRIX
from state.home import Home

COMMAND = [*STRIX, "run", "--lenient"]
# A service starts with next to no environment, and these decide which programs and hosts it finds.
_INHERITED = ("PATH", "XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "LANG")

_UNIT = """\
# Written by `strix service`. Put your own changes in `systemctl --user edit`, where they last.
[Unit]
Description=Strix
# Never give up: reminders wait for it.
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={command}
ExecReload=/bin/sh -c 'kill -USR1 $MAINPID'
{environment}
Restart=always
RestartSec=10
# The first start may download Temporal.
TimeoutStartSec=600
TimeoutStopSec=30
# Strix replaces a stalled part itself. This starts everything afresh if that has not helped.
WatchdogSec=60
# The supervisor stops its parts in order, and starts again one that the kernel ended for memory.
KillMode=mixed
OOMPolicy=continue
MemoryMax={memory_mb}M

[Install]
WantedBy=default.target
"""


def systemd_unit(home: Home, memory_mb: int) -> str:
    return _UNIT.format(
        command=" ".join(_quoted(word) for word in COMMAND),
        environment="\n".join(f"Environment={_quoted(f'{k}={v}')}" for k, v in _environment(home).items()),
        memory_mb=memory_mb,
    )


def launchd_agent(home: Home, label: str) -> str:
    agent = {
        "Label": label,
        "ProgramArguments": COMMAND,
        "EnvironmentVariables": _environment(home),
        "RunAtLoad": True,
        "KeepAlive": True,
        "ThrottleInterval": 10,
        "ExitTimeOut": 30,
        "StandardErrorPath": str(home.run / "launchd.log"),
    }
    return plistlib.dumps(agent).decode()


def _environment(home: Home) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if os.environ.get(name)}
    return {"STRIX_HOME": str(home.root)} | inherited


def _quoted(text: str | Path) -> str:
    text = str(text)
    if not text.isprintable():
        raise BadInput(f"A service cannot use {text!r}, which holds a control character. Rename it.")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
