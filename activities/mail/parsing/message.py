"""One mail as a `Letter`: who wrote it and when, what code can read of it, and else its text for the model."""

import base64
import email
import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from email.message import Message
from zoneinfo import ZoneInfo

from activities.mail.parsing import forwards, headers, reservations
from activities.mail.parsing.stated import Stated
from activities.web import reader

LONGEST_TEXT = 30_000
MOST_ATTACHMENTS = 10
SHORT_TEXT = 200  # with less text than this, a picture is probably the letter itself


@dataclass(frozen=True)
class Options:
    zone: str
    now: float
    wanted: list[str] = field(default_factory=list)  # senders whose bulk mail is read
    attachments: bool = True


@dataclass
class Letter:
    sender: str
    address: str
    subject: str
    written: float
    statements: list[Stated] = field(default_factory=list)
    is_bulk: bool = False  # and not wanted, so it has no text
    text: str = ""  # empty if there is nothing for the model
    note: str = ""  # what could not be read


def convert(data: bytes, options: str) -> str:
    os.nice(5)  # a reminder or a reply comes first
    return json.dumps(asdict(read(data, Options(**json.loads(options)))))


def read(data: bytes, options: Options) -> Letter:
    message = _parsed(data)
    sender, address = headers.sender(headers.raw(message, "from"))
    subject = headers.words(headers.raw(message, "subject"))
    written = headers.written(message) or options.now
    letter = Letter(sender, address, subject, written if 0 < written < options.now else options.now)
    parts = list(_leaves(message))
    is_read = _read_structured(letter, parts, options)
    is_wanted = any(address == one or address.endswith((f"@{one}", f".{one}")) for one in options.wanted)
    if headers.is_bulk(message) and not is_wanted:
        letter.is_bulk = not is_read
        return letter
    text = _text(message)
    _credit_original(letter, message, text, options)
    if not is_read:
        whole = "\n\n".join([text, *_attachments(letter, parts, len(text), options)]).strip()
        if len(whole) > LONGEST_TEXT:
            letter.note = f"Only its first {LONGEST_TEXT:,} characters were read."
        letter.text = f"Subject: {subject}\n\n{whole[:LONGEST_TEXT]}" if whole or subject else ""
    return letter


def _parsed(data: bytes) -> Message:
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())


def _bytes(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _name(part: Message) -> str:
    try:
        return headers.words(part.get_filename() or "")[:80]
    except (ValueError, TypeError):  # the parameter's own encoding is broken
        return ""


def _attached_mail(part: Message) -> Message | None:
    """Some programs attach a mail as a plain file, or encode it, which the parser does not expect."""
    if part.get_content_type() == "message/rfc822" and isinstance(inner := part.get_payload(), list):
        (attached,) = inner
        assert isinstance(attached, Message)
        if not attached.keys() and headers.raw(part, "content-transfer-encoding").lower() == "base64":
            return _parsed(base64.b64decode(_bytes(attached) + b"=="))
        return attached
    return _parsed(_bytes(part)) if _name(part).lower().endswith(".eml") else None


def _children(part: Message) -> list[Message]:
    if (attached := _attached_mail(part)) is not None:
        return [attached]
    inner = part.get_payload() if part.is_multipart() else []
    return [child for child in inner if isinstance(child, Message)]


def _leaves(part: Message) -> Iterator[Message]:
    if not (children := _children(part)):
        yield part
    for child in children:
        yield from _leaves(child)


def _is_calendar(part: Message) -> bool:
    is_named = _name(part).lower().endswith((".ics", ".vcs"))
    return is_named or part.get_content_type() in ("text/calendar", "application/ics")


def _decoded(part: Message) -> str:
    return headers.decoded(_bytes(part), part.get_content_charset()).replace("\0", "").replace("\r", "")


def _text(part: Message) -> str:
    """Quoted text stays, since a forwarded appointment is quoted text."""
    if (attached := _attached_mail(part)) is not None:
        lines = [
            f"{n.title()}: {headers.words(headers.raw(attached, n))}" for n in ("from", "date", "subject")
        ]
        return "\n".join(["[An attached mail]", *lines, "", _text(attached)])
    if children := _children(part):
        texts = list(filter(None, map(_text, children)))
        # The plain alternative is often only "open this in your browser".
        is_choice = part.get_content_subtype() == "alternative"
        return max(texts, key=_without_links, default="") if is_choice else "\n\n".join(texts)
    # A multipart with no parts has lost its boundary, and its text is still there.
    if part.get_content_maintype() not in ("text", "multipart") or _is_calendar(part):
        return ""
    if part.get_content_subtype() != "html":
        return _decoded(part).strip()
    import html_text

    return html_text.extract_text(re.sub(r"^\s*<\?xml[^>]*>", "", _decoded(part)))


def _without_links(text: str) -> int:
    return len("".join(word for word in text.split() if "://" not in word))


def _read_structured(letter: Letter, parts: list[Message], options: Options) -> bool:
    """Whether it is an invitation or a booking that code could read, which then needs no model."""
    zone, is_read = ZoneInfo(options.zone), False
    for part in filter(_is_calendar, parts):
        from activities.mail.parsing import invitations

        try:
            data = _decoded(part).encode(errors="replace") if part.get_content_charset() else _bytes(part)
            found = invitations.read(data, zone, options.now)
        except ValueError as error:
            letter.note = f"Its calendar file cannot be read. {error}"
        else:  # Google sends each invitation twice, in line and attached
            letter.statements += [one for one in found if one not in letter.statements]
            is_read = True
    if not is_read:
        pages = (_decoded(part) for part in parts if part.get_content_type() == "text/html")
        letter.statements = [one for page in pages for one in reservations.read(page, zone)]
    return is_read or bool(letter.statements)


def _credit_original(letter: Letter, message: Message, text: str, options: Options) -> None:
    """A forward counts as written by its first sender, on their date."""
    attached = [mail for part in message.walk() if (mail := _attached_mail(part)) is not None]
    if attached and message.get_content_type() != "multipart/report":
        found = headers.raw(attached[-1], "from"), headers.written(attached[-1]) or letter.written
    else:
        found = forwards.original(letter.subject, text[:LONGEST_TEXT], letter.written, options.zone)
    if found:
        shown, address = headers.sender(found[0])
        letter.sender = f"{shown[:110] or 'someone'}, forwarded by {letter.address}"
        letter.address, letter.written = address or letter.address, max(1, min(found[1], options.now))


def _attachments(letter: Letter, parts: list[Message], length: int, options: Options) -> Iterator[str]:
    documents = []
    for part in (part for part in parts if part.get_content_maintype() != "text"):
        data = _bytes(part)
        if kind := "pdf" if data.lstrip()[:5] == b"%PDF-" else reader.office_kind(data):
            documents.append((kind, _name(part) or kind, data))
        elif part.get_content_maintype() == "image" and length < SHORT_TEXT and len(data) > 50_000:
            letter.note = "It has a picture, and pictures in mail are not read."
    most = MOST_ATTACHMENTS if options.attachments else 0
    if documents[most:]:
        letter.note = "Its attachments are too many or too complex to read."
    for kind, name, data in documents[:most]:
        try:
            text = reader.read(kind, data)[0]
        except SystemExit as error:  # how the reader of documents refuses
            letter.note = f"{name}: {error}"
            continue
        if text.startswith("[The PDF has no text"):
            letter.note = f"{name} has no text; it may be a scan."
        yield f"[The attachment {name}]\n{text}"
