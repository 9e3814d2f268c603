"""The agent's side of a change to its own code."""

import re
from typing import Literal

from activities import followup
from activities.changes import store, tree
from activities.changes.repository import BRANCHES, Repository
from activities.changes.store import Change
from activities.files.paging import PAGE
from activities.sandbox import bubblewrap
from activities.tools.base import Call, tool
from core.errors import BadInput, StrixError
from core.text import clip, one_line, storable
from state.changes import acts
from state.runs import approvals, runs, tool_calls
from state.workspace import workspace

KIND = "change"
SHOWN_DIFF = 6_000
MOST_PROPOSALS = 8  # each failure wakes the agent, so without this it could try for ever


@tool("keyed", promises=True, enabled=lambda settings: bool(settings.repo))
def self_modify(call: Call, action: Literal["start", "diff", "propose", "discard"], text: str = "") -> str:
    """Change your own code by pull request; load the self-modify skill first."""
    text = call.home.settings.redact(storable(text)).replace("\0", "").strip()[:10_000]
    if answer := acts.answer(call.home, call.key):
        return answer
    change = store.latest(call.home)
    if action == "start":
        return _start(call, change, text)
    if change is None:
        raise BadInput("No change is open. Begin one with start.")
    if action == "discard":
        return _discard(call, change)
    if not change.base:
        raise BadInput(
            "dev/ is not ready. You are woken when it is; if that failed, discard and start again."
        )
    return _diff(call, change) if action == "diff" else _propose(call, change, text)


def _start(call: Call, last: Change | None, text: str) -> str:
    home = call.home
    if not text:
        raise BadInput("Give text: a title line, then what is to change and why.")
    _refuse_if_busy(call)
    if last and last.base and not last.pushed:
        raise BadInput(f"dev/ still holds {last.title!r}. Propose or discard that first.")
    if last is None and workspace.details(home, workspace.DEV):
        raise BadInput(
            "The workspace has a dev/ of its own, where the code must go. Move it elsewhere first."
        )
    if home.settings.sandbox != "trust" and (problem := bubblewrap.problem()):
        raise StrixError(f"New code is checked only in the sandbox. {problem}")
    Repository(home).remote()
    title = one_line(text.partition("\n")[0], 70)
    call.guard(f"Start a change to my own code:\n{text}")

    def begin() -> str:
        run = followup.start(call, KIND, "PrepareChange", f"Prepare: {title}", text)
        slug = "-".join([*re.findall(r"[a-z0-9]+", title.lower())[:6], run[-6:]])
        store.add(home, run, title, BRANCHES + slug)
        return "dev/ is being prepared, and you are woken when it is ready. End this turn."

    return acts.once(home, call.key, begin)


def _diff(call: Call, change: Change) -> str:
    repository = Repository(call.home)
    now = tree.commit(repository, change.base, "Work in progress")
    return clip(tree.difference(repository, change.base, now, "--stat", "--patch"), PAGE) or "No change."


def _propose(call: Call, change: Change, notes: str) -> str:
    repository = Repository(call.home)
    _refuse_if_busy(call)
    if store.tries(call.home, change) >= MOST_PROPOSALS:
        raise BadInput(f"This change has had {MOST_PROPOSALS} tries. Tell the person where it is stuck.")
    # An approval is for the files as they were when it was asked for.
    approved = call.approved and tool_calls.get(call.home, call.run, call.step, call.position).approval
    key = approvals.get(call.home, f"a{approved}").key if approved else call.key
    fixed = store.proposal(call.home, key)
    if fixed and fixed.change != change.id:
        raise BadInput("That change has been given up since.")
    revision = fixed.revision if fixed else _commit(repository, change, notes)
    store.propose(call.home, key, change, revision, notes)
    diff = tree.difference(repository, change.base, revision, "--stat", "--patch")
    if len(diff) > SHOWN_DIFF:
        diff = f"{clip(diff, SHOWN_DIFF)}\nThis is only part of the change. All of it is in workspace/dev/."
    call.guard(f"Publish this as the branch {change.branch}, if it passes the checks:\n{notes}\n{diff}")

    def begin() -> str:
        run = followup.start(call, KIND, "ProposeChange", f"Propose: {change.title}", notes)
        store.note_checking(call.home, key, run)
        return "The checks have begun. The person gets the link; if one fails, you are woken."

    return acts.once(call.home, call.key, begin)


def _commit(repository: Repository, change: Change, notes: str) -> str:
    parent = change.pushed or change.base
    revision = tree.commit(repository, parent, f"{change.title}\n\n{notes}".strip())
    if not (paths := tree.changed_paths(repository, parent, revision)):
        raise BadInput("Nothing in dev/ has changed.")
    if any(path.casefold().startswith(".github/") for path in paths):
        raise BadInput("Undo the change to .github/: it would run with the repository's secrets, unreviewed.")
    return revision


def _discard(call: Call, change: Change) -> str:
    for run in _busy(call):
        runs.stop(call.home, run)
    if change.base:
        tree.clear(Repository(call.home))

    def close() -> str:
        store.update(call.home, change, discarded=True)
        return f"Discarded {change.title!r}. A branch that was pushed stays."

    return acts.once(call.home, call.key, close)


def _busy(call: Call) -> list[runs.Run]:
    return [run for run in runs.running(call.home) if run.kind == KIND]


def _refuse_if_busy(call: Call) -> None:
    if busy := _busy(call):
        raise BadInput(f"Wait until this has ended: {busy[0].title}.")
