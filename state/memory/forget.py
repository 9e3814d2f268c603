"""Removes a fact from all that Strix holds or can withdraw, and says what it cannot reach.

The ledger is cleaned last. Until then it still has the sentences, so a forget that was cut short can be repeated.
"""

import secrets
import shutil
from dataclasses import dataclass, field

from core import clock
from core.text import one_line
from state import kinds
from state.changes import undo
from state.files.atomic import version_of
from state.home import Home
from state.host import locks, temporal_history
from state.kinds import rows
from state.ledger import scrub
from state.memory import copies, file_words, ledger_words
from state.memory.blocks import open_blocks, uses_letta
from state.memory.git import rewrite
from state.memory.git.commits import commit_all
from state.memory.git.repo import Repo
from state.memory.git.turns import commit_outside_edits
from state.memory.recall import ledger_rows
from state.memory.recall.index import Index
from state.memory.recall.refresh import refresh
from state.memory.sentences import Phrase
from state.memory.summaries import condensing
from state.memory.summaries import store as summaries
from state.memory.summaries.spans import Span
from state.messaging import channels
from state.runs import runs, transcripts

FOR_GOOD = "This cannot be undone."
EARLIER = "earlier versions"  # where a sentence is that only the history still has
PATIENCE_SECONDS = 30  # for someone who waits to hear that it is done
_NAMED_ELSEWHERE = {"letta_blocks", "blocks", "sources", "watches"}
_NOT_PURGED = "Unused bytes in the ledger's file, as it was busy or the disk is full. Forget it again later."
_LAST = "forgotten_at"


@dataclass
class Findings:
    """What a forget removes. The first five fields are its preview."""

    sentences: list[tuple[str, str]] = field(default_factory=list)  # where, and the sentence that goes
    removed: list[str] = field(default_factory=list)  # the files that go whole
    also: list[str] = field(default_factory=list)  # what else goes
    still_open: list[str] = field(default_factory=list)
    out_of_reach: list[str] = field(default_factory=list)

    files: file_words.InFiles = field(default_factory=file_words.InFiles)
    cells: dict[scrub.Cell, str] = field(default_factory=dict)
    clean_cells: set[int] = field(default_factory=set)
    elsewhere: list[copies.Copy] = field(default_factory=list)
    summaries: list[Span] = field(default_factory=list)
    past_paths: set[str] = field(default_factory=set)  # the files that leave the history

    def __bool__(self) -> bool:
        return bool(self.also)

    @property
    def not_searched(self) -> str:
        """To be said when nothing was found."""
        return " ".join(["Drafts in a browser were not searched.", *_unread(self)])


def find(home: Home, phrase: Phrase, *, keep_history: bool = False) -> Findings:
    """What `forget` would remove."""
    return _search(home, phrase, keep_history)[1]


def forget(home: Home, phrase: Phrase, *, keep_history: bool = False, patience: float = 0) -> list[str]:
    """Returns what remains. It waits `patience` seconds for a running Strix to empty Temporal."""
    has_git = shutil.which("git") is not None
    if has_git:
        commit_outside_edits(home)
    phrase, found = _search(home, phrase, keep_history)
    for copy in found.elsewhere:
        copy.erase()
    file_words.erase(home, found.files, phrase)
    if has_git:
        commit_all(home, "Forget something")
    if has_git and not keep_history:
        copies.rewrite_history(Repo.of(home), phrase, found.past_paths)
    _clean_ledger_and_index(home, phrase, found)
    trouble = _finish(home, keep_history)
    is_running = locks.holder(home.run, "worker") is not None
    is_empty = temporal_history.wait_until_empty(home, patience if is_running else 0)
    return [*found.still_open, *trouble, *_not_yet(home, phrase, is_empty), *found.out_of_reach]


def carry_on(home: Home) -> list[str]:
    """After a crash that came once the ledger was clean, when the words are no longer known."""
    Index.discard(home)
    return [*_finish(home, keep_history=False), "What the preview said that I cannot reach."]


def last_time(home: Home) -> float:
    """When something was last forgotten. A browser drops its drafts when this has changed."""
    return home.ledger.get(_LAST, 0)


def _search(home: Home, phrase: Phrase, keep_history: bool) -> tuple[Phrase, Findings]:
    """First finds the sentences, and then all that was made from them."""
    if uses_letta(home):
        open_blocks(home).all()
    repo = Repo.of(home)
    has_history = repo.exists and shutil.which("git") is not None
    past = copies.sentences_in_history(repo, phrase) if has_history else []
    present = [sentence for some in file_words.find(home, phrase).sentences.values() for sentence in some]
    present += ledger_words.sentences(home, phrase)
    plain, phrase = phrase, phrase.with_derived([*present, *past], ledger_words.names(home, phrase))

    found = Findings(files=file_words.find(home, phrase))
    found.cells = ledger_words.find(home, phrase, found.clean_cells)
    found.summaries = condensing.made_from(home, phrase.is_in)
    found.removed = found.files.whole = sorted({*found.files.whole, *(s.path for s in found.summaries)})
    found.elsewhere = copies.find(home, phrase)
    if has_history:
        found.past_paths = {path for path in rewrite.paths(repo) if file_words.is_named(path, phrase)}
    in_history = bool(past or found.past_paths)
    found.past_paths.update(found.removed)

    found.sentences = _quoted(found, phrase)
    found.still_open = _emptied_promises(home, found)
    found.out_of_reach = _left_in_ledger(home, plain, found) + _unread(found)
    if keep_history:
        found.out_of_reach.append("Earlier versions of the notes, and backups, which you chose to keep.")
        found.elsewhere = [copy for copy in found.elsewhere if not copy.is_history]
    elif not found.sentences:
        found.sentences = [(EARLIER, sentence) for sentence in past]
    found.out_of_reach += copies.out_of_reach(home, plain, keep_history=keep_history)
    is_here = found.files.sentences or found.removed or found.cells or (in_history and not keep_history)
    if is_here or any(copy.holds() for copy in found.elsewhere) or copies.is_in_a_database(home, plain):
        found.also = _also(home, found, keep_history)
    return phrase, found


def _quoted(found: Findings, phrase: Phrase) -> list[tuple[str, str]]:
    """From the notes, the conversation and the person's things. The other tables hold copies of these."""
    quoted = [(path, sentence) for path, some in found.files.sentences.items() for sentence in some]
    tables = {"messages", *(kind.table for kind in kinds.every() if kind.text)}
    for cell in sorted(cell for cell in found.cells if cell.table in tables):
        quoted += [(cell.table, sentence) for sentence in phrase.sentences(cell.text)]
    return list(dict.fromkeys(quoted))


def _also(home: Home, found: Findings, keep_history: bool) -> list[str]:
    also = ["What was made from those sentences: titles, topics, cards, transcripts and the search index."]
    if found.summaries:
        also.append("The summaries that were made from them. Those of recent weeks are written again.")
    if not keep_history:
        also.append("Those sentences in every earlier version of the notes.")
    also += [copy.where for copy in found.elsewhere]
    also.append("All of Temporal's pages of past runs. Reminders go on ringing.")
    if home.settings.embeds_temporal and any(run.workflow == "Command" for run in runs.running(home)):
        also.append("The command that is running in the background is ended.")
    if home.settings.ntfy_url:
        also.append(
            "Those words in reminders that wait on the push server, and ntfy's notifications with them."
        )
    return [*also, "All drafts in the web app, in each browser when it next opens the app."]


def _emptied_promises(home: Home, found: Findings) -> list[str]:
    """Forgetting words is no consent to drop a reminder, a task or anything else that Strix acts on."""
    names = [
        f"{kind.letter}{id}"
        for kind in kinds.every()
        if kind.text
        for id in sorted(
            set(scrub.ids(home.ledger.db, kind.table, found.cells)) & set(rows.open_ids(home, kind))
        )
    ]
    if not names:
        return []
    return [f"Still open, without those words: {', '.join(names)}. Drop what should end."]


def _unread(found: Findings) -> list[str]:
    paths = one_line(", ".join(found.files.unread), 300)
    return (
        [f"Save these as UTF-8 and forget it again, since I cannot read all of them: {paths}."]
        if paths
        else []
    )


def _left_in_ledger(home: Home, phrase: Phrase, found: Findings) -> list[str]:
    tables = sorted(ledger_words.tables_holding(home, phrase, found.cells) - _NAMED_ELSEWHERE)
    return [f"Names or ids in the ledger's tables {', '.join(tables)}."] if tables else []


def _clean_ledger_and_index(home: Home, phrase: Phrase, found: Findings) -> None:
    ledger = home.ledger
    with ledger.transaction():
        # Looked for again: rewriting the history takes a while, and a reminder may have rung meanwhile.
        cells = ledger_words.find(home, phrase, found.clean_cells)
        changed = {table: scrub.ids(ledger.db, table, cells) for table in ledger_rows.tables()}
        _retire_prefixes(home, cells)
        scrub.replace(ledger.db, cells)
        for span in found.summaries:
            summaries.reopen(home, span)
        undo.mark_final(home, "Forgot something.")
        ledger.put(_LAST, clock.now())
        temporal_history.ask(home)
    try:
        index = Index.of(home)
        refresh(index)
        for table, ids in changed.items():
            ledger_rows.reread_rows(index, table, ids)
        if not index.purge():
            Index.discard(home)
    except BaseException:
        Index.discard(home)  # a second run would no longer know which rows to read again
        raise


def _retire_prefixes(home: Home, cells: dict[scrub.Cell, str]) -> None:
    """A frozen prompt is stored under its hash. Once edited, it must not be taken for the whole one."""
    for cell in cells:
        if cell.table == "prefixes":
            transcripts.rename_prefix(home, version_of(cell.text), secrets.token_hex(8))


def _finish(home: Home, keep_history: bool) -> list[str]:
    """The steps that do not need the words. Returns what they could not do."""
    open_blocks(home).all()  # takes the change to Letta
    channels.reminders_changed(home)
    temporal_history.empty_if_stopped(home)
    trouble = [] if scrub.purge(home.ledger.db) else [_NOT_PURGED]
    return trouble + [line for lines in copies.on_forgotten(home, keep_history) for line in lines]


def _not_yet(home: Home, phrase: Phrase, is_temporal_empty: bool) -> list[str]:
    later = []
    if not is_temporal_empty:
        later.append("Temporal's pages of past runs, until Strix has emptied them: moments, while it runs.")
    if "letta_blocks" in ledger_words.tables_holding(home, phrase, {}):
        later.append(
            "Letta, and the ledger's note of what it holds: both are cleaned when Letta is next reached."
        )
    if any(run.lane for run in runs.running(home)):
        later.append(
            "A turn is under way, and may write it down again: forget it once more when it has ended."
        )
    return later
