"""Blocks in Letta. The files are a mirror that is synced three ways, so either side may change or be away."""

import logging
from contextlib import suppress

from core import clock
from core.errors import StaleWrite, StrixError
from state.files.atomic import lock_file, version_of
from state.files.merge import merge
from state.files.redaction import Redactor
from state.home import Home
from state.memory import store
from state.memory.blocks.base import STANDARD, Block, label_key
from state.memory.blocks.folder import FileBlocks
from state.memory.blocks.letta_api import LettaApi, LettaTrouble, Remote
from state.messaging import notices

TROUBLE = "letta_trouble"  # in the ledger: null, or a sentence
_REST_UNTIL = "letta_rest_until"
_REST_SECONDS = 90.0  # after a time-out turns do not wait again; the minute's upkeep keeps trying

log = logging.getLogger(__name__)


class LettaBlocks:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.mirror = FileBlocks(home)
        self.api = LettaApi(home.settings, tag=f"strix-{home.id}")
        self._redactor = Redactor.of(home.settings)

    def all(self) -> list[Block]:
        self.sync()
        return self.mirror.all()

    def get(self, label: str) -> Block:
        self.sync()
        return self.mirror.get(label)

    def set(self, label: str, value: str, expected: str | None = None, *, verbatim: bool = False) -> Block:
        self.sync()
        block = self.mirror.set(label, value, expected, verbatim=verbatim)
        self.sync()
        return block

    def create(self, label: str, value: str) -> Block:
        self.sync()
        block = self.mirror.create(label, value)
        self.sync()
        return block

    def sync(self, *, insist: bool = False) -> bool:
        """Whether both sides now agree. What could not be sent is found again by the next sync."""
        try:
            if self._resting() and not insist:
                return False
            with lock_file(self.home.run / "letta.lock"):
                if self._resting() and not insist:
                    return False
                return self._attempt()
        except StrixError as error:  # a full disk
            log.warning("Blocks were not synced with Letta: %s", error)
            return False

    def _resting(self) -> bool:
        return 0 < self.home.ledger.get(_REST_UNTIL, 0) - clock.now() <= _REST_SECONDS

    def _attempt(self) -> bool:
        try:
            self._reconcile()
        except LettaTrouble as trouble:
            self._note(str(trouble), clock.now() + _REST_SECONDS if trouble.slow else 0)
            if trouble.lasting:
                text = f"{trouble} Meanwhile I keep my memory blocks in files; nothing is lost."
                notices.once(self.home, f"letta:{version_of(text + self.home.settings.letta_api_key)}", text)
            return False
        self._note(None, 0)
        return True

    def _note(self, trouble: str | None, rest_until: float) -> None:
        ledger = self.home.ledger
        if (ledger.get(TROUBLE), ledger.get(_REST_UNTIL, 0)) != (trouble, rest_until):
            log.warning("%s", trouble or "Letta answers again.")
            with ledger.transaction():
                ledger.put(TROUBLE, trouble)
                ledger.put(_REST_UNTIL, rest_until)

    def _reconcile(self) -> None:
        rows = store.agreed_with(self.home, self.api.server)
        listed = self.api.blocks()
        known = {row.id for row in rows}
        local = {label_key(block.label): block for block in self.mirror.all()}
        # If every block has gone from one side, it was wiped or replaced: that is no wish to delete them.
        intact = local and any(block.id in known for block in listed)
        agreed = {row.label: row.value for row in rows} if intact else {}
        if rows and not agreed:
            store.drop_agreed(self.home, self.api.server)
        # Letta allows a label twice: ours wins, else the oldest.
        remote = {r.label: r for r in reversed(listed)} | {r.label: r for r in listed if r.id in known}
        for label in dict.fromkeys([*local, *remote, *agreed]):
            with suppress(StaleWrite):  # the file changed just now
                self._settle(label, agreed.get(label), local.get(label), remote.get(label))

    def _settle(self, label: str, base: str | None, block: Block | None, remote: Remote | None) -> None:
        ours = self._redactor.text(block.value) if block else None
        theirs = self._redactor.text(remote.value) if remote else None
        if ours == theirs == base:
            return
        value = self._outcome(label, base, ours, theirs)
        if value is None:
            self._delete(label, block, remote)
            return
        if value != ours:
            whole = self._redactor.revise(value, block.value) if block else value
            self.mirror.put(label, whole, block.version if block else "")
        if remote is None:
            remote = self.api.create(label, value)
        elif value != theirs:
            self.api.update(remote.id, value)
        store.agree(self.home, self.api.server, store.Agreed(label, remote.id, value))

    def _outcome(self, label: str, base: str | None, ours: str | None, theirs: str | None) -> str | None:
        if ours is None or theirs is None:
            left = theirs if ours is None else ours
            return None if left == base and label not in STANDARD else left
        merged = merge(base or "", ours, theirs)
        if merged.clashed:
            notices.once(
                self.home,
                f"letta-merge:{label}:{version_of(merged.text)}",
                f"My {label} block was changed both in Letta and here. "
                "I kept both wordings; tell me which is right.",
            )
        return merged.text

    def _delete(self, label: str, block: Block | None, remote: Remote | None) -> None:
        if block:
            self.mirror.remove(block.label)
        if remote:
            self.api.delete(remote.id)
        store.drop_agreed(self.home, self.api.server, label)
