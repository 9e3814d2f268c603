"""Logs without secrets: on stderr for a part that runs alone, and in run/logs under the supervisor."""

import logging
import re
import time
from collections.abc import Callable, Iterable
from logging.handlers import RotatingFileHandler
from pathlib import Path

from state.ledger import storage

FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
NOTABLE = re.compile(r"\S+Z (WARNING|ERROR|CRITICAL) ")
URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]{1,500}(?=@)")
FILE_BYTES = 5_000_000
REPEAT_SECONDS = 600


class Redacting(logging.Formatter):
    """Works on the finished text, so arguments and tracebacks are covered too."""

    def __init__(self, secrets: Callable[[], Iterable[str]], layout: str = FORMAT) -> None:
        super().__init__(layout, datefmt="%Y-%m-%dT%H:%M:%SZ")
        self.converter = time.gmtime
        self.secrets = secrets  # asked each time: a key can be added while Strix runs

    def format(self, record: logging.LogRecord) -> str:
        return self.redact(super().format(record))

    def redact(self, text: str) -> str:
        for secret in sorted(filter(None, self.secrets()), key=len, reverse=True):
            text = text.replace(secret, "[secret]")
        return URL_PASSWORD.sub("[secret]", text)


class SayStorageOnce(logging.Filter):
    """A full disk fails every step, many times a second. One plain line says more than their tracebacks."""

    def __init__(self, run: Path) -> None:
        super().__init__()
        self.run, self.said = run, dict[str, float]()

    def filter(self, record: logging.LogRecord) -> bool:
        cause = storage.diagnose(self.run, record.exc_info[1]) if record.exc_info else None
        if cause is None:
            return True
        if time.monotonic() < self.said.get(cause.kind, -REPEAT_SECONDS) + REPEAT_SECONDS:
            return False
        self.said[cause.kind] = time.monotonic()
        record.msg, record.args, record.exc_info = cause.text, None, None
        return True


def to_stderr(secrets: Callable[[], Iterable[str]], run: Path | None = None) -> None:
    handler = logging.StreamHandler()
    if run:
        handler.addFilter(SayStorageOnce(run))
    handler.setFormatter(Redacting(secrets))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)  # libraries are chatty
    logging.captureWarnings(True)
    for own in ("activities", "bot", "state", "workers", "temporalio"):
        logging.getLogger(own).setLevel(logging.INFO)


def to_file(path: Path, formatter: logging.Formatter) -> logging.Logger:
    """A logger for one file, which never grows past FILE_BYTES and one older copy."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    handler = RotatingFileHandler(path, maxBytes=FILE_BYTES, backupCount=1, encoding="utf-8")
    handler.setFormatter(formatter)
    logger = logging.Logger(path.stem)
    logger.addHandler(handler)
    return logger
