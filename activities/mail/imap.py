"""One IMAP folder, opened read-only. Every call blocks."""

import hashlib
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from core.errors import BadInput, StrixError
from core.text import one_line
from state.mail import providers
from state.mail.mailboxes import Folder

TIMEOUT_SECONDS = 30
_HEADERS = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID FROM DATE SUBJECT)]<0.8000>"


@dataclass(frozen=True)
class Envelope:
    uid: int
    size: int
    headers: bytes

    @property
    def digest(self) -> str:
        """The same for every copy of a mail, whichever servers it has passed through."""
        lines = re.split(rb"\r?\n(?![ \t])", self.headers.strip().lower())
        fields = sorted(b"".join(line.split()) for line in lines)
        has_id = any(re.match(rb"message-id:.", field) for field in fields)
        return hashlib.sha256(b"\n".join(fields if has_id else [*fields, b"%d" % self.size])).hexdigest()[:24]


class Connection:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        with self._explained():
            self._client: Any = IMAPClient(
                folder.host,
                folder.port,
                ssl=folder.is_encrypted,
                ssl_context=ssl.create_default_context(),
                timeout=TIMEOUT_SECONDS,
            )
            try:
                self._log_in()
                state = self._examine()
                self.validity = str(state[b"UIDVALIDITY"])
                self.next_uid: int = state.get(b"UIDNEXT") or max(self._client.search("ALL"), default=0) + 1
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        try:
            self._client.logout()
        except (OSError, IMAPClientError):
            with suppress(OSError):
                self._client.shutdown()

    def uids(self, first: int, last: int, since: float = 0, sent_since: float = 0) -> list[int]:
        """In order. IMAP compares dates by the day."""
        if first > last:
            return []
        criteria: list[object] = ["UID", f"{first}:{last}"]
        for word, instant in (("SINCE", since), ("SENTSINCE", sent_since)):
            if instant:
                criteria += [word, datetime.fromtimestamp(instant, UTC).date()]
        with self._explained():
            return sorted(self._client.search(criteria))

    def envelopes(self, uids: list[int]) -> list[Envelope]:
        with self._explained():
            found = self._client.fetch(uids, ["RFC822.SIZE", _HEADERS])
        there = (uid for uid in uids if b"RFC822.SIZE" in found.get(uid, {}))
        return [Envelope(uid, found[uid][b"RFC822.SIZE"], _body(found[uid])) for uid in there]

    def message(self, uid: int) -> bytes:
        """Empty if it has gone, or the server will not give this one."""
        with self._explained():
            try:
                return _body(self._client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}))
            except IMAPClientAbortError:
                raise
            except IMAPClientError:
                return b""

    def _log_in(self) -> None:
        user, password = self._folder.user, self._folder.password
        # The plain LOGIN command can carry only ASCII.
        log_in = self._client.login if f"{user}{password}".isascii() else self._client.plain_login
        try:
            log_in(user, password)
        except LoginError:
            host = self._folder.host
            raise BadInput(f"{host} refused the login. {providers.advice(host)}") from None

    def _examine(self) -> dict[bytes, Any]:
        try:
            return self._client.select_folder(self._folder.name, readonly=True)
        except IMAPClientAbortError:
            raise
        except IMAPClientError:
            names = ", ".join(sorted(str(name) for _, _, name in self._client.list_folders())[:20])
            raise BadInput(f"There is no folder {self._folder.name!r}. There are: {names}.") from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        host = self._folder.host
        try:
            yield
        except ssl.SSLCertVerificationError as error:
            cause = f"The certificate of {host} is not trusted ({error.verify_message})"
            raise StrixError(f"{cause}, so the password was not sent.") from None
        except ssl.SSLError:
            raise StrixError(f"{host} did not answer with TLS. The port for that is usually 993.") from None
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise StrixError(f"{host} cannot be reached: {one_line(str(cause))}.") from None
        except IMAPClientError as error:
            raise StrixError(f"{host} broke off: {one_line(str(error))}.") from None


def _body(fetched: dict[bytes, Any]) -> bytes:
    """Servers differ in how they spell the item's name."""
    return next((value or b"" for name, value in fetched.items() if name.startswith(b"BODY[")), b"")
