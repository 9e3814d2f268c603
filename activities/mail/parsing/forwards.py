"""Finds who wrote a mail that was forwarded in line, and when."""

import re
from typing import Any

SUBJECT = re.compile(r"(?i)\W*(fwd?|wg|tr|rv|enc|i|vb|vs|vl|pd|doorst|fs|转发|転送)\s*:")
_MARK = re.compile(r"(?i)forwarded message|weitergeleitete? nachricht|message transféré|mensaje reenviado")
_FROM = r"from|von|de|da|van|från|fra|od|от|发件人|差出人"
_DATE = (
    r"date|sent|datum|gesendet|envoyé|fecha|enviad[oa](?: el| em)?|data|inviato|verzonden|skickat|sendt|dato"
    r"|дата|日期|日時"
)
_SUBJECT = r"subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|тема|主题|件名"


def original(subject: str, text: str, forwarded: float, zone: str) -> tuple[str, float] | None:
    """The From line and the date of the first mail in a chain of forwards. None if this is no forward."""
    if not (SUBJECT.match(subject) or (_MARK.search(text[:2000]) and not re.match(r"(?i)re:", subject))):
        return None
    found = None
    for start in list(re.finditer(_line(_FROM), text))[:10]:
        block = "\n".join(text[start.start() :].splitlines()[:14])
        date, title = (re.search(_line(names), block) for names in (_DATE, _SUBJECT))
        if not date:
            continue
        forwarded = _instant(date[1], forwarded, zone)
        found = start[1], forwarded
        if not (title and SUBJECT.match(title[1])):
            break
    return found


def _line(names: str) -> str:
    return rf"(?im)^[>* \t]*(?:{names})[ \u00a0]?[:：][* \t]*(\S.{{0,200}})"


def _instant(words: str, latest: float, zone: str) -> float:
    """03/04 has two readings. It is the later one that is not after the forward."""
    import dateparser

    words = re.sub(r"(?i),? (at|um|à|a las|às|om|alle ore|kl\.?) ", " ", " ".join(words.split()))
    orders = ("MDY", "DMY") if re.search(r"\b\d\d?[/.-]\d\d?[/.-]\d{2,4}", words) else ("",)
    readings = []
    for order in orders:
        settings: Any = {"TIMEZONE": zone, "RETURN_AS_TIMEZONE_AWARE": True, "STRICT_PARSING": True}
        if date := dateparser.parse(words, settings=settings | ({"DATE_ORDER": order} if order else {})):
            readings.append(date.timestamp())
    return max((instant for instant in readings if instant <= latest + 86_400), default=latest)
