"""A real Dovecot on a scratch maildir, for the drill, the tests and the benchmark of mail."""

import grp
import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from drill.stage import free_port, until

USER, PASSWORD = "sam@example.org", "c0rrect h’orse%41'"
_CONFIG = """base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
disable_plaintext_auth = no
auth_failure_delay = 0
mail_location = maildir:{folder}/mail
mail_fsync = never
first_valid_uid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
{tls}
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port, self.tls_port = folder, free_port(), free_port()
        self.address = f"imap://{USER}@127.0.0.1:{self.port}/INBOX"
        self.account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self._numbers = itertools.count()

    def deliver(self, data: bytes) -> None:
        name = f"{1_700_000_000 + next(self._numbers)}.strix"
        (draft := self.folder / "mail" / "tmp" / name).write_bytes(data)
        os.chown(draft, self.account.pw_uid, self.account.pw_gid)
        draft.rename(self.folder / "mail" / "new" / name)

    def flags(self) -> list[str]:
        """Of each mail, as its file's name has them."""
        files = (path for part in ("new", "cur") for path in (self.folder / "mail" / part).iterdir())
        return [path.name.partition(":2,")[2] for path in files]

    def renumber(self) -> None:
        """As when the folder is made anew: it gets another UIDVALIDITY, and each mail today's date."""
        for path in (self.folder / "mail").glob("dovecot*"):
            if "uidvalidity" not in path.name:
                path.unlink()
        for path in (self.folder / "mail").glob("[nc]*/*"):
            os.utime(path)

    def is_up(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def configure(self, certificate: bytes) -> Path:
        for part in ("new", "cur", "tmp"):
            (self.folder / "mail" / part).mkdir(parents=True)
        for path in (self.folder, *self.folder.rglob("*")):
            os.chown(path, self.account.pw_uid, self.account.pw_gid)
        (self.folder / "users").write_text(f"{USER}:{{PLAIN}}{PASSWORD}\n", encoding="utf-8")
        (pem := self.folder / "server.pem").write_bytes(certificate)
        text = _CONFIG.format(
            folder=self.folder,
            user=self.account.pw_name,
            group=grp.getgrgid(self.account.pw_gid).gr_name,
            port=self.port,
            tls_port=self.tls_port if certificate else 0,
            tls=f"ssl_cert = <{pem}\nssl_key = <{pem}" if certificate else "ssl = no",
        )
        (config := self.folder / "dovecot.conf").write_text(text)
        return config


def program() -> str | None:
    return shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")


@asynccontextmanager
async def running(certificate: bytes = b"") -> AsyncIterator[Dovecot]:
    """Dovecot will not read mail as root, so its folder is one that the user `nobody` can reach."""
    if not (found := program()):
        raise RuntimeError("Dovecot is not installed. Install dovecot-imapd.")
    with tempfile.TemporaryDirectory(prefix="dovecot-", ignore_cleanup_errors=True) as name:
        server = Dovecot(Path(name))
        with subprocess.Popen([found, "-F", "-c", server.configure(certificate)]) as process:
            try:
                await until(lambda: process.poll() is not None or server.is_up())
                if process.poll() is not None:
                    raise RuntimeError("Dovecot did not start.")
                yield server
            finally:
                process.terminate()
