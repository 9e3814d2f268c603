"""Names for the files that the person sends, on any channel."""

import re
import unicodedata
from pathlib import PurePosixPath

FOLDER = "state/attachments"


def safe_name(name: str) -> str:
    """Letters, digits, dots and dashes, so that it means nothing to a shell, git or a glob."""
    path = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    stem = re.sub(r"[^\w.]+|\.{2,}", "-", path.stem).strip("-.")[:40]
    return (stem or "file") + re.sub(r"[^a-z0-9.]", "", path.suffix.lower())[:10]


def name_as_sent(path: str) -> str:
    """Returns an attachment's name without the date and number that keep attachments apart."""
    return re.sub(r"^\d{4}-\d\d-\d\d-[0-9a-f]{9,}-", "", PurePosixPath(path).name)
