"""Each block and core file has a share of the prompt. What outgrows it is cut, and becomes perch work."""

from dataclasses import dataclass

from core.errors import StrixError
from core.text import decode
from state.files.atomic import ABSENT, version_of
from state.home import Home
from state.memory.blocks import open_blocks
from state.workspace import workspace

CORE_FILES = ("state/today.md", "state/commitments.md", "state/inbox.md")
FILE_SHARE = 6_000
ALL_BLOCKS = 30_000
LISTED_BLOCKS = 100


@dataclass(frozen=True)
class Shown:
    path: str
    text: str
    version: str | None  # None when it was cut: the model has not seen that version

    @property
    def is_cut(self) -> bool:
        return self.version is None


def blocks(home: Home) -> list[Shown]:
    found = open_blocks(home).all()[:LISTED_BLOCKS]
    share = _even_share([len(block.value) for block in found], home.settings.block_limit)
    return [_fit(f"blocks/{block.label}.md", block.value, block.version, share) for block in found]


def core_files(home: Home) -> list[Shown]:
    return [_core_file(home, path) for path in CORE_FILES]


def read(home: Home, path: str) -> str:
    """A workspace file's text; empty if it cannot be had."""
    try:
        return decode(workspace.read_bytes(home, path))
    except (StrixError, OSError):
        return ""


def _core_file(home: Home, path: str) -> Shown:
    try:
        text = decode(workspace.read_bytes(home, path))
    except workspace.Missing:
        return Shown(path, "", ABSENT)
    except (StrixError, OSError) as error:
        return Shown(path, f"[It cannot be read: {error}]", None)
    return _fit(path, text, version_of(text), FILE_SHARE)


def _even_share(sizes: list[int], limit: int) -> int:
    """The most that one block may take so that all fit; small blocks leave their room to large ones."""
    room, left = ALL_BLOCKS, len(sizes)
    for size in sorted(sizes):
        if min(size, limit) * left > room:
            return room // left
        room, left = room - min(size, limit), left - 1
    return limit


def _fit(path: str, text: str, version: str, share: int) -> Shown:
    """Keeps both ends, since people add at either."""
    if len(text.strip()) <= share:
        return Shown(path, text.strip(), version)
    mark = (
        f"\n[… {len(text) - share:,} characters are cut here. Read {path} for all of it, and prune it. …]\n"
    )
    return Shown(path, text[: share - share // 3] + mark + text[-(share // 3) :].rstrip(), None)
