"""Reading, changing and searching the workspace."""

import asyncio
import stat

from activities.files import changing, encodings, paging, search
from activities.tools.base import Call, Content, tool
from activities.web.reader import office_kind
from core.errors import BadInput, StaleWrite
from core.images import IMAGE_SUFFIXES
from core.text import clip, is_unicode, nearest, storable, with_lf
from state.files.atomic import version_of
from state.memory import prompt_budget
from state.memory.blocks.base import label_key
from state.workspace import workspace

MOST_FILES = 300
MOST_MATCHES = 200
_PART = "part of "


@tool("read")
async def read(
    call: Call, path: str, offset: int = 1, limit: int | None = None, column: int = 0, encoding: str = ""
) -> Content:
    """Read a text file, PDF, docx, xlsx, image or folder. offset: first line; limit: how many lines; column:
    where to go on in a long line."""
    path = workspace.resolve(call.home, path)
    if workspace.holds_outside_words(path):
        await asyncio.to_thread(call.mark_untrusted)
    content, note = await asyncio.to_thread(_content, call, path, encoding)
    if isinstance(content, bytes):
        from activities.web import extract

        content = (await extract.readable(call.home, content, "")).text
    if isinstance(content, list):
        return content
    page = await asyncio.to_thread(paging.page, content, offset, limit, column) if content else ""
    await asyncio.to_thread(_note_reading, call, path, content, page, from_the_top=(offset, column) == (1, 0))
    return note + page or "[Empty.]"


@tool("keyed", promises=True)
def write(call: Call, path: str, content: str, append: bool = False) -> str:
    """Create or replace a text file, or with append add to its end."""

    def appended(present: str | None) -> str:
        ended = [text if text.endswith("\n") else f"{text}\n" for text in (present, content) if text]
        return "".join(ended)

    if path.rstrip().endswith("/"):
        raise BadInput("Name a file; its folders are made as needed.")
    if not append:
        _refuse_if_cut(call, workspace.resolve(call.home, path))
    return changing.change(call, path, appended if append else lambda _: content, whole=not append)


@tool("keyed", promises=True)
def edit(call: Call, path: str, old: str, new: str, all: bool = False) -> str:
    """Replace the exact text old, which must occur once unless all is set."""
    old = with_lf(storable(old))

    def replaced(present: str | None) -> str:
        if present is None:
            raise BadInput(f"There is no {path}. Create it with write.")
        if not old:
            raise BadInput("old is empty. To add to the end, use write with append.")
        if (count := present.count(old)) > 1 and not all:
            raise BadInput(f"old occurs {count} times in {path}. Quote more of its context, or set all.")
        if not count:
            raise BadInput(f"old is not in {path}. {_closest(call, path, present, old)}")
        return present.replace(old, new)

    return changing.change(call, path, replaced, whole=False)


@tool("read")
def glob(call: Call, pattern: str) -> str:
    """List files, newest first, e.g. state/**/*.md."""
    found = sorted(search.files(call.home, pattern), key=lambda file: -file[1].st_mtime)
    more = [f"[{len(found) - MOST_FILES:,} more. Narrow the pattern.]"] if len(found) > MOST_FILES else []
    return storable("\n".join([*(path for path, _ in found[:MOST_FILES]), *more])) or "No file matches."


@tool("read")
def grep(call: Call, pattern: str, path: str = ".", context: int = 0) -> str:
    """Find lines by smart-case regex under a path or glob."""
    if next(search.files(call.home, path), None) is None:
        raise BadInput(f"There is no file at {path}. Find it with glob.")
    shown, room = [], paging.PAGE
    try:
        for file, text in search.lines(call.home, pattern, path, max(0, min(context, 10))):
            if len(shown) >= MOST_MATCHES or (room := room - len(text) - 1) < 0:
                shown.append("[There are more. Narrow the pattern or the path.]")
                break
            if workspace.holds_outside_words(file):
                call.mark_untrusted()
            shown.append(text)
    except TimeoutError:
        shown.append(f"[Stopped after {search.SECONDS} s. Simplify the pattern or narrow the path.]")
    return "\n".join(shown) or "No line matches."


def _note_reading(call: Call, path: str, text: str, page: str, from_the_top: bool) -> None:
    """A file counts as seen once it has been paged through to its end."""
    version, before = version_of(text), call.seen(path)
    to_the_end = page == text or not paging.has_more(page)
    is_whole = before == version or (to_the_end and (from_the_top or before == _PART + version))
    call.saw(path, version if is_whole else _PART + version)


def _refuse_if_cut(call: Call, path: str) -> None:
    """Rewritten from a page of it, or from what the prompt shows, a long file would lose the rest."""
    in_prompt = (prompt_budget.blocks if workspace.within(path, "blocks") else prompt_budget.core_files)(
        call.home
    )
    cut = next(
        (shown.path for shown in in_prompt if shown.is_cut and label_key(shown.path) == label_key(path)), None
    )
    seen = call.seen(cut or path)
    if seen.startswith(_PART) if seen else cut:
        raise StaleWrite(f"You have seen only part of {cut or path}. Read all of it first, or use edit.")


def _content(call: Call, path: str, encoding: str) -> tuple[Content | bytes, str]:
    """Text, image blocks or the bytes of a document; and a warning to put before it."""
    if (info := workspace.details(call.home, path)) and stat.S_ISDIR(info.st_mode):
        listed = workspace.entries(call.home, path)
        names = (f"{name}/" if stat.S_ISDIR(entry.st_mode) else name for name, entry in listed)
        return storable("\n".join(names)), ""
    data = workspace.read_bytes(call.home, path)
    if data.startswith(b"%PDF-") or office_kind(data):
        return data, ""
    if path.lower().endswith(IMAGE_SUFFIXES):
        from activities.attachments import content_blocks

        return content_blocks(call.home, [path]), ""
    if encoding.strip():
        return encodings.decode_as(data, encoding.strip()), ""
    if (text := search.text_of(data)) is None:
        raise BadInput(f"{path} is not text, a document or an image. Look into it with bash.")
    return text, "" if is_unicode(data) else f"{encodings.NOT_UTF8}\n"


def _closest(call: Call, path: str, present: str, old: str) -> str:
    if workspace.holds_outside_words(workspace.resolve(call.home, path)):
        return "Read it first."
    lines = [clip(line, 200) for line in present.splitlines()[:2000]]
    close = nearest(clip(old.strip().partition("\n")[0], 200), lines)
    return f"The nearest line is {close!r}." if close else "Read it again, and quote it exactly."
