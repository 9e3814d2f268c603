"""The ports that `strix run` needs. Were one taken, the worker might join another program's Temporal."""

import errno
import socket
import time

from core.errors import StrixError
from core.settings.host import TEMPORAL_HTTP_OFFSET
from state.home import Home
from workers import embedded


def require_free(home: Home, patience: float = 2.0) -> None:
    """Waits a moment, since the parts of a supervisor that was just killed may be on their way out."""
    settings, deadline = home.settings, time.monotonic() + patience
    wanted = [(settings.host, settings.port, "HTTP", "Set STRIX_PORT to another.")]
    if settings.embeds_temporal:
        fix = "Set STRIX_TEMPORAL_PORT to another, or TEMPORAL_ADDRESS to use a server that you run already."
        wanted.append((embedded.HOST, settings.temporal_port, "Temporal", fix))
        wanted.append(
            (embedded.HOST, settings.temporal_port + TEMPORAL_HTTP_OFFSET, "Temporal's HTTP API", fix)
        )
        if settings.port in (wanted[1][1], wanted[2][1]):
            raise StrixError(f"Port {settings.port} is Temporal's. Set STRIX_PORT to another.")
    for host, port, use, fix in wanted:
        while error := _obstacle(host, port):
            if error.errno != errno.EADDRINUSE:
                raise StrixError(
                    f"Cannot listen on {host}:{port}: {error.strerror}. Check STRIX_HOST and the port."
                )
            if time.monotonic() >= deadline:
                raise StrixError(f"Port {port}, for {use}, is in use by another program or home. {fix}")
            time.sleep(0.05)


def _obstacle(host: str, port: int) -> OSError | None:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            trial.bind((host, port))
    except OSError as error:
        return error
    return None
