"""The notes as files. The person may edit or delete them like any other."""

import os
import re
from contextlib import suppress
from datetime import timedelta

from core.clock import start_of
from core.text import clip, decode, storable
from state.files import tree
from state.files.redaction import Redactor
from state.home import Home
from state.memory.summaries.spans import FOLDER, Span

LONGEST = 1_500  # characters


def write(home: Home, span: Span, text: str, sources: list[str]) -> None:
    last = span.after - timedelta(days=1)
    # Without headings of its own, each piece that recall finds is shown under the note's date.
    body = clip(re.sub(r"(?m)^#+ +", "", Redactor.of(home.settings).text(storable(text))).strip(), LONGEST)
    pointer = "; ".join([*sources, f"recall since {span.first} until {last}"])
    tree.write(home.workspace, span.path, f"# {span.title}\n\n{body}\n\nSources: {pointer}\n".encode())
    ended = start_of(span.after, home.zone()) - 1  # recall dates a note by its file
    os.utime(home.workspace / span.path, (ended, ended), follow_symlinks=False)


def read(home: Home, span: Span) -> str:
    """Returns the summary without its heading and sources, or an empty text if there is none."""
    text = decode(tree.read(home.workspace, span.path, 1 << 16) or b"")
    return re.sub(r"\A\s*#\s.*|(?m:^Sources: .*)", "", text).strip()


def written(home: Home) -> list[Span]:
    """Newest first."""
    with suppress(OSError), tree.opened_folder(home.workspace, FOLDER) as folder:
        spans = filter(None, map(Span.of_file, os.listdir(folder)))
        return sorted(spans, key=lambda span: span.after, reverse=True)
    return []
