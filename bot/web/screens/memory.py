"""Memory: blocks and notes to read and edit, search, the agent's changes, and forgetting."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from aiohttp import web

from bot.web import diffs, documents
from bot.web.rendering import link, page, redactor
from bot.web.views import Answer, Visit, view
from core.errors import BadInput, StaleWrite
from state.memory import forget as forgetting
from state.memory import recall
from state.memory.blocks import open_blocks, path_of
from state.memory.git import history
from state.memory.git.turns import OUTSIDE
from state.memory.sentences import Phrase

PAGE = 40


@dataclass(frozen=True)
class Entry:
    path: str
    title: str
    gist: str


@view("GET", "/memory")
def overview(visit: Visit) -> web.Response:
    home, start = visit.home, visit.number("from")
    if words := visit.get("q"):
        hits = recall.search(home, words, limit=20, meaning=False)
        return page(visit, "memory_search.html", hits=hits, documents=documents)
    blocks = [_entry(path_of(block.label), block.value) for block in open_blocks(home).all()]
    paths = documents.notes(home)
    notes = [_entry(path, documents.opening(home, path)) for path in paths[start : start + PAGE]]
    more = len(paths) > start + PAGE and link("/memory", **{"from": start + PAGE})
    return page(visit, "memory.html", blocks=[] if start else blocks, notes=notes, more=more)


def _entry(path: str, text: str) -> Entry:
    lines = (
        re.sub(r"^\s*[-*+] (\[.\] )?", "", line) for line in text.splitlines() if not line.startswith("#")
    )
    return Entry(path, documents.title(path), " ".join(lines))


@view("GET", "/memory/note")
def read(visit: Visit) -> web.Response:
    document = documents.read(visit.home, visit.get("path"))
    body = re.sub(rf"(?i)\A# {re.escape(document.title)}\n", "", document.text)  # the page has that heading
    return page(visit, "note.html", document=document, body=body)


@view("GET", "/memory/edit")
def edit(visit: Visit) -> web.Response:
    return page(visit, "note_edit.html", document=documents.read(visit.home, visit.get("path")))


@view("POST", "/memory/edit")
def save(visit: Visit) -> Answer:
    home, path = visit.home, visit.get("path")
    try:
        documents.save(home, path, visit.fields.get("text", ""), visit.get("version"))
    except StaleWrite:
        current = documents.read(home, path)
        return Answer(
            "This changed while you were writing, so nothing was saved. Your text is still here, and the "
            "other version is below. Take what you want from it, then save again.",
            problem=True,
            fields={"version": current.version, "theirs": redactor(home).text(current.text)},
        )
    return Answer("Saved.", go=link("/memory/note", path=path))


@view("POST", "/memory/remove")
def remove(visit: Visit) -> Answer:
    documents.remove(visit.home, visit.get("path"))
    return Answer("Removed. You can undo that here.", go="/memory/changes")


@view("POST", "/memory/new")
def new(visit: Visit) -> Answer:
    return Answer(go=link("/memory/edit", path=documents.path_for("state", visit.get("name"))))


@view("GET", "/memory/changes")
def changes(visit: Visit) -> web.Response:
    count = min(visit.number("count") or PAGE, 1000)
    found = history.log(visit.home, count, visit.get("path"))
    more = len(found) == count and link("/memory/changes", count=count * 2, path=visit.get("path"))
    undone = {change.undoes for change in found}
    return page(visit, "changes.html", changes=found, undone=undone, more=more, names=_names, who=_who)


@view("GET", "/memory/change")
def change(visit: Visit) -> web.Response:
    found = history.find(visit.home, visit.get("id"))
    files = diffs.parse(history.diff(visit.home, found))
    return page(visit, "change.html", change=found, files=files, names=_names, cause=_cause, who=_who)


def _names(change: history.Change) -> str:
    titles = [documents.title(path) for path in change.files if not path.startswith("state/logs/")]
    more = " and more" if len(titles) > 3 else ""
    return ", ".join(titles[:3]) + more or PurePosixPath(change.files[0]).name


def _who(change: history.Change) -> str:
    """An edit found between turns may be the person's, a background command's or Strix's copy of a list."""
    if change.subject == OUTSIDE:
        return "It was changed"
    return f"{change.by} undid a change" if change.undoes else f"{change.by} changed it"


def _cause(change: history.Change) -> str:
    """What the person said, or the job, that led to a change of the agent's."""
    return change.subject.removeprefix(f"{change.run}: ") if change.run else ""


@view("POST", "/memory/undo")
def undo(visit: Visit) -> Answer:
    if not visit.get("id"):  # it would mean the latest change, which is another one each time
        raise BadInput("Say which change to undo.")
    history.undo(visit.home, visit.get("id"))
    return Answer("Undone. Later changes are kept.", go="/memory/changes")


@view("GET", "/memory/forget")
def forget_form(visit: Visit) -> web.Response:
    return page(visit, "forget.html")


@view("POST", "/memory/forget")
def forget(visit: Visit) -> web.Response:
    """Shows what would go, and removes it once that is confirmed. A POST keeps the words out of any address."""
    home, phrase = visit.home, Phrase(visit.get("words"))
    if visit.get("sure"):
        keep_history, patience = bool(visit.get("keep_history")), forgetting.PATIENCE_SECONDS
        remaining = forgetting.forget(home, phrase, keep_history=keep_history, patience=patience)
        return page(visit, "forget.html", remaining=remaining)
    found = forgetting.find(home, phrase)
    sentences = [(documents.title(where), text) for where, text in found.sentences]
    return page(visit, "forget.html", found=found, sentences=sentences, for_good=forgetting.FOR_GOOD)
