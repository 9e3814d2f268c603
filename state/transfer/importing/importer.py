"""One import, from start to end. Each step can be repeated, so an interrupted import is just run again."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from core.clock import zone_in
from core.errors import BadInput, StrixError
from state.home import Home
from state.memory.blocks import open_blocks, path_of, uses_letta
from state.memory.blocks.base import label_key
from state.memory.blocks.folder import plain
from state.memory.git.commits import commit_all
from state.memory.git.repo import NoGit
from state.memory.git.turns import commit_outside_edits
from state.transfer.importing.logs import import_log, log_files
from state.transfer.importing.report import Report
from state.transfer.importing.schedules import import_jobs, lowered
from state.transfer.importing.source import OPEN_STRIX, Source
from state.transfer.importing.target import ASIDE, Target
from state.trust.exposure import expose

_LARGEST_FILE = 64 << 20
_NEVER_RUN = ("pollers.json", "hooks.json")
_SAME_BLOCK = {"timezone": "time_zone"}
_UNREMARKABLE = (".git", "__pycache__", ".venv", ".DS_Store", ".gitkeep")


def import_home(
    home: Home,
    root: Path,
    *,
    dry_run: bool = False,
    letta_agent: str = "",
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    source = Source(root, home)
    agent_blocks = _agent_blocks(home, letta_agent)
    if not dry_run:
        open_blocks(home).all()
        with suppress(NoGit):
            commit_outside_edits(home)
    report = _Import(source, Target(home, Report(source.kind), dry_run=dry_run), progress).run(agent_blocks)
    if not dry_run and report.added:
        expose(home, "import")  # nothing says what the other agent had read
        open_blocks(home).all()  # takes the new blocks to Letta
        with suppress(NoGit):
            commit_all(home, f"Import a home of {source.kind}")
    return report


def _agent_blocks(home: Home, agent: str) -> dict[str, str]:
    if not agent:
        return {}
    if not uses_letta(home):
        raise BadInput("--letta-agent needs a server. Set LETTA_BASE_URL, or LETTA_API_KEY for the cloud.")
    from state.memory.blocks.letta_api import LettaApi

    return {block.label: block.value for block in LettaApi(home.settings).agent_blocks(agent)}


class _Import:
    def __init__(self, source: Source, target: Target, progress: Callable[[int, int], None] | None) -> None:
        self.source = source
        self.target = target
        self.report = target.report
        self.progress = progress
        self.unread = set(source.files)
        self.labels: set[str] = set()
        self.done, self.total = 0, sum(found.st_size for found in source.files.values())

    def run(self, agent_blocks: dict[str, str]) -> Report:
        source = self.source
        for label, value in agent_blocks.items():
            self._block(label, source.redact.text(value))
        if source.kind == OPEN_STRIX:
            self._yaml_blocks()
            import_jobs(source, self.target)
            self.unread -= {"config.yaml", "scheduler.yaml"}
        elif not agent_blocks:
            self.report.left_out.append(
                "its blocks, which are in Letta: set LETTA_BASE_URL and add --letta-agent ID"
            )
        self._logs()
        self._skills("skills" if source.kind == OPEN_STRIX else ".claude/skills")
        self._notes()
        self._list_the_rest()
        self._advance(self.total)
        return self.report

    def _yaml_blocks(self) -> None:
        for path in self.source.under("blocks"):
            name = PurePosixPath(path)
            if name.suffix not in (".yaml", ".yml"):
                continue
            self.unread.discard(path)
            if name.stem == "init":
                self.report.left_out.append(f"{path}: open-strix's own first instructions")
                continue
            try:
                self._block(name.stem, _text_of(self.source.yaml(path)))
            except ValueError as fault:
                self.report.notes.append(f"{path} is no block: {fault}. It is kept as {ASIDE}/{path}.")
                self._copy(path, f"{ASIDE}/{path}", "note")

    def _block(self, name: str, value: str) -> None:
        label = re.sub(r"\W", "_", label_key(name)).strip("_")[:46] or "imported"
        label, value = _SAME_BLOCK.get(label, label), plain(value)
        while label in self.labels:  # current-focus.yaml beside current_focus.yml
            label += "_2"
        self.labels.add(label)
        path, limit = path_of(label), self.target.home.settings.block_limit
        if label == "time_zone" and not _names_zone(value):
            path = f"{ASIDE}/{path}"
            self.report.notes.append(f"The block {name} names no IANA zone. It is kept as {path}.")
        elif len(value) > limit:
            self.report.notes.append(
                f"The block {label} has {len(value):,} characters. It is kept whole, "
                f"but a prompt shows at most {limit:,} until Strix has shortened it."
            )
        self.target.place(path, value.encode(), "block")

    def _logs(self) -> None:
        files = log_files(self.source)
        for name, paths in files.items():
            import_log(self.source, self.target, name, paths, self._advance)
            self.unread -= set(paths)
        if not any(self.source.files[path].st_size for path in files["journal"]):
            why = " git ignores logs/, so a clone has none: copy that folder over and import again."
            self.report.notes.append("It has no journal." + (why if self.source.kind == OPEN_STRIX else ""))

    def _skills(self, folder: str) -> None:
        """Strix looks for skills one folder deep, so nested ones are brought to the top."""
        paths = self.source.under(folder)
        for skill in (path.removesuffix("/SKILL.md") for path in paths if path.endswith("/SKILL.md")):
            name = PurePosixPath(skill).name
            for path in [path for path in paths if path.startswith(f"{skill}/") and path in self.unread]:
                if PurePosixPath(path).name in _NEVER_RUN:
                    self.unread.discard(path)
                    self.report.left_out.append(
                        f"{path}: Strix runs no pollers or hooks; a job can do the same"
                    )
                else:
                    thing = "skill" if path.endswith("/SKILL.md") else "file of a skill"
                    self._copy(path, f"skills/{name}{path.removeprefix(skill)}", thing)

    def _notes(self) -> None:
        for path in self.source.under("state"):
            if path not in self.unread or path.endswith(_UNREMARKABLE):
                continue
            # These folders mean something else here: a job's mirror, our own logs, or scratch that is not kept.
            reserved = path.startswith(("state/jobs/", "state/logs/", "state/web/", "state/results/"))
            written = f"{ASIDE}/{path.removeprefix('state/')}" if reserved else path
            self._copy(path, written, "note")
            if path.startswith("state/jobs/"):
                self.report.notes.append(
                    f"{path} is a note now, {written}, and does not run. Ask Strix to schedule it."
                )

    def _copy(self, path: str, written: str, thing: str) -> None:
        self.unread.discard(path)
        found = self.source.files[path]
        try:
            if found.st_size > _LARGEST_FILE:
                raise ValueError("it is larger than 64 MB; copy it yourself")
            self.target.place(written, self.source.read(path), thing, found)
        except ValueError as fault:
            self.report.left_out.append(f"{path}: {fault}")
        except OSError as error:
            raise StrixError(
                f"Cannot write {written}: {error.strerror}. Fix that and import again."
            ) from error
        self._advance(found.st_size)

    def _list_the_rest(self) -> None:
        left_out, passed_over = self.report.left_out, self.source.passed_over
        if ".env" in passed_over:
            left_out.append(".env: keys are never copied; `strix setup` asks for them")
        if self.source.kind == OPEN_STRIX:
            left_out.append("config.yaml: its settings and MCP servers are neither copied nor started")
        left_out += [
            f"{path}: a link, a cache or no plain file"
            for path in sorted(passed_over)
            if path != ".env" and not path.endswith(_UNREMARKABLE)
        ]
        rest = {
            re.sub(r"^((?:logs/|skills/|blocks/)?[^/]+/).*", r"\1", p)
            for p in self.unread
            if not p.endswith(_UNREMARKABLE)
        }
        if rest:
            left_out.append(f"not memory: {', '.join(sorted(rest))}")

    def _advance(self, size: int) -> None:
        self.done = min(self.total, self.done + size)
        if self.progress:
            self.progress(self.done, self.total)


def _text_of(loaded: object) -> str:
    if not isinstance(text := lowered(loaded).get("text"), str):
        raise ValueError("it has no `text`")
    return text


def _names_zone(text: str) -> bool:
    with suppress(BadInput):
        return bool(zone_in(text))
    return False
