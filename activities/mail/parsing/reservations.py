"""Bookings that a mail states as schema.org data, in JSON-LD or microdata."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from activities.mail.parsing.stated import Stated

HOUR = 3600
Item = dict[str, Any]
# For each way to travel: what it is called, what its stops are called, and how long before it to leave.
_JOURNEYS = {
    "FlightReservation": ("Flight", "Airport", 3 * HOUR),
    "TrainReservation": ("Train", "Station", HOUR),
    "BusReservation": ("Bus", "BusStop", HOUR),
    "BoatReservation": ("Boat", "BoatTerminal", 2 * HOUR),
}
_STARTS = ("departureTime", "checkinTime", "checkinDate", "pickupTime", "startTime", "startDate")
_ENDS = ("arrivalTime", "checkoutTime", "checkoutDate", "endTime", "endDate")


def read(html: str, zone: ZoneInfo) -> list[Stated]:
    """An event that is only advertised is no booking."""
    if "schema.org" not in html or "Reservation" not in html:
        return []
    import extruct

    syntaxes = ["json-ld", "microdata"]
    found = extruct.extract(html.encode(), syntaxes=syntaxes, uniform=True, errors="ignore", encoding="utf-8")
    stated = (_stated(item, zone) for item in _bookings(list(found.values())))
    # There is a booking for each passenger, and they share the journey.
    return list({(one.title, one.start): one for one in stated if one}.values())


def _bookings(value: Any) -> Iterator[Item]:
    if isinstance(value, dict) and _type(value).endswith("Reservation"):
        booked = value.get("reservationFor")
        for one in booked if isinstance(booked, list) else [booked]:
            yield value | {"reservationFor": one}
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _bookings(inner)


def _stated(booking: Item, zone: ZoneInfo) -> Stated | None:
    kind, booked = _type(booking), _item(booking.get("reservationFor"))
    both = booked | {name: value for name, value in booking.items() if value}
    first, last = (next(filter(None, (_text(both.get(n)) for n in names)), "") for names in (_STARTS, _ENDS))
    start, end = _moment(first, zone), _moment(last, zone)
    if start is None:
        return None
    all_day = kind == "LodgingReservation" or not re.search(r"\d:\d", first)
    if all_day:
        days = start.date(), (end or start).date() + timedelta(days=1)
        start, end = (datetime.combine(day, time(), zone) for day in days)
    title, place, lead = _described(kind, booking, booked)
    number = _text(booking.get("reservationNumber") or booking.get("reservationId"))
    return Stated(
        title,
        start.timestamp(),
        (end or start).timestamp(),
        all_day,
        place,
        uid=number and f"{kind}/{number}/{place if kind in _JOURNEYS else title}",
        cancelled="cancel" in _text(booking.get("reservationStatus")).lower(),
        lead=lead,
    )


def _described(kind: str, booking: Item, booked: Item) -> tuple[str, str, float]:
    """Its title and place, and how long before it to leave."""
    name = _text(booked) or "Booking"
    if kind in _JOURNEYS:
        word, stop, lead = _JOURNEYS[kind]
        code = _text(_item(booked.get("airline")).get("iataCode"))
        number = _text(booked.get(f"{word.lower()}Number"))
        number = number if number.startswith(code) else f"{code}{number}"
        origin, goal = (_text(booked.get(f"{side}{stop}")) for side in ("departure", "arrival"))
        return " ".join(filter(None, (word, number, goal and f"to {goal}"))), origin, lead
    openings = {"LodgingReservation": "Stay at ", "FoodEstablishmentReservation": "Table at "}
    where = booking.get("pickupLocation") or booked.get("location") or (booked if kind in openings else "")
    address = _item(where).get("address")
    street = [_text(_item(address).get(part)) for part in ("streetAddress", "addressLocality")]
    place = ", ".join(dict.fromkeys(filter(None, [_text(where), _text(address), *street])))
    return openings.get(kind, "") + name, place, 0


def _moment(words: str, zone: ZoneInfo) -> datetime | None:
    """Only ISO 8601 is read: 02-03-2027 has two readings."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(re.sub(r"([+-])(\d:\d\d)$", r"\g<1>0\2", words))
        return moment.replace(tzinfo=moment.tzinfo or zone) if 1970 < moment.year < 9000 else None
    return None


def _type(item: Item) -> str:
    return _text(item.get("@type")).rpartition("/")[2]


def _item(value: Any) -> Item:
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    if isinstance(value, list):
        return _text(value[0]) if value else ""
    if isinstance(value, dict):
        return _text(value.get("name") or value.get("iataCode") or value.get("@value") or value.get("@id"))
    return "" if value is None else str(value).strip()
