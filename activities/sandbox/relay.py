"""Runs inside the sandbox: offers the proxy's Unix socket as a local port, then runs the command.

Usage: relay.py SOCKET COMMAND...   It imports nothing of Strix, whose code is not in the sandbox.
"""

import contextlib
import os
import socket
import subprocess
import sys
import threading


def copy(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def relay(client: socket.socket, socket_path: str) -> None:
    with client, socket.socket(socket.AF_UNIX) as proxy:
        proxy.connect(socket_path)
        answers = threading.Thread(target=copy, args=(proxy, client), daemon=True)
        answers.start()
        copy(client, proxy)
        answers.join()


def accept(listener: socket.socket, socket_path: str) -> None:
    while True:
        threading.Thread(target=relay, args=(listener.accept()[0], socket_path), daemon=True).start()


def main(socket_path: str, *command: str) -> int:
    threading.stack_size(256 * 1024)  # stacks count against the memory limit
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=accept, args=(listener, socket_path), daemon=True).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    proxies = dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), url)
    code = subprocess.call(command, env=os.environ | proxies)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
