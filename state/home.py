"""The home: one person's settings, workspace and ledger."""

import hmac
import logging
import os
import secrets
import sqlite3
import stat
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from urllib.parse import quote
from zoneinfo import ZoneInfo

from core import clock
from core.clock import host_zone, load_zone, zone_in
from core.config import ENV_NAMES, FIELDS, load_settings
from core.errors import BadInput, StrixError
from core.launching import BACK_UP
from core.origins import origin_of
from core.settings import Settings
from core.settings.host import SHARED_HOSTS, TEMPORAL_HTTP_OFFSET
from state.files.atomic import locked, read_text, write_atomic
from state.ledger import integrity, rewinds, storage
from state.ledger.connection import Ledger
from state.ledger.formats import format_version, refuse_newer

STARTER = Path(__file__).parent / "starter"
BACKUP_DUE, CLOCK_SEEN = "backup_due", "clock_seen"  # keys of the ledger
FIRST_BACKUP_SECONDS = 300
_FOLDERS = ("people", "research", "drafts", "jobs", "images", "attachments", "logs")


@cache
def starter_notes() -> dict[str, str]:
    """The text of each file that a new workspace has, by its path there."""
    folder = STARTER / "workspace"
    return {path.relative_to(folder).as_posix(): read_text(path) for path in folder.rglob("*.md")}


def default_root(environ: Mapping[str, str] | None = None) -> Path:
    named = (os.environ if environ is None else environ).get("STRIX_HOME", "").strip()
    return Path(named or "~/.strix").expanduser().resolve()


class Home:
    """Constructing one touches nothing; `Home.open` creates and migrates."""

    def __init__(self, root: Path | None = None, environ: Mapping[str, str] | None = None) -> None:
        self.root = root.resolve() if root else default_root(environ)
        self.workspace = self.root / "workspace"
        self.run = self.root / "run"
        self.ledger = Ledger(self.run / storage.LEDGER)
        self._zone_block = self.workspace / "blocks" / "time_zone.md"
        self._sources = (self.root / "config.toml", self.root / ".env")
        self._environ = environ
        self._loaded: tuple[object, Settings] | None = None

    @classmethod
    def open(
        cls, root: Path | None = None, environ: Mapping[str, str] | None = None, *, lenient: bool = False
    ) -> "Home":
        """`lenient` is for the worker and the bot: a typo made meanwhile must not stop reminders."""
        home = cls(root, environ)
        if home.settings.problems and not lenient:
            raise BadInput("\n".join(home.settings.problems))
        try:
            home._prepare()
        except OSError as error:
            raise storage.diagnose(home.run, error) or StrixError(
                f"Cannot use {home.root} as the home: {error.strerror}. Set STRIX_HOME."
            ) from error
        except sqlite3.DatabaseError as error:
            raise storage.diagnose(home.run, error) or storage.unusable(
                home.run, "lost", f"unreadable ({error})"
            ) from error
        return home

    @property
    def was_used(self) -> bool:
        """Whether it must have a ledger. Strix makes each of these only after the ledger."""
        traces = (self.run / "token", self.root / "memory.git", self.workspace / "state" / "attachments")
        return any(os.path.exists(path) for path in traces)

    @property
    def exists(self) -> bool:
        return self.ledger.path.exists()

    @property
    def settings(self) -> Settings:
        """Read again when a file changes, so that a corrected key needs no restart."""
        stamp = [_stamp(path) for path in self._sources]
        if self._loaded is None or self._loaded[0] != stamp:
            self._loaded = (stamp, load_settings(self.root, self._environ))
        return self._loaded[1]

    @cached_property
    def id(self) -> str:
        """The id is in the task queue and in every workflow id, so that homes can share a cluster."""
        return self.ledger.get("home_id")

    @property
    def task_queue(self) -> str:
        return f"strix-{self.id}"

    @property
    def token(self) -> str:
        return read_text(self.run / "token").strip()

    def zone(self) -> ZoneInfo:
        """The time_zone block; the last good zone while that block names none."""
        with suppress(OSError, BadInput):
            return _zone_at(self._zone_block, _stamp(self._zone_block))
        return load_zone(self.ledger.get("zone", "UTC"))

    def workflow_id(self, workflow: str, key: str = "") -> str:
        return "-".join(filter(None, (self.id, workflow.lower(), key)))

    @property
    def namespace(self) -> str:
        environ = self.settings.environ
        return (environ.get("TEMPORAL_ADDRESS") and environ.get("TEMPORAL_NAMESPACE")) or "default"

    @property
    def local_name(self) -> str:
        """The web app's host name on this machine. Browsers send a cookie to every port of its host.

        A server that knew the name could send the browser to its own port under it, so it is hard to guess.
        """
        return f"strix-{self._secret_label('web')}.localhost"

    @property
    def web_url(self) -> str:
        settings = self.settings
        if settings.public_url:
            return origin_of(settings.public_url)
        host = self.local_name if settings.host in SHARED_HOSTS else settings.host
        return f"http://[{host}]:{settings.port}" if ":" in host else f"http://{host}:{settings.port}"

    @property
    def temporal_http_host(self) -> str:
        """The only Host that the embedded Temporal's HTTP port answers, which makes it a password."""
        return f"{self._secret_label('temporal')}.invalid"

    def _secret_label(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()[:16]

    @property
    def ui_url(self) -> str:
        settings = self.settings
        if settings.temporal_ui_url:
            return settings.temporal_ui_url.rstrip("/")
        if settings.embeds_temporal or settings.temporal_http_url:
            return f"{self.web_url}/temporal"
        host = settings.environ.get("TEMPORAL_ADDRESS", "").partition(":")[0]
        if host.endswith((".tmprl.cloud", ".temporal.io")):
            return "https://cloud.temporal.io"
        return f"http://127.0.0.1:{settings.temporal_port + TEMPORAL_HTTP_OFFSET}"

    def workflow_url(self, workflow_id: str) -> str:
        return f"{self.ui_url}/namespaces/{quote(self.namespace)}/workflows/{quote(workflow_id, safe=':')}"

    def refuse_lost_ledger(self) -> None:
        """Missing data is never taken for a new home, whose silence would look like a day with nothing due."""
        if not self.was_used:
            return
        if lost := storage.check_ledger(self.run):
            raise lost
        if not integrity.stored_format(self.ledger):
            raise storage.unusable(self.run, "lost", "empty")

    def _prepare(self) -> None:
        if closed := storage.check_writable(self.run):
            raise closed
        self.refuse_lost_ledger()
        if self.exists:
            refuse_newer(self.ledger.path)
        else:
            self._first_zone()  # refuse a wrong one before anything is made
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.run.mkdir(mode=0o700, exist_ok=True)
        _make_private(self.root)
        with locked(self.run):
            if 0 < integrity.stored_format(self.ledger) < format_version():
                self._back_up()
            self.ledger.migrate()
            if self.ledger.get("home_id") is None:
                self._furnish()
            rewinds.notice_lost_writes(self.ledger)
            if not (self.run / "token").exists():
                write_atomic(self.run / "token", secrets.token_urlsafe(32), mode=0o600)

    def _back_up(self) -> None:
        """Before a migration. That is all or nothing, so it goes ahead even if the backup fails."""
        environment = {**os.environ, **self.settings.environ, "STRIX_HOME": str(self.root)}
        done = subprocess.run(
            BACK_UP, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            logging.getLogger(__name__).warning("No backup was made before the upgrade. %s", cause)

    def _first_zone(self) -> ZoneInfo:
        return load_zone(self.settings.time_zone) if self.settings.time_zone else host_zone()

    def _furnish(self) -> None:
        """Keeps whatever is there already; the id comes last and marks the home as whole."""
        files = {
            path.relative_to(STARTER): read_text(path) for path in STARTER.rglob("*.*") if path.is_file()
        }
        files[Path("workspace/blocks/time_zone.md")] = f"{self._first_zone().key}\n"
        for name, text in files.items():
            if not (self.root / name).exists():
                write_atomic(self.root / name, text)
        if not (self.root / ".env").exists():
            keys = sorted(name for name, field in ENV_NAMES.items() if FIELDS[field].metadata.get("secret"))
            write_atomic(self.root / ".env", "".join(f"# {name}=\n" for name in keys), mode=0o600)
        for folder in ("skills", *(f"state/{name}" for name in _FOLDERS)):
            (self.workspace / folder).mkdir(parents=True, exist_ok=True)
        self.ledger.put("zone", self.zone().key)
        self.ledger.put(CLOCK_SEEN, clock.now())
        self.ledger.put(BACKUP_DUE, clock.now() + FIRST_BACKUP_SECONDS)
        with self.ledger.transaction():
            self.ledger.put("home_id", secrets.token_hex(3))
        integrity.copy_log_in(self.ledger)


def _make_private(folder: Path) -> None:
    """Closes a home that was made by hand or copied. A shared folder, such as /tmp, is left as it is."""
    mode = folder.stat().st_mode
    if mode & 0o077 and not mode & stat.S_ISVTX:
        with suppress(PermissionError):  # it is another user's, as a container's volume can be
            folder.chmod(mode & ~0o077)


@lru_cache(maxsize=8)
def _zone_at(path: Path, stamp: object) -> ZoneInfo:
    return zone_in(read_text(path))


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_size, stat.st_ino
