"""`strix recall`, `strix forget` and `strix memory`."""

import asyncio
import sys
from dataclasses import asdict

import click

from cli.output import json_option, print_json, print_table, print_text
from cli.progress import progress_bar
from core import clock
from core.clock import dated, iso
from core.errors import BadInput, StrixError
from core.text import nearest, one_line, printable
from state.home import Home
from state.host import locks
from state.memory import forget as forgetting
from state.memory import recall as recalling
from state.memory.blocks import open_blocks
from state.memory.git import history, remote
from state.memory.git.turns import commit_outside_edits
from state.memory.recall import meaning
from state.memory.recall.index import Index
from state.memory.recall.periods import period
from state.memory.sentences import Phrase

_SHOWN_SENTENCES = 30


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1)
@click.option("--topic", default="", help="Only a journal topic, or a note's name, folder or heading.")
@click.option("--source", type=click.Choice(recalling.sources()), help="Only this kind of memory.")
@click.option("--since", default="", metavar="DATE", help="2026-03-09, 2026-03, yesterday, or an age: 3w.")
@click.option("--until", default="", metavar="DATE", help="The last day, month or year to include.")
@click.option("--limit", "-n", type=click.IntRange(1, 1000), default=10, show_default=True)
@click.option("--rebuild", is_flag=True, help="Make the index anew first.")
@json_option
def recall(
    query: tuple[str, ...],
    topic: str,
    source: str | None,
    since: str,
    until: str,
    limit: int,
    rebuild: bool,
    as_json: bool,
) -> None:
    """Search the journal, conversations, reminders, tasks and notes, best first.

    With a filter and no QUERY, list what the filter admits, newest first.
    """
    _refuse_misspelt_options(query)
    home = Home.open()
    start, end = period(since, until, clock.now(), home.zone())
    if rebuild:
        with progress_bar("Indexing") as progress:
            count = recalling.rebuild(home, progress)
        click.echo(f"Indexed {count:,} items.", err=True)
        if not query:
            return
    with progress_bar("Indexing") as progress:
        hits = recalling.search(
            home,
            " ".join(query),
            limit=limit,
            topic=topic,
            kind=source or "",
            since=start,
            until=end,
            progress=progress,
        )
    if home.settings.embedding_model and (waiting := meaning.pending(Index.of(home))) > meaning.WHILE_WAITING:
        click.echo(
            f"About {waiting:,} items are still found by their words alone; Strix embeds them as it runs.",
            err=True,
        )
    if as_json:
        print_json([asdict(hit) for hit in hits])
    else:
        print_table([(hit.date[:10], hit.source, one_line(hit.text, 600)) for hit in hits], "Nothing found.")


def _refuse_misspelt_options(query: tuple[str, ...]) -> None:
    """A query may start with a dash, so click lets unknown options through."""
    options = [name for parameter in recall.params for name in parameter.opts if name.startswith("--")]
    for word in query:
        if word.startswith("--") and (close := nearest(word.partition("=")[0], options, 0.75)):
            raise BadInput(f"No such option {one_line(word)}. Did you mean {close}?")


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@click.option(
    "--keep-history", is_flag=True, help="Leave the git history and the automatic backups as they are."
)
@click.option(
    "--history", "with_history", is_flag=True, help="Rewrite the git history too, as is the default."
)
def forget(words: tuple[str, ...], yes: bool, dry_run: bool, keep_history: bool, with_history: bool) -> None:
    """Remove every sentence that holds WORDS from all that Strix holds. There is no undo."""
    if keep_history and with_history:
        raise BadInput("Give --history or --keep-history, not both.")
    phrase, home = Phrase(" ".join(words)), Home.open()
    found = forgetting.find(home, phrase, keep_history=keep_history)
    if not found:
        click.echo("No file or ledger row holds those words. `strix recall` shows how it was worded.")
        print_text(found.not_searched)
        return
    _show_findings(found)
    if dry_run:
        return
    if not yes:
        if not sys.stdin.isatty():
            raise BadInput("Nothing was removed. Add --yes to remove it.")
        click.confirm("Forget it?", abort=True)
    patience = forgetting.PATIENCE_SECONDS
    remaining = forgetting.forget(home, phrase, keep_history=keep_history, patience=patience)
    _show_list("Forgotten. What remains:", [*_park_anew(home), *remaining])


def _park_anew(home: Home) -> list[str]:
    """A running worker does this by itself. Returns what remains."""
    if not home.settings.ntfy_url or locks.holder(home.run, "worker"):
        return []
    from bot.push import store
    from bot.push.channel import Push

    asyncio.run(Push(home).stand_by())
    trouble = store.cover(home).trouble
    return (
        [f"Reminders that wait on the push server, until Strix next reaches it. {trouble}"] if trouble else []
    )


def _show_findings(found: forgetting.Findings) -> None:
    rows = [(where, one_line(sentence, 160)) for where, sentence in found.sentences[:_SHOWN_SENTENCES]]
    if len(found.sentences) > len(rows):
        rows.append(("", f"and {len(found.sentences) - len(rows):,} more"))
    print_table(rows, "No note or message holds those words, but other records do.")
    _show_list("These files go whole:", found.removed)
    _show_list("This goes too:", found.also)
    _show_list("This stays:", [*found.still_open, *found.out_of_reach])
    click.echo(f"\n{forgetting.FOR_GOOD}")


def _show_list(heading: str, lines: list[str]) -> None:
    if lines:
        print_text("\n".join(["", heading, *(f"- {line}" for line in lines)]))


@click.group(invoke_without_command=True)
@click.pass_context
def memory(ctx: click.Context) -> None:
    """Show or undo what Strix changed in its blocks, notes and skills. Alone, the same as `log`."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(log)


@memory.command()
@click.argument("path", default="")
@click.option("--limit", "-n", type=click.IntRange(1, 100_000), default=20, show_default=True)
@click.option("--all", "with_logs", is_flag=True, help="Also the turns that only wrote to the journal.")
@json_option
def log(path: str, limit: int, with_logs: bool, as_json: bool) -> None:
    """List changes, newest first; with PATH, those of one file or folder."""
    home = Home.open()
    changes, zone = history.log(home, limit, path, with_logs=with_logs), home.zone()
    if as_json:
        print_json(
            [
                {
                    "id": c.id,
                    "date": iso(c.at, zone),
                    "by": c.by,
                    "run": c.run,
                    "subject": c.subject,
                    "files": c.files,
                }
                for c in changes
            ]
        )
        return
    rows = [(c.id, dated(c.at, zone), c.by, f"{_subject(home, c)} [{_names(c.files)}]") for c in changes]
    print_table(rows, "No changes yet.")


@memory.command()
@click.argument("id")
def show(id: str) -> None:
    """Show one change as a diff. ID is from `log`, or a run's."""
    home = Home.open()
    change = history.find(home, id)
    print_text(f"{_subject(home, change)}\n{change.by}, {dated(change.at, home.zone())}\n")
    for line in printable(history.diff(home, change)).splitlines():
        click.secho(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


@memory.command()
@click.argument("id", default="")
def undo(id: str) -> None:
    """Revert Strix's latest change, or the one named. Later changes, and yours, are kept."""
    home = Home.open()
    change = history.undo(home, id)
    print_text(f"Undid {change.id}, {_subject(home, change)}")


@memory.command()
@json_option
def blocks(as_json: bool) -> None:
    """Print the memory blocks."""
    found = open_blocks(Home.open()).all()
    if as_json:
        print_json([{"label": block.label, "value": block.value} for block in found])
    else:
        print_text("\n\n".join(f"## {block.label}\n{block.value.strip()}" for block in found))


@memory.command()
@click.option("--force", is_flag=True, help="Replace what the remote holds, as after `forget`.")
def push(force: bool) -> None:
    """Push the history to git_remote now."""
    home = Home.open()
    commit_outside_edits(home)
    try:
        remote.push_now(home, force=force)
    except StrixError as error:
        if "rejected" in str(error):
            raise StrixError(
                "The remote holds another history. --force replaces it with this one."
            ) from error
        raise
    click.echo("Pushed.")


def _subject(home: Home, change: history.Change) -> str:
    return change.subject.replace(f"{home.id}-", "", 1)


def _names(files: list[str]) -> str:
    return ", ".join(files[:3]) + (f" and {len(files) - 3} more" if len(files) > 3 else "")
