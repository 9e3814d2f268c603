"""Writing mail."""

import itertools
from datetime import UTC, datetime
from email.message import EmailMessage

from core import clock
from drill.calendars import ics, timed

_numbers = itertools.count()


def letter(subject, text="", sender="Oak School <office@school.example>", at=None, html=None, **headers):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "sam@example.org", subject
    message["Date"] = datetime.fromtimestamp(at or clock.now(), UTC)
    message["Message-ID"] = f"<{next(_numbers)}@school.example>"
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(html or text, subtype="html" if html else "plain")
    return message


def invitation(
    start, *lines, title="Dentist", sequence=0, method="REQUEST", uid="visit-1", place="High St", **headers
):
    headers.setdefault("sender", "Clinic <desk@clinic.example>")
    message = letter(f"Invitation: {title}", "You are invited.", **headers)
    body = ics(
        f"METHOD:{method}", timed(uid, title, start, f"SEQUENCE:{sequence}", f"LOCATION:{place}", *lines)
    )
    message.add_alternative(body, subtype="calendar", params={"method": method})
    return message


def forwarded(original):
    message = letter(f"Fwd: {original['Subject']}", "See below.", sender="sam@example.org")
    message.add_attachment(original)
    return message
