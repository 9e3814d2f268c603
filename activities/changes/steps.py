"""The activities of PrepareChange and ProposeChange. Each can be repeated after a crash."""

import asyncio
from pathlib import Path

from temporalio import activity

from activities import durable, followup, runtime
from activities.changes import environment, store, tree
from activities.changes.git import export, git
from activities.changes.repository import Repository
from activities.changes.store import Change, Proposal
from activities.durable import threaded_activity
from core.errors import BadInput, StrixError
from core.payloads import RunInput
from state.home import Home
from state.messaging import outbox
from state.runs import runs

# Where a change could weaken the very checks that it passed.
_CHECKS = (
    "tests/",
    "workers/replay.py",
    "workers/registry.py",
    "activities/changes/",
    "pyproject.toml",
    ".ci/",
)


@activity.defn
async def prepare_change(given: RunInput) -> None:
    home = runtime.home()
    change = _current(await asyncio.to_thread(store.prepared_by, home, given.run))
    if not change.base:
        await durable.carry(home, given.run, "preparing", lambda: asyncio.to_thread(_prepare, home, change))
    await asyncio.to_thread(_announce_prepared, home, given)


@activity.defn
async def check_change(given: RunInput) -> str:
    """What passed. A failure ends the run, and wakes the agent with the output."""
    from activities.changes import checks

    home = runtime.home()
    change, proposal = await asyncio.to_thread(_proposed, home, given.run)
    subject = (Repository(home), proposal.revision, Path(change.python), activity.client())
    verdict = await durable.carry(home, given.run, "the checks", lambda: checks.run(*subject))
    if not verdict.passed:
        raise StrixError(f"Nothing was pushed; fix dev/ and propose again. {verdict.report}")
    await asyncio.to_thread(store.note_passed, home, given.run, verdict.report)
    return verdict.report


@activity.defn
async def push_change(given: RunInput) -> str:
    home = runtime.home()
    change, proposal = await asyncio.to_thread(_proposed, home, given.run)
    if not proposal.passed:
        raise StrixError("Only a commit that has passed the checks is pushed.")
    where = (proposal.revision, change.branch, change.base_branch)
    await durable.carry(home, given.run, "the push", lambda: asyncio.to_thread(Repository(home).push, *where))
    await asyncio.to_thread(store.update, home, change, pushed=proposal.revision)
    return change.branch


@activity.defn
async def open_pull_request(given: RunInput) -> str:
    from activities.changes import github

    home = runtime.home()
    change, proposal = await asyncio.to_thread(_proposed, home, given.run)
    repository = Repository(home)
    if name := github.repository_name(home.settings, await asyncio.to_thread(repository.remote)):
        fields = {"head": change.branch, "base": change.base_branch, "title": change.title}
        body = await asyncio.to_thread(_description, repository, change, proposal)
        url = await durable.carry(
            home,
            given.run,
            "the pull request",
            lambda: github.open_pull_request(home.settings, name, body=body, **fields),
        )
        await asyncio.to_thread(store.update, home, change, url=url)
        return url
    return ""


@threaded_activity
def announce_change(given: RunInput) -> None:
    home = runtime.home()
    change, _ = _proposed(home, given.run)
    where = (
        change.url or f"It is on the branch {change.branch}; with GITHUB_TOKEN I would open a pull request."
    )
    text = f"Ready for your review: {change.title}\n{where}\nOnce it is merged, run `strix deploy` on Strix's machine."
    with home.ledger.transaction():
        outbox.notice(home, f"change:{given.run}", text)
        runs.end(home, given.run, "completed", "proposed")


def _announce_prepared(home: Home, given: RunInput) -> None:
    with home.ledger.transaction():
        runs.end(home, given.run, "completed", "prepared")
        prompt = f"dev/ is ready. Make this change as the self-modify skill says:\n{given.prompt}"
        followup.wake_agent(home, given.run, prompt)


def _prepare(home: Home, change: Change) -> None:
    repository = Repository(home)
    branch, base = repository.fetch()
    git(repository.clone, "update-ref", f"refs/changes/{change.id}", base)
    if home.settings.dev_python:
        python = Path(home.settings.dev_python).expanduser().absolute()
        if not python.exists():
            raise BadInput(f"dev_python names {python}, which does not exist. Fix or remove the setting.")
    else:
        export(repository.clone, base, repository.checkout)
        python = environment.prepare(repository.checkout, repository.folder / "environments", extras=True)
    _current(store.get(home, change.id))  # it may have been given up meanwhile
    tree.lay_out(repository, base, python.parent.parent)
    store.update(home, change, base_branch=branch, base=base, python=str(python))


def _description(repository: Repository, change: Change, proposal: Proposal) -> str:
    touched = tree.changed_paths(repository, change.base, proposal.revision, "--diff-filter=a")
    weakening = [f"`{path}`" for path in touched if path.startswith(_CHECKS)]
    caution = f"It also alters what checks it: {', '.join(weakening)}." if weakening else ""
    parts = (proposal.notes, f"Written by Strix. {proposal.passed}", caution)
    return "\n\n".join(filter(None, parts))


def _proposed(home: Home, run: str) -> tuple[Change, Proposal]:
    proposal = store.proposed_by(home, run)
    change = _current(store.get(home, proposal.change) if proposal else None)
    assert proposal
    return change, proposal


def _current(change: Change | None) -> Change:
    if change is None or change.discarded:
        raise StrixError("That change has been given up. Start a new one.")
    return change
