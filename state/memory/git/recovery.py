"""Brings a deleted workspace back from its history, instead of committing the loss as someone's edit."""

from contextlib import suppress

from core import clock
from state.files import tree
from state.home import Home, starter_notes
from state.memory import store
from state.memory.git import blots
from state.memory.git.repo import NoGit, Repo
from state.memory.monthly_logs import FOLDER as LOGS
from state.messaging import notices

FOLDERS = (
    "blocks",
    "skills",
    *(f"state/{name}" for name in ("jobs", "logs", "people", "research", "drafts")),
)
# Every home starts with these, and nothing that Strix does by itself makes one of them again.
_LANDMARKS = ("state/inbox.md", "state/people", "state/research", "state/drafts")


def restore_if_lost(home: Home) -> None:
    """Cheap when all is well. What was written since the loss is kept."""
    if not _is_lost(home):
        return
    repo = Repo.of(home)
    with repo.writing():
        if not _is_lost(home):
            return
        home.workspace.mkdir(exist_ok=True)
        saved: dict[str, tuple[str, str]] = {}
        with suppress(NoGit):
            saved = repo.listing()
        # The landmarks come last, so that a restore which is cut short starts again.
        for path in sorted(saved, key=lambda path: path.startswith(_LANDMARKS)):
            mode, blob = saved[path]
            data = blots.fill(home, repo.git("cat-file", "blob", blob))
            _put_back(home, path, data, 0o755 if mode == "100755" else None)
        if not saved:
            _start_anew(home)
        notices.once(home, f"workspace:{clock.now()}", _notice(len(saved)))
        _make_folders(home)


def _make_folders(home: Home) -> None:
    """Neither git nor a backup keeps an empty one."""
    for folder in FOLDERS:
        with tree.opened_folder(home.workspace, folder, create=True):
            pass


def _is_lost(home: Home) -> bool:
    return not any((home.workspace / path).exists() for path in _LANDMARKS)


def _put_back(home: Home, path: str, saved: bytes, mode: int | None = None) -> None:
    present = tree.read(home.workspace, path)
    if present is None:
        tree.write(home.workspace, path, saved, mode)
    elif path.startswith(f"{LOGS}/") and not present.startswith(saved):
        tree.write(home.workspace, path, saved + present)


def _start_anew(home: Home) -> None:
    files = starter_notes() | {"blocks/time_zone.md": f"{home.zone().key}\n"}
    files |= {f"blocks/{label}.md": value for label, value in store.good_blocks(home).items()}
    for path, text in files.items():
        _put_back(home, path, text.encode())


def _notice(count: int) -> str:
    if not count:
        return (
            "My notes folder, workspace/, was gone, and there is no history to restore it from, so I started it anew. "
            "Reminders, tasks and our conversation are safe. "
            "On Strix's machine, `strix restore` brings back a backup."
        )
    return (
        f"My notes folder, workspace/, was gone, so I restored its {count:,} files from their history. "
        "Attachments and saved pages are not kept there. Reminders and tasks were not affected."
    )
