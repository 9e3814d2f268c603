"""Run a program in bubblewrap. It sees the system's programs, this Python, and what its `Box` names."""

import asyncio
import contextlib
import dataclasses
import functools
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from activities.sandbox import apparmor, proxy
from activities.sandbox.process import MB, Limits, Outcome, run_capped
from activities.web.addresses import AddressPolicy
from core.errors import StrixError
from state.host import programs

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# Named one by one: /etc as a whole holds keys and passwords, which a Strix run as root could read.
ETC = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "fonts", "mime.types"),
    *("passwd", "group", "protocols", "services", "os-release"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust", "pki/tls/certs"),
)
# Only these parts of a Python prefix: one such as ~/.local holds much else, and a pip.conf may hold a token.
PYTHON_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg", "share/zoneinfo", "ssl")
HELPERS = "/run/strix"


class NoSandbox(StrixError):
    """Bubblewrap cannot run on this machine."""


@dataclass(frozen=True)
class Box:
    """What a program may touch. Paths are absolute and the same inside; the deepest rule for one wins."""

    cwd: Path
    writable: Sequence[Path] = ()
    readable: Sequence[Path] = ()
    hidden: Sequence[Path] = ()
    """Folders that stay empty even if they lie inside one that is shown, such as /usr."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Added to a bare environment; nothing is inherited."""
    network: AddressPolicy | None = None
    """If set, HTTP and HTTPS reach the addresses it permits, through a proxy."""
    tools: bool = False
    """Whether to provide jq and ripgrep, fetching them if need be."""
    limits: Limits = field(default_factory=Limits)


async def run(argv: Sequence[str], box: Box, log: BinaryIO | None = None) -> Outcome:
    """Run `argv` in the box, copying its output to `log`. It dies with this task and with this process."""
    command = await asyncio.to_thread(lambda: [*_bwrap(), *_mounts(box)])
    env = environment(box.env)
    async with contextlib.AsyncExitStack() as stack:
        refusals: set[str] = set()
        if box.network:
            way_out = await stack.enter_async_context(proxy.serving(box.network))
            refusals = way_out.refusals
            command += ["--ro-bind", str(way_out.socket_path), f"{HELPERS}/proxy"]
            command += ["--ro-bind", str(Path(__file__).with_name("relay.py")), f"{HELPERS}/relay.py"]
            argv = [sys.executable, "-I", "-S", f"{HELPERS}/relay.py", f"{HELPERS}/proxy", *argv]
        # The root and /dev are memory with no size limit, unless they are read-only.
        command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(box.cwd), "--", *argv]
        outcome = await run_capped(command, box.limits, cwd=box.cwd, env=env, log=log)
    return dataclasses.replace(outcome, output="\n".join([outcome.output, *sorted(refusals)]))


async def run_anyhow(argv: Sequence[str], box: Box, log: BinaryIO | None = None) -> Outcome:
    """Works like `run`. Where no sandbox works, the command runs unconfined, under the same caps."""
    try:
        return await run(argv, box, log)
    except NoSandbox:
        env = environment({"PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])})
        return await run_capped(argv, box.limits, cwd=box.cwd, env=env | dict(box.env), log=log)


def problem() -> str | None:
    """Why no sandbox works here, or None if one does. The first call may download bubblewrap."""
    try:
        _bwrap()
    except NoSandbox as error:
        return str(error)
    return None


def environment(extra: Mapping[str, str]) -> dict[str, str]:
    """An environment with no secrets in it."""
    folders = [str(Path(sys.executable).parent), f"{HELPERS}/bin", "/usr/local/bin", "/usr/bin", "/bin"]
    if bash := _shell_folder():
        folders.append(bash)
    bare = {"HOME": "/tmp", "LANG": "C.UTF-8", "TERM": "dumb", "PYTHONDONTWRITEBYTECODE": "1"}
    return {"PATH": os.pathsep.join(dict.fromkeys(folders)), **bare, "PYTHONUNBUFFERED": "1", **extra}


def _shell_folder() -> str | None:
    """Where bash is on systems that keep it outside the usual folders."""
    found = (Path(folder, "bash") for folder in os.get_exec_path())
    return next((str(path.resolve().parent) for path in found if path.is_file()), None)


@functools.cache  # a failure raises and so is not kept: the owner may fix it while Strix runs
def _bwrap() -> tuple[str, ...]:
    if sys.platform != "linux":
        raise NoSandbox("The sandbox needs Linux.")
    try:
        program = str(programs.find("bwrap"))
        usage = subprocess.run([program, "--help"], capture_output=True, text=True).stdout
    except (StrixError, OSError) as error:
        raise NoSandbox(str(error)) from error
    if "--size" not in usage:
        raise NoSandbox(f"{program} is too old. Install bubblewrap 0.8 or later, or remove it from PATH.")
    base = (program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
    complaint = ""
    # Forbidding nested user namespaces closes much kernel surface, but not every container allows it.
    for command in ((*base, "--unshare-user", "--disable-userns"), base):
        trial = [*command, *_system(), "--", sys.executable, "-I", "-S", "-c", ""]
        done = subprocess.run(trial, capture_output=True, text=True, env={})
        if done.returncode == 0:
            return command
        complaint = done.stderr.strip()
    advice = apparmor.advice(program) or "Allow unprivileged user namespaces."
    raise NoSandbox(f"Bubblewrap does not work here ({complaint}). {advice}")


def _mounts(box: Box) -> list[str]:
    args = [*_system(box.limits.memory_mb * MB // 2), *(_extra_programs() if box.tools else ())]
    rules = [(path, ["--tmpfs", str(path)]) for path in box.hidden if _shown(path, box)]
    sealed = [arg for path, _ in rules for arg in ("--remount-ro", str(path))]
    rules += [(path, ["--bind", str(path), str(path)]) for path in box.writable]
    rules += [(path, ["--ro-bind-try", str(path), str(path)]) for path in box.readable]
    for _, rule in sorted(rules, key=lambda pair: len(pair[0].parts)):
        args += rule
    return args + sealed


def _shown(path: Path, box: Box) -> bool:
    return any(path.is_relative_to(top) for top in (*SYSTEM, *_python_roots(), *box.readable, *box.writable))


def _system(scratch_bytes: int = MB) -> list[str]:
    args = ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        args += ["--size", str(scratch_bytes), "--tmpfs", scratch]
    for top in SYSTEM:
        args += ["--symlink", os.readlink(top), top] if os.path.islink(top) else ["--ro-bind-try", top, top]
    for path in (*(f"/etc/{name}" for name in ETC), *_python_roots()):
        args += ["--ro-bind-try", path, path]
    for link in _python_links():
        if not any(link.is_relative_to(top) for top in (*SYSTEM, "/etc", *_python_roots())):
            args += ["--ro-bind", str(link.resolve()), str(link)]
    return args


def _python_roots() -> list[str]:
    prefixes = {sys.prefix, sys.base_prefix}
    roots = sorted(prefixes | {os.path.realpath(prefix) for prefix in prefixes})
    outside = [
        root for root in roots if root != "/" and not any(Path(root).is_relative_to(t) for t in SYSTEM)
    ]
    return [f"{root}/{part}" for root in outside for part in PYTHON_PARTS]


def _python_links() -> Iterator[Path]:
    """Each hop from an environment's `python` to the real one; some lie outside both prefixes."""
    path = Path(sys.executable)
    while path.is_symlink():
        path = Path(os.path.normpath(path.parent / path.readlink()))
        yield path


@functools.cache
def _extra_programs() -> tuple[str, ...]:
    """jq and ripgrep, wherever they were found. A command can do without one that cannot be fetched."""
    args: list[str] = []
    for name in ("jq", "rg"):
        with contextlib.suppress(StrixError):
            path = programs.find(name).resolve()
            # A fetched program loads libraries from its own prefix.
            shown = path.parent.parent if path.is_relative_to(programs.cache_dir().resolve()) else path
            if not any(path.is_relative_to(top) for top in SYSTEM):
                args += ["--ro-bind", str(shown), str(shown)]
            args += ["--symlink", str(path), f"{HELPERS}/bin/{name}"]
    return tuple(args)
