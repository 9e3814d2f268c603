"""Installs Strix with the user's service manager: systemd on Linux, launchd on macOS."""

import os
import subprocess
import sys
from pathlib import Path

from core.errors import StrixError
from state.files.atomic import version_of
from state.home import Home, default_root
from workers import service_units


class Systemd:
    def __init__(self, home: Home) -> None:
        self.home, self.name = home, f"{_name(home)}.service"
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.path = config / "systemd" / "user" / self.name
        self.hint = f"systemctl --user status {self.name}"

    def text(self, memory_mb: int) -> str:
        return service_units.systemd_unit(self.home, memory_mb)

    def is_active(self) -> bool:
        return _works("systemctl", "--user", "is-active", "--quiet", self.name)

    def start(self, *, wait: bool) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self.name)
        _run("systemctl", "--user", "restart", *(() if wait else ("--no-block",)), self.name)

    def outlive_login(self) -> str | None:
        """What is left for the person to do, if anything."""
        if _works("loginctl", "--no-ask-password", "enable-linger"):
            return None
        return "It will stop when you log out. To prevent that: sudo loginctl enable-linger $USER"

    def stop(self) -> None:
        if not _works("systemctl", "--user", "disable", "--now", self.name) and self.is_active():
            raise StrixError(f"systemd would not stop it. See `{self.hint}`.")


class Launchd:
    def __init__(self, home: Home) -> None:
        self.home, self.name = home, f"local.{_name(home)}"
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"
        self._domain = f"gui/{os.getuid()}"
        self.hint = f"launchctl print {self._domain}/{self.name}"

    def text(self, memory_mb: int) -> str:
        return service_units.launchd_agent(self.home, self.name)

    def is_active(self) -> bool:
        return _works(*self.hint.split())

    def start(self, *, wait: bool) -> None:
        if self.is_active():
            _run("launchctl", "kickstart", "-k", f"{self._domain}/{self.name}")
        else:
            _run("launchctl", "bootstrap", self._domain, str(self.path))

    def outlive_login(self) -> str | None:
        return "It runs while you are logged in and the Mac is awake; what it misses comes late."

    def stop(self) -> None:
        if self.is_active():
            _run("launchctl", "bootout", f"{self._domain}/{self.name}")


def manager(home: Home) -> Systemd | Launchd:
    return Launchd(home) if sys.platform == "darwin" else Systemd(home)


def _name(home: Home) -> str:
    return "strix" if home.root == default_root({}) else f"strix-{version_of(str(home.root))[:6]}"


def _run(*command: str) -> None:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError as error:
        raise StrixError(f"`{command[0]}` cannot be run: {error.strerror}.") from None
    if done.returncode:
        raise StrixError(f"`{' '.join(command)}` failed: {' '.join(done.stderr.split()).rstrip('.')}.")


def _works(*command: str) -> bool:
    try:
        _run(*command)
    except StrixError:
        return False
    return True
