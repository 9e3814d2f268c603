"""`strix import`, `strix backup`, `strix backups` and `strix restore`."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cli.output import json_option, print_json, print_table, print_text
from cli.progress import progress_bar
from core.clock import dated, iso
from core.errors import BadInput, StrixError
from core.text import storable
from state.files.atomic import read_text
from state.home import Home
from state.host import locks
from state.transfer import automatic, backups, repair, resuming
from state.transfer import backup as backing_up
from state.transfer import restore as restoring

if TYPE_CHECKING:
    from state.transfer.importing import Report

_PATH = click.Path(path_type=Path)
_LISTED = 40


@click.command("import")
@click.argument("path", type=_PATH)
@click.option("--dry-run", "-n", is_flag=True, help="Only report what would be imported.")
@click.option("--letta-agent", default="", metavar="ID", help="Also copy this Letta agent's blocks.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
def import_(path: Path, dry_run: bool, letta_agent: str, as_json: bool) -> None:
    """Bring in another app's to-dos, or a home of open-strix or of the original Strix.

    PATH is a Todoist or TickTick CSV, Google's Tasks.json, an .ics with to-dos, or a home's folder.
    A second run adds only what is new.
    """
    if path.expanduser().is_file():
        _import_todos(path.expanduser(), dry_run, as_json)
        return
    from state.memory.recall.index import Index
    from state.memory.recall.refresh import refresh
    from state.transfer.importing import import_home

    with _home(to_keep=not dry_run) as home, progress_bar("Importing") as progress:
        report = import_home(home, path, dry_run=dry_run, letta_agent=letta_agent, progress=progress)
    if not dry_run and report.added:
        with progress_bar("Indexing") as progress:
            refresh(Index.of(home), progress=progress)
    if as_json:
        click.echo(json.dumps(asdict(report) | {"added": dict(report.added)}))
    else:
        _print_report(report, dry_run)


def _import_todos(path: Path, dry_run: bool, as_json: bool) -> None:
    from state.commands import Request
    from state.transfer.importing import todos

    with path.open("rb") as file:
        data = file.read(todos.LARGEST_FILE + 1)
    with _home(to_keep=not dry_run) as home:
        plan = todos.plan(home, path.name, data)
        undo = "" if dry_run else todos.store(Request(home), plan).undo
    report = plan.report
    if as_json:
        click.echo(json.dumps(asdict(report) | {"added": dict(report.added), "finished": plan.finished}))
        return
    click.echo(plan.summary(is_done=not dry_run))
    _print_list("Left out", report.left_out)
    _print_list("To check", report.notes)
    if undo:
        click.echo(f"\nTo take it all back: `strix undo {undo}`")


@contextmanager
def _home(*, to_keep: bool) -> Iterator[Home]:
    """A dry run leaves no new home behind."""
    if to_keep or Home().exists:
        yield Home.open()
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield Home.open(Path(scratch), Home().settings.environ)


def _print_report(report: "Report", dry_run: bool) -> None:
    added = ", ".join(_counted(n, thing) for thing, n in report.added.items())
    verb = "Would import" if dry_run else "Imported"
    click.echo(
        f"{verb} from {report.kind}: {added}." if added else f"Nothing new to import from {report.kind}."
    )
    if report.unchanged:
        click.echo(f"Here already: {_counted(report.unchanged, 'item')}.")
    _print_list("Jobs", report.jobs)
    _print_list("To check", report.notes)
    _print_list("Left out", report.left_out)
    if dry_run:
        click.echo("\nThis was a dry run; nothing was changed.")


@click.command()
@click.argument("file", type=_PATH)
def backup(file: Path) -> None:
    """Write memory, history, reminders, tasks and jobs to FILE, a .tar.gz without secrets. Strix may be running."""
    if not Home().exists:
        raise BadInput(f"There is no home at {Home().root}, so nothing to back up. Check STRIX_HOME.")
    file = file.expanduser().absolute()
    for line in repair.all_stores(Home()):
        click.echo(line, err=True)
    with progress_bar("Backing up") as progress:
        report = backing_up.backup(Home.open(lenient=True), file, progress)
    size, files = file.stat().st_size / 1e6, _counted(report.files, "file")
    click.echo(f"Wrote {file} ({size:,.1f} MB) with the ledger and {files}.")
    if report.history_trouble:
        click.echo(f"It lacks the history: {report.history_trouble}", err=True)
    click.echo("It has no keys or calendar addresses: keep a copy of .env somewhere safe.")
    _print_list("Secrets were replaced with [secret] in", report.redacted)
    _print_list("Left out, as links, caches or no plain files", report.left_out)


@click.command("backups")
@click.option("--now", is_flag=True, help="Make one first.")
@json_option
def list_backups(now: bool, as_json: bool) -> None:
    """List the automatic backups, newest first. One is made each day, and before each upgrade."""
    if now:
        automatic.make(Home.open(lenient=True))
    home = Home()  # not opened, since this is asked when the ledger is lost
    found, zone = restoring.candidates(home), resuming.zone_of(home)
    if as_json:
        print_json([{"path": str(one.path), "at": iso(one.at, zone)} for one in found])
        return
    none = f"There is none in {backups.folder(home)} yet. Strix makes one each day that it runs."
    print_table([(dated(one.at, zone), str(one.path)) for one in found], none)


@click.command()
@click.argument("file", type=_PATH, required=False)
@click.option(
    "--latest", is_flag=True, help="Use the newest sound automatic backup, and set this memory aside."
)
@click.option("--force", is_flag=True, help="Set aside the memory that this home holds.")
def restore(file: Path | None, force: bool, latest: bool) -> None:
    """Bring a home back from FILE. Reminders and jobs go on at the next start."""
    if latest == bool(file):
        raise BadInput("Name a backup's file, or give --latest for the newest automatic one.")
    home = Home()
    if any(locks.holder(home.run, part) for part in locks.PARTS):
        raise StrixError(
            f"Strix is running for {home.root}. Stop it first, or set STRIX_HOME to an empty folder."
        )
    done = restoring.restore(home, file.expanduser(), force=force) if file else restoring.latest(home)
    _print_list("Passed over, as damaged", done.passed_over)
    counts = ", ".join(_counted(count, kind) for kind, count in done.still_open.items()) or "nothing"
    click.echo(f"Restored the backup of {done.created} into {home.root}, with {counts} open.")
    if done.set_aside:
        click.echo(f"What was here is now in {done.set_aside}.")
    _print_list("These large files were missing or damaged in the folder beside the backup", done.lost_files)
    if not home.settings.anthropic_api_key:
        click.echo("A backup has no keys: put them in .env, or run `strix setup`.")
    if "[secret]" in read_text(home.root / "config.toml", ""):
        click.echo("config.toml has [secret] where a key stood: fill it in.")
    click.echo("Start it with `strix`.")


def _counted(count: int, thing: str) -> str:
    plurals = {"journal entry": "journal entries", "file of a skill": "files of skills", "watch": "watches"}
    return f"{count:,} {thing if count == 1 else plurals.get(thing, f'{thing}s')}"


def _print_list(title: str, lines: list[str]) -> None:
    if lines:
        more = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
        print_text(storable(f"\n{title}:\n" + "\n".join(f"- {line}" for line in lines[:_LISTED] + more)))
