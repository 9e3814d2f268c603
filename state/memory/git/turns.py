"""Whose change is it? Two turns and the person may all write at once; each gets a commit of their own."""

import json
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field

from core import clock
from state.home import Home
from state.memory import store
from state.memory.blocks.base import label_key, path_of
from state.memory.git.commits import AGENT, PERSON, Changes, changes
from state.memory.monthly_logs import FOLDER as LOGS
from state.runs import approvals, runs, tool_calls

OUTSIDE = "Keep edits made outside a turn"
_NAMES_ITS_FILE = frozenset({"write", "edit", "set_memory", "create_memory"})
# Any tool that is in neither set, such as the shell, may have written anywhere.
_QUIET_TOOLS = """
send_message react send_image fetch_discord_history list_memories get_memory journal log_event recall
set_reminder update_reminder be_quiet read glob grep skill send_file forget agenda watch
add_tasks update_task replan start_focus start_routine
"""
_WRITES_NO_NOTES = frozenset(_QUIET_TOOLS.split())
_APPROVAL_SECONDS = 3600


@dataclass
class Claim:
    """What some tool calls can have changed."""

    paths: set[str] = field(default_factory=set)
    anywhere: bool = False

    @classmethod
    def of(cls, calls: Iterable[tool_calls.StoredCall | approvals.Approval]) -> "Claim":
        claim = cls()
        for call in calls:
            if call.tool in _NAMES_ITS_FILE:
                given = json.loads(call.arguments)
                named = path_of(str(given["label"])) if "label" in given else str(given.get("path"))
                claim.paths.add(_key(named.rpartition("/workspace/")[2]))
            elif call.tool not in _WRITES_NO_NOTES:
                claim.anywhere = True
        return claim

    def names(self, path: str) -> bool:
        return _key(path) in self.paths


def commit_outside_edits(home: Home, *, in_turn: bool = False) -> None:
    with changes(home, in_turn=in_turn) as found:
        if found.head is None:
            found.commit(found.paths, "Start the history", PERSON)
        elif found.paths:
            _commit_unclaimed(found, found.paths, _others(home, ""))


def commit_turn(home: Home, run: str, title: str) -> None:
    with changes(home, in_turn=True) as found:
        if not found.paths:
            return
        made = (call for call in tool_calls.of_run(home, run) if call.status not in ("approval", "withheld"))
        ours, others = Claim.of(made), _others(home, run)
        mine = [
            p for p in found.paths if _is_log(p) or ours.names(p) or (ours.anywhere and not others.names(p))
        ]
        _commit_unclaimed(found, sorted(set(found.paths) - set(mine)), others)
        found.commit(mine, f"{run}: {title}", AGENT, run=run)


def _others(home: Home, run: str) -> Claim:
    calls = (
        call for other in runs.running(home) if other.id != run for call in tool_calls.of_run(home, other.id)
    )
    return Claim.of(call for call in calls if call.status != "approval")


def _commit_unclaimed(found: Changes, paths: list[str], running: Claim) -> None:
    """What a running turn may have written waits for that turn's commit."""
    free = [p for p in paths if not (_is_log(p) or running.names(p))]
    if free:
        _commit_approved(found, free)
    free = [p for p in free if p in found.paths and (p.startswith("blocks/") or not running.anywhere)]
    logs = [] if _any_running(found.home, running) else [p for p in paths if _is_log(p)]
    found.commit(free + logs, OUTSIDE, PERSON)


def _any_running(home: Home, running: Claim) -> bool:
    return running.anywhere or any(run.lane for run in runs.running(home))


def _commit_approved(found: Changes, paths: list[str]) -> None:
    """An approved action runs after its turn has ended, and is still the agent's change."""
    for approval in approvals.approved_since(found.home, clock.now() - _APPROVAL_SECONDS):
        claim, key = Claim.of([approval]), f"commit:a{approval.id}"
        changed = [p for p in paths if p in found.paths and (claim.anywhere or claim.names(p))]
        if changed and not store.was_logged(found.home, key):
            found.commit(changed, f"{approval.run}: approved: {approval.action}", AGENT, run=approval.run)
            store.mark_logged(found.home, key)


def _is_log(path: str) -> bool:
    return path.startswith(f"{LOGS}/")


def _key(path: str) -> str:
    return label_key(posixpath.normpath(path.strip()))
