"""Mail as it really comes."""

import base64
import io
import json
import zipfile

import pytest

from drill.calendars import ics
from tests.support.mail import forwarded, invitation, letter

SENTENCE = "Der Ausflug nach Köln ist am Freitag."


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("iso-8859-1", "cp1252", "Café – 5 € by Friday"),
        ("us-ascii", "utf-8", SENTENCE),
        ("utf-8", "cp1252", SENTENCE),
        ("no-such-charset", "utf-8", SENTENCE),
        ("iso-2022-jp", "iso-2022-jp", "遠足は金曜日です"),
        ("ks_c_5601-1987", "cp949", "소풍은 금요일입니다"),
        ("koi8-r", "koi8-r", "Экскурсия в пятницу"),
        ("utf-16", "utf-16", SENTENCE),
    ],
)
def test_any_charset_is_read(life, declared, actual, text):
    encoded = base64.b64encode(text.encode(actual)).decode()
    headers = f"Subject: =?{declared}?B?{encoded}?=\nContent-Type: text/plain; charset={declared}\n"
    found = life.parse(f"{headers}Content-Transfer-Encoding: base64\n\n{encoded}".encode())
    assert found.text == f"Subject: {text}\n\n{text}"


@pytest.mark.parametrize(
    "headers",
    [
        "Content-Type: multipart/mixed; boundary=lost",
        "Content-Type: multipart/mixed",
        'Content-Type: text/plain; name*=;;"\nFrom: "<@>(\nDate: 31 Feb 99999',
        "Content-Type: text/html\nFrom: Jörg <j@x.example>\nSubject: =?utf-8?B?????=",
    ],
)
def test_broken_mime_keeps_its_text(life, headers):
    assert SENTENCE in life.parse(f"{headers}\n\n{SENTENCE}".encode()).text


def test_html_and_a_document_are_read_and_a_stub_is_not(life):
    mail = letter("Trip", "Open this in your browser.")
    mail.add_alternative(f"<style>p{{}}</style><p>{SENTENCE}</p><p>Bring boots.</p>", subtype="html")
    with zipfile.ZipFile(docx := io.BytesIO(), "w") as archive:
        namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        body = "<w:body><w:p><w:r><w:t>Pay by Monday.</w:t></w:r></w:p></w:body>"
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}">{body}</w:document>')
    mail.add_attachment(docx.getvalue(), "application", "octet-stream", filename="form.docx")
    mail.add_attachment(b"%PDF-1.4 cut off", "application", "pdf", filename="map.pdf")
    found = life.parse(mail)
    assert (
        found.text
        == f"Subject: Trip\n\n{SENTENCE}\n\nBring boots.\n\n[The attachment form.docx]\nPay by Monday."
    )
    assert found.note.startswith("map.pdf: That PDF is damaged")


@pytest.mark.parametrize(
    "block",
    [
        "--- Forwarded message ---\nFrom: Oak <office@school.example>\nDate: Tue, Mar 2, 2027 at 10:15\u202fAM",
        "> From: office@school.example\n> Subject: Trip\n> Date: 2 March 2027 at 10:15:00 CET",
        "Von: Oak [mailto:office@school.example]\nGesendet: Dienstag, 2. März 2027 10:15",
        "From: Oak <office@school.example>\nSent: 02/03/2027 10:15",
        "From: a@b.example\nDate: 5 March 2027 09:00\nSubject: Fwd: Trip\n\n"
        "From: office@school.example\nDate: 2 March 2027 10:15",
    ],
)
def test_a_forward_counts_from_the_originals_date(life, block):
    found = life.parse(letter("Fwd: Trip", f"{block}\n\n> {SENTENCE}", sender="sam@example.org"))
    assert (found.written, found.address) == (life.at("02 10:15"), "office@school.example")
    assert found.sender.endswith("forwarded by sam@example.org") and SENTENCE in found.text


def test_an_attached_forward_counts_likewise_and_a_reply_does_not(life):
    found = life.parse(forwarded(letter("Trip", SENTENCE, at=life.at("02 10:15"), List_Id="parents")))
    assert (found.written, found.address, found.is_bulk) == (
        life.at("02 10:15"),
        "office@school.example",
        False,
    )
    assert SENTENCE in found.text
    assert life.parse(letter("Re: Trip", "From: a@b.example\nSent: 2 March 2027 10:15")).written == life.now


def test_bulk_mail_has_no_text_unless_its_sender_is_wanted(life):
    mail = letter("News", SENTENCE, List_Unsubscribe="<mailto:x@school.example>")
    assert life.parse(mail).is_bulk and not life.parse(mail, wanted=["ool.example"]).text
    assert SENTENCE in life.parse(mail, wanted=["school.example"]).text


def test_invitations_need_no_model(life):
    weekly = life.parse(invitation(life.at("01 15:00"), "RRULE:FREQ=WEEKLY"))
    assert [(s.start, bool(s.note)) for s in weekly.statements] == [(life.at("08 15:00"), True)]
    answer = life.parse(invitation(life.at("12 15:00"), method="REPLY"))
    assert not (weekly.text or answer.statements or answer.text)
    mail = letter("Form")
    to_do = "BEGIN:VTODO\r\nUID:1\r\nSUMMARY:Form\r\nDUE;VALUE=DATE:20270312\r\nEND:VTODO"
    mail.add_attachment(ics(to_do).encode(), "application", "octet-stream", filename="x.ics")
    life.receive(mail)
    assert life.proposed() == [("add", "Form", life.at("12 23:59:59"))]


def test_a_damaged_invitation_goes_to_the_model(life):
    mail = letter("Visit", SENTENCE)
    mail.add_attachment("BEGIN:VCALENDAR\nBEGIN:VEVENT", subtype="calendar")
    assert SENTENCE in life.parse(mail).text and "cut off" in life.parse(mail).note


def flight(time, status="Confirmed"):
    leg = {"@type": "Flight", "flightNumber": "12", "airline": {"iataCode": "LH"}, "departureTime": time}
    leg |= {"departureAirport": {"name": "Tegel"}, "arrivalAirport": {"iataCode": "LIS"}}
    booking = {"@context": "http://schema.org", "@type": "FlightReservation", "reservationNumber": "X1"}
    data = json.dumps([booking | {"reservationFor": leg, "reservationStatus": status}] * 2)
    return letter("Booking", html=f'<script type="application/ld+json">{data}</script>', List_Id="air")


def test_a_booking_is_proposed_moved_and_cancelled_even_in_bulk_mail(life):
    life.receive(flight("2027-03-12T14:00:00Z"))
    assert life.proposed() == [("add", "Flight LH12 to LIS", life.at("12 15:00"))]
    life.give("accept", id="p1")
    assert life.reminder(1).next_at == life.at("12 12:00")
    life.receive(flight("2027-03-12T18:00:00"))
    assert life.proposed() == [("change", "Flight LH12 to LIS", life.at("12 18:00"))]
    life.receive(flight("2027-03-12T18:00:00", "http://schema.org/ReservationCancelled"))
    assert life.proposed() == [("cancel", "Flight LH12 to LIS", life.at("12 15:00"))]


def test_microdata_is_read(life):
    html = """<div itemscope itemtype="http://schema.org/LodgingReservation">
      <meta itemprop="checkinDate" content="2027-03-12T14:00+1:00"><meta itemprop="checkoutDate" content="2027-03-14">
      <p itemprop="reservationFor" itemscope itemtype="http://schema.org/Hotel"><b itemprop="name">Sea View</b></div>"""
    life.receive(letter("Your stay", html=html))
    life.give("accept", id="p1")
    assert [(e.title, e.start, e.end) for e in life.events()] == [
        ("Stay at Sea View", life.at("12 00:00"), life.at("15 00:00"))
    ]
