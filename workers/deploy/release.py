"""The story of a deploy. Everything is imported before the files change, so that one version tells it."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from activities.changes import environment
from activities.changes.git import export, git
from core.errors import StrixError
from state.files.atomic import lock_file
from state.home import Home
from state.host import locks
from state.memory import event_log
from state.runs import runs
from workers.deploy import open_workflows, restarting, store

INSTALL = Path(__file__).resolve().parents[2]
UNFINISHED = "deploying_from"  # in the ledger while a deploy is under way: the commit to go back to


class Release:
    def __init__(self, home: Home, tell: Callable[[str], None], patience: restarting.Patience) -> None:
        self.home, self.tell, self.patience = home, tell, patience

    def deploy(self, *, check_only: bool = False, now: bool = False) -> None:
        with lock_file(self.home.run / "deploy.lock", wait=False) as held:
            if not held:
                raise StrixError("Another deploy is under way. Wait for it to end.")
            if (old := self._unfinished()) and not (check_only or locks.holder(self.home.run, "run")):
                self._roll_back(old, libraries_change=True)
                raise StrixError(f"A deploy was interrupted and left Strix stopped. {old[:7]} runs again.")
            old, new = self._fetch()
            if old == new:
                return self.tell(f"Up to date at {old[:7]}.")
            self.tell(git(INSTALL, "log", "--oneline", "--no-decorate", "--max-count=20", f"{old}..{new}"))
            self._refuse_a_bad_moment(interrupt=now or check_only)
            libraries_change = self._rehearse(new)
            return None if check_only else self._switch(old, new, libraries_change)

    def _unfinished(self) -> str | None:
        """A restored ledger may speak of another install's deploy, whose copy did not come along."""
        return self.home.ledger.get(UNFINISHED) if store.has_copy(self.home) else None

    def _fetch(self) -> tuple[str, str]:
        if not (INSTALL / ".git").exists():
            raise StrixError("This Strix was not installed from a git checkout. Upgrade it the way it came.")
        if git(INSTALL, "status", "--porcelain", "--untracked-files=no"):
            raise StrixError(f"{INSTALL} has uncommitted changes. Commit or stash them first.")
        try:
            git(INSTALL, "rev-parse", "@{upstream}")
        except StrixError:
            raise StrixError(f"{INSTALL} follows no remote branch. Set one with `git branch -u`.") from None
        git(INSTALL, "fetch", "--quiet")
        head, new = git(INSTALL, "rev-parse", "HEAD", "@{upstream}").split()
        if (shared := git(INSTALL, "merge-base", head, new)) not in (head, new):
            raise StrixError(f"{INSTALL} has commits that its remote lacks. Push or rebase them first.")
        return self._unfinished() or head, new if shared == head else head

    def _refuse_a_bad_moment(self, interrupt: bool) -> None:
        if not locks.holder(self.home.run, "run"):
            raise StrixError(
                "Strix is not running, so nothing can be replayed or checked. Start `strix run`."
            )
        commands = [run.title for run in runs.running(self.home) if run.kind == "command"]
        if commands and not interrupt:
            raise StrixError(
                f"A restart would end this background command: {commands[0]}. Wait, or use --now."
            )

    def _rehearse(self, new: str) -> bool:
        """Replays against a copy of the new code. Returns whether it needs other libraries."""
        with tempfile.TemporaryDirectory(prefix="strix-deploy-") as scratch:
            code, python = Path(scratch, "code"), Path(sys.executable)
            export(INSTALL, new, code)
            libraries_change = environment.requirements_of(code) != environment.requirements_of(INSTALL)
            if libraries_change:
                self.tell("Installing its libraries for a trial...")
                python = environment.prepare(code, Path(scratch, "environment"), extras=False)
            replay = open_workflows.replay(self.home, code, python)
        if not replay.passed:
            raise StrixError(f"Nothing was changed: {new[:7]} fails the replay.\n{replay.output}")
        self.tell(f"Open workflows that replay against {new[:7]}: all {replay.count}.")
        return libraries_change

    def _switch(self, old: str, new: str, libraries_change: bool) -> None:
        ledger = self.home.ledger
        if resumed := self._unfinished() is not None:
            self.tell("Finishing a deploy that was interrupted.")
        else:
            store.keep_copy(self.home)
            ledger.put(UNFINISHED, old)
        try:
            git(INSTALL, "merge", "--quiet", "--ff-only", new)
            self._start(libraries_change or resumed, revive=False)
        except (StrixError, KeyboardInterrupt) as error:
            cause = self.home.settings.redact(str(error)) or "It was interrupted."
            self.tell(f"{cause}\nGoing back to {old[:7]}...")
            self._roll_back(old, libraries_change or resumed)
            event_log.log(self.home, "error", f"The deploy of {new[:7]} was rolled back. {cause}")
            raise StrixError(f"{new[:7]} was rolled back, and {old[:7]} runs again. {cause}") from None
        ledger.put(UNFINISHED, None)
        store.drop_copy(self.home)
        event_log.log(self.home, "decision", f"The owner deployed {new[:7]}.")
        self.tell(f"Deployed {new[:7]}, and Strix is well.")

    def _roll_back(self, old: str, libraries_change: bool) -> None:
        git(INSTALL, "reset", "--quiet", "--keep", old)
        self.home.ledger.put(UNFINISHED, None)
        store.undo(self.home)
        self._start(libraries_change, revive=True)
        if renewed := open_workflows.renew_stuck(self.home, INSTALL):
            self.tell(f"Workflows that the new code had moved on are rebuilt from the ledger: {renewed}.")
        store.drop_copy(self.home)

    def _start(self, install: bool, revive: bool) -> None:
        if install:
            self.tell("Installing the libraries...")
            environment.install(INSTALL, Path(sys.executable))
        self.tell("Restarting...")
        restarting.restart(self.home, self.patience, self.tell, revive=revive)
