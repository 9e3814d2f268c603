"""A zone named inside a phrase: "Europe/London", "London time", "PST", "UTC+2"."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from core.clock import load_zone
from core.errors import BadInput

# People write EST all year round and mean the clock in New York.
_NICKNAMES = {
    name: zone
    for zone, names in {
        "UTC": "utc gmt zulu",
        "America/New_York": "et est edt eastern",
        "America/Chicago": "ct cdt central",
        "America/Denver": "mt mst mdt mountain",
        "America/Los_Angeles": "pt pst pdt pacific",
        "Europe/London": "uk bst",
        "Europe/Berlin": "cet cest",
        "Europe/Athens": "eet eest",
        "Asia/Kolkata": "india",
        "Asia/Tokyo": "jst japan",
        "Australia/Sydney": "aest aedt",
        "Pacific/Auckland": "nzst nzdt",
    }.items()
    for name in names.split()
}
_SHARED = {
    "cst": "America/Chicago or Asia/Shanghai",
    "ist": "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
    "ast": "America/Halifax or Asia/Riyadh",
}
_AREAS = "africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific|etc|us|canada"
_IANA = rf"(?:\bin |\b(?:CRON_)?TZ=)?\b((?:{_AREAS})(?:/[\w+-]+)+|(?<==)[\w/+-]+)(?: time\b)?"
_OFFSET = r"(?:\b(?:utc|gmt) ?([+-])(\d\d?)(?::?(\d\d))?|(?<=[\dm]) ?(\+| -)(\d\d):?(\d\d)$)"
_NICKNAME = rf"(?<![a-z/])({'|'.join([*_NICKNAMES, *_SHARED])})\b(?: (?:standard |daylight )?time\b)?"


def stored_zone(name: str) -> tzinfo:
    """An IANA name, or minutes east of UTC."""
    return timezone(timedelta(minutes=int(name))) if name[0] in "+-" else ZoneInfo(name)


def split_zone(text: str, now: float, home: ZoneInfo) -> tuple[str, str]:
    """The phrase without its zone, and that zone for `stored_zone`; empty if it names none."""
    text = re.sub(r"(?<=\d)[Zz]$", " UTC", text)
    if found := re.search(_IANA, text, re.I):
        name = load_zone(found[1]).key
    elif found := re.search(_OFFSET, text, re.I):
        name = _offset(*(found.groups()[:3] if found[1] else found.groups()[3:]))
    elif found := re.search(_NICKNAME, text, re.I):
        name = _nickname(found[1].lower(), now, home)
    else:
        return _split_city(text)
    return _without(text, found), name


def _without(text: str, found: re.Match[str]) -> str:
    return f"{text[: found.start()].rstrip('( [')} {text[found.end() :].lstrip(') ]')}".strip()


def _offset(sign: str, hours: str, minutes: str | None) -> str:
    if int(hours) > 14 or int(minutes or 0) > 59:
        raise BadInput("No zone has that offset from UTC. Name the zone, as in Europe/London.")
    return f"{sign.strip()}{int(hours) * 60 + int(minutes or 0)}"


def _nickname(name: str, now: float, home: ZoneInfo) -> str:
    seasons = (datetime.fromtimestamp(now + days * 86_400, home) for days in (0, 120, 240))
    if name not in ("utc", "gmt") and name.upper() in {season.tzname() for season in seasons}:
        return home.key
    if name == "cst" and home.key.startswith(("America/", "US/", "Canada/")):
        return "America/Chicago"
    if name in _SHARED:
        raise BadInput(f"{name.upper()} names several zones. Write {_SHARED[name]}.")
    return _NICKNAMES[name]


def _split_city(text: str) -> tuple[str, str]:
    if not re.search(r"[a-z] time\b|\bin [a-z ]+$", text, re.I):
        return text, ""
    cities = {zone.rpartition("/")[2].replace("_", " "): zone for zone in sorted(available_timezones())}
    for city in sorted(cities, key=len, reverse=True):
        if "/" in cities[city] and city.lower() in text.lower():
            name = re.escape(city)
            if found := re.search(rf"\b(?:in )?{name} time\b|\bin {name}$", text, re.I):
                return _without(text, found), cities[city]
    return text, ""
