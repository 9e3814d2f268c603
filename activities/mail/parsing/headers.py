"""Headers and text in any charset. The old parser is used throughout, since the newer one raises on real mail."""

import codecs
import re
from contextlib import suppress
from datetime import UTC
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime

import ftfy

# Mail programs name a charset and then use its superset.
_WIDER = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}


def decoded(data: bytes, charset: str | None) -> str:
    """Text that is valid UTF-8 and not plain ASCII is UTF-8, whatever it is called."""
    candidates = [] if data.isascii() else ["utf-8"]
    with suppress(LookupError, ValueError):
        name = codecs.lookup((charset or "").lower().removeprefix("x-").removesuffix("-i")).name
        candidates.append(_WIDER.get(name, name))
    for candidate in candidates:
        with suppress(LookupError, ValueError):
            return data.decode(candidate)
    text = data.decode(errors="replace")
    is_mostly_utf8 = text.count("\ufffd") * 2 < len(re.findall(r"[^\x00-\x7f]", text))
    return text if is_mostly_utf8 or data.isascii() else ftfy.guess_bytes(data)[0]


def raw(message: Message, name: str) -> str:
    value = next((str(value) for key, value in message.raw_items() if key.lower() == name), "")[:4000]
    return " ".join(decoded(value.encode("utf-8", "surrogateescape"), message.get_content_charset()).split())


def words(value: str) -> str:
    """With its encoded words, such as =?utf-8?q?K=C3=B6ln?=, spelt out."""

    def spelt(found: re.Match[str]) -> str:
        try:
            parts = decode_header(found[0])
        except (HeaderParseError, ValueError):
            return found[0]
        return "".join(part if isinstance(part, str) else decoded(part, charset) for part, charset in parts)

    return re.sub(r"=\?[^?]+\?[bBqQ]\?[^?]*\?=(?: ?=\?[^?]+\?[bBqQ]\?[^?]*\?=)*", spelt, value)


def sender(value: str) -> tuple[str, str]:
    """As it is shown, and its address. The address comes first, since a name can claim to be anything."""
    found = re.findall(r"[^\s<>\"'(),:;\[\]]+@[\w.-]+", value)
    name, address = parseaddr(value)
    address = (address if "@" in address else found[-1] if found else "").lower()
    name = words(name or ("" if address else value))[:60]
    return f"{address} ({name})" if address and name and name.lower() != address else address or name, address


def written(message: Message) -> float | None:
    with suppress(ValueError, OverflowError, IndexError):
        date = parsedate_to_datetime(raw(message, "date"))
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return None


def is_bulk(message: Message) -> bool:
    """A machine's mail to one person, such as a clinic's confirmation, is not bulk."""
    is_listed = any(name in message for name in ("List-Unsubscribe", "List-Id"))
    is_auto_reply = raw(message, "auto-submitted").lower().startswith("auto-replied")
    is_spam = raw(message, "x-spam-flag").lower() == "yes"
    return (
        is_listed
        or is_auto_reply
        or is_spam
        or raw(message, "precedence").lower() in ("bulk", "list", "junk")
    )
