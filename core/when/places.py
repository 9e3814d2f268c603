"""The zone that a person means by a city, a country, an abbreviation or an offset."""

import re
import unicodedata
from collections import defaultdict
from datetime import datetime, timedelta
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

from core.clock import load_zone
from core.errors import BadInput
from core.when.zones import split_zone

# Large cities and regions that give their name to no zone. A name that two large places share is left out.
_PLACES = {
    "America/New_York": "boston, philadelphia, washington dc, dc, atlanta, miami, baltimore, pittsburgh, "
    "charlotte, orlando, tampa, cleveland, cincinnati, raleigh, nyc, new york city, brooklyn",
    "America/Chicago": "houston, dallas, austin, san antonio, minneapolis, st louis, new orleans, nashville, "
    "milwaukee, kansas city, memphis, oklahoma city",
    "America/Denver": "salt lake city, albuquerque, boulder, el paso",
    "America/Los_Angeles": "san francisco, seattle, san diego, las vegas, sacramento, oakland, la, sf, "
    "california",
    "America/Toronto": "ottawa, quebec, quebec city",
    "America/Edmonton": "calgary",
    "America/Mexico_City": "guadalajara, puebla",
    "America/Sao_Paulo": "rio de janeiro, rio, brasilia, belo horizonte, curitiba, porto alegre",
    "America/Bogota": "medellin, cali",
    "America/Guayaquil": "quito",
    "Europe/London": "england, scotland, wales, britain, united kingdom, manchester, edinburgh, glasgow, leeds, "
    "liverpool, bristol, cardiff, oxford, sheffield",
    "Europe/Dublin": "cork, galway",
    "Europe/Berlin": "germany, munich, munchen, hamburg, frankfurt, cologne, koln, stuttgart, leipzig, "
    "dusseldorf",
    "Europe/Paris": "lyon, marseille, toulouse, bordeaux, nice, lille",
    "Europe/Madrid": "barcelona, seville, bilbao, malaga",
    "Europe/Lisbon": "porto",
    "Europe/Rome": "milan, naples, turin, florence, venice, bologna",
    "Europe/Amsterdam": "rotterdam, the hague, utrecht",
    "Europe/Brussels": "antwerp, ghent",
    "Europe/Zurich": "geneva, basel, bern",
    "Europe/Stockholm": "gothenburg, malmo",
    "Europe/Warsaw": "krakow, wroclaw, gdansk",
    "Europe/Istanbul": "ankara, izmir",
    "Europe/Moscow": "st petersburg, saint petersburg",
    "Africa/Johannesburg": "cape town, durban, pretoria",
    "Africa/Lagos": "abuja",
    "Africa/Casablanca": "rabat, marrakesh",
    "Asia/Dubai": "abu dhabi",
    "Asia/Qatar": "doha",
    "Asia/Riyadh": "jeddah, mecca",
    "Asia/Karachi": "lahore, islamabad",
    "Asia/Kolkata": "delhi, new delhi, mumbai, bombay, bangalore, bengaluru, chennai, hyderabad, pune, "
    "ahmedabad, jaipur",
    "Asia/Shanghai": "china, beijing, shenzhen, guangzhou, chengdu, hangzhou, wuhan",
    "Asia/Ho_Chi_Minh": "hanoi, ho chi minh city",
    "Asia/Makassar": "bali",
    "Asia/Seoul": "busan, south korea",
    "Asia/Tokyo": "osaka, kyoto, yokohama, nagoya, sapporo, fukuoka",
    "Pacific/Auckland": "new zealand, wellington, christchurch",
}
# The zones of the offsets that are not whole hours, in minutes east of UTC.
_ODD_OFFSETS = {
    -570: "Pacific/Marquesas",
    -210: "America/St_Johns",
    210: "Asia/Tehran",
    270: "Asia/Kabul",
    330: "Asia/Kolkata",
    345: "Asia/Kathmandu",
    390: "Asia/Yangon",
    525: "Australia/Eucla",
    570: "Australia/Darwin",
    630: "Australia/Adelaide",
    765: "Pacific/Chatham",
}


def zone_meant(typed: str, now: float, near: ZoneInfo) -> ZoneInfo:
    """`near` is where the person probably is. An offset or an abbreviation that fits its clock means that zone."""
    typed = typed.strip().replace("−", "-")
    if "/" in typed:
        return load_zone(typed)
    if typed.casefold() == "gmt" and datetime.fromtimestamp(now, near).tzname() == "GMT":
        return near
    rest, name = split_zone(re.sub(r"^(?=[+-])", "UTC", re.sub(r" *([+-]) *(?=\d)", r"\1", typed)), now, near)
    if name and not rest:
        return _of_offset(int(name), now, near) if name[0] in "+-" else ZoneInfo(name)
    return _of_place(_plain(typed)) or load_zone(typed)


def _of_offset(minutes: int, now: float, near: ZoneInfo) -> ZoneInfo:
    if datetime.fromtimestamp(now, near).utcoffset() == timedelta(minutes=minutes):
        return near
    if minutes in _ODD_OFFSETS:
        return ZoneInfo(_ODD_OFFSETS[minutes])
    if minutes % 60 or minutes < -720:
        raise BadInput("No zone has that offset from UTC. Name a large city that has your time.")
    return ZoneInfo(f"Etc/GMT{-minutes // 60:+d}" if minutes else "UTC")  # these names have the opposite sign


def _of_place(place: str) -> ZoneInfo | None:
    known = [zone for zone, places in _PLACES.items() if place in places.split(", ")]
    known += sorted(
        (z for z in available_timezones() if "/" in z and _plain(z.rpartition("/")[2]) == place), key=len
    )
    if known:
        return ZoneInfo(known[0])
    zones = _zones_by_country().get(place, [])
    if len(zones) > 1:
        raise BadInput(f"That country has several time zones. Name one, such as {' or '.join(zones[:2])}.")
    return ZoneInfo(zones[0]) if zones else None


def _zones_by_country() -> dict[str, list[str]]:
    names, zones = {code: _plain(name) for code, name in _table("iso3166.tab")}, defaultdict(list)
    for code, _, zone, *_ in _table("zone.tab"):
        zones[names[code]].append(zone)
    return zones


def _table(name: str) -> list[list[str]]:
    lines = files("tzdata.zoneinfo").joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def _plain(name: str) -> str:
    """Lower case, with no accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[a-z0-9]+", letters.lower()))
