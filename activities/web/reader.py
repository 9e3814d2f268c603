"""Runs in the sandbox: turns HTML, a feed, a PDF or an Office file into JSON with its text and links."""

import csv
import io
import json
import re
import resource
import sys
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

PDF_SECONDS = 45
LARGEST_DOCX_TEXT = 20 * 2**20  # of markup, which takes some forty times its size in memory
LARGEST_UNPACKED = 100 * 2**20
MOST_ROWS, MOST_COLUMNS = 50_000, 500
Found = tuple[str, list[str]]


def html(data: bytes, charset: str, url: str) -> Found:
    import trafilatura

    source = data.decode()
    tree = trafilatura.load_html(source)
    if tree is None:
        return _bare(source, url)
    with suppress(ValueError):
        tree.make_links_absolute(url, handle_failures="discard")
    links = [str(link) for link in tree.xpath("//a/@href | //link[@rel='alternate']/@href")]
    feeds = tree.xpath("//link[contains(@type, 'rss') or contains(@type, 'atom')]/@href")
    title = " ".join((tree.findtext(".//title") or "").split())
    text = trafilatura.extract(tree, url=url, output_format="markdown", include_links=True, favor_recall=True)
    text = text or trafilatura.html2txt(source) or "[The page has no text; it may need JavaScript.]"
    heading = "" if not title or title in text[:300] else f"# {title}"
    return "\n\n".join(filter(None, (heading, text, *(f"Feed: {feed}" for feed in feeds[:3])))), links


def feed(data: bytes, charset: str, url: str) -> Found:
    import feedparser

    headers = {"content-location": url, "content-type": f"application/xml; charset={charset or 'utf-8'}"}
    # A stream, since feedparser would take bytes for a file's name. Markup is dropped below, not shown.
    parsed: Any = feedparser.parse(
        io.BytesIO(data), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    parts = [f"# {parsed.feed.get('title', 'Feed')} ({len(parsed.entries)} items)"]
    links = [entry.link for entry in parsed.entries if entry.get("link")]
    for entry in parsed.entries:
        body = entry.content[0].value if entry.get("content") else entry.get("summary", "")
        text, inner = _bare(body, entry.get("link", url))
        links += inner
        date = entry.get("published") or dict(entry).get("updated", "")
        summary = text if len(text) <= 600 else text[:600] + "…"
        parts.append(
            "\n".join(filter(None, (f"## {entry.get('title', '')}", date, entry.get("link"), summary)))
        )
    return "\n\n".join(parts), links


def pdf(data: bytes, charset: str, url: str) -> Found:
    import pypdf.errors

    try:
        pages = list(pypdf.PdfReader(io.BytesIO(data)).pages)
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.WrongPasswordError):
        sys.exit("The PDF needs a password, so it cannot be read.")
    texts = list(page_texts(pages))
    parts = [f"[Page {number} of {len(pages)}]\n{text}" for number, text in enumerate(texts, 1)]
    if len(texts) < len(pages):
        parts.append(f"[Pages {len(texts) + 1} to {len(pages)} were not read: it took too long.]")
    return "\n\n".join(parts) if any(texts) else "[The PDF has no text; it may be a scan.]", []


def page_texts(pages: Iterable[Any]) -> Iterator[str]:
    """Stops before this process's caps on time, so that the start of a long PDF is still read."""
    deadline, cap = time.monotonic() + PDF_SECONDS, resource.getrlimit(resource.RLIMIT_CPU)[0]
    for page in pages:
        if time.monotonic() > deadline or 0 < cap * 0.7 < time.process_time():
            return
        yield page.extract_text().strip()


def office_kind(data: bytes) -> str | None:
    """Whether it is a docx or an xlsx, by the names in the archive."""
    names = {"docx": b"word/document", "xlsx": b"xl/workbook.xml"}
    found = {
        kind: at
        for kind, name in names.items()
        if data.startswith(b"PK\3\4") and (at := data.rfind(name)) > 0
    }
    # The last name is in the archive's own index, and not in an embedded file.
    return max(found, key=found.__getitem__, default=None)


def docx(data: bytes, charset: str, url: str) -> Found:
    """The body and its notes. A row of a table is a line."""
    import lxml.html
    import mammoth

    archive = _archive(data)
    parts = [part for part in zipfile.ZipFile(archive).infolist() if part.filename.endswith(".xml")]
    if sum(part.file_size for part in parts) > LARGEST_DOCX_TEXT:
        sys.exit(f"Its text and markup are larger than {LARGEST_DOCX_TEXT // 2**20} MB, so it was not read.")
    markup = mammoth.convert_to_html(archive, convert_image=lambda image: []).value
    tree: Any = lxml.html.fragment_fromstring(markup, create_parent=True)
    for link in tree.xpath("//a[starts-with(@href, 'http')]"):
        link.tail = f" <{link.get('href')}>{link.tail or ''}"
    for item in tree.iter("li"):
        item.text = f"- {item.text or ''}"
    for nested in tree.xpath("//li/ul | //li/ol"):
        nested.text = "\n"
    for block in tree.iter("p", "li", "br", "tr", "h1", "h2", "h3", "h4", "h5", "h6"):
        block.tail = f"\n{block.tail or ''}"
    for row in reversed(tree.xpath("//tr")):
        row[:], row.text = [], " | ".join(" ".join(cell.text_content().split()) for cell in row)
    return re.sub(r"\n{2,}", "\n", tree.text_content()).strip() or "[The document has no text.]", []


def xlsx(data: bytes, charset: str, url: str) -> Found:
    """Each sheet as CSV. A formula gives its value or, if it was never worked out, itself."""
    import openpyxl

    books = [openpyxl.load_workbook(_archive(data), read_only=True, data_only=only) for only in (True, False)]
    out = io.StringIO()
    for sheets in zip(*(book.worksheets for book in books), strict=True):
        out.write(f"## {sheets[0].title}\n")
        pairs = zip(*map(_rows, sheets), strict=True)
        for values, formulas in islice(pairs, MOST_ROWS):
            cells = [
                _cell(formula if value is None else value)
                for value, formula in zip(values, formulas, strict=True)
            ]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                cut = ["[more columns]"] if len(cells) > MOST_COLUMNS else []
                csv.writer(out, lineterminator="\n").writerow(cells[:MOST_COLUMNS] + cut)
        if next(pairs, None):
            out.write(f"[Rows past {MOST_ROWS:,} were not read.]\n")
    return out.getvalue(), []


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # some programs state a wrong size, which would hide cells
    return sheet.iter_rows(values_only=True)


def _cell(value: Any) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _archive(data: bytes) -> io.BytesIO:
    if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > LARGEST_UNPACKED:
        sys.exit(f"Unpacked it is larger than {LARGEST_UNPACKED // 2**20} MB, so it was not read.")
    return io.BytesIO(data)


def _bare(markup: str, url: str) -> Found:
    import lxml.html

    tree: Any = lxml.html.fragment_fromstring(markup.replace("\0", ""), create_parent=True)
    for hidden in tree.xpath("//script | //style"):
        hidden.drop_tree()
    tree.make_links_absolute(url, handle_failures="discard")
    return " ".join(" ".join(tree.itertext()).split()), [str(link) for link in tree.xpath("//a/@href")]


def read(kind: str, data: bytes, charset: str = "", url: str = "") -> Found:
    """Ends the process, with a sentence, if it cannot."""
    try:
        return {"html": html, "feed": feed, "pdf": pdf, "docx": docx, "xlsx": xlsx}[kind](data, charset, url)
    except Exception as error:
        sys.exit(f"That {kind.upper()} is damaged or too large to read ({type(error).__name__}).")


def convert(data: bytes, kind: str, charset: str, url: str) -> str:
    text, links = read(kind, data, charset, url)
    return json.dumps({"text": text, "links": links})
