"""The usual mail providers: their servers, and how to get a password for an app."""

from dataclasses import dataclass
from urllib.parse import quote

from core.errors import BadInput

NEEDS_OAUTH = (
    "Outlook and Hotmail take no password from an app. Forward the mail that matters to a mailbox elsewhere, "
    "and add that."
)
_MICROSOFT = ("outlook.", "hotmail.", "live.", "msn.", "imap-mail.outlook.")


@dataclass(frozen=True)
class Provider:
    name: str
    host: str
    domains: tuple[str, ...]
    how: str  # to get an app password
    link: str


PROVIDERS = (
    Provider(
        "Gmail",
        "imap.gmail.com",
        ("gmail.com", "googlemail.com"),
        "Turn on 2-Step Verification, then make one under App passwords.",
        "https://myaccount.google.com/apppasswords",
    ),
    Provider(
        "iCloud",
        "imap.mail.me.com",
        ("icloud.com", "me.com", "mac.com"),
        "Under Sign-In and Security, choose App-Specific Passwords.",
        "https://account.apple.com",
    ),
    Provider(
        "Fastmail",
        "imap.fastmail.com",
        ("fastmail.com", "fastmail.fm"),
        "Under Settings, choose Privacy & Security, then app passwords. Read-only access is enough.",
        "https://app.fastmail.com/settings/security",
    ),
    Provider(
        "Yahoo",
        "imap.mail.yahoo.com",
        ("yahoo.com", "yahoo.co.uk", "ymail.com"),
        "Under Account security, choose Generate app password.",
        "https://login.yahoo.com/account/security",
    ),
)


def address(user: str, server: str, folder: str) -> str:
    """As `Folder.read` takes it. With no server, the user's mail address must name a known provider."""
    domain = user.rpartition("@")[2].lower()
    server = server or next((provider.host for provider in PROVIDERS if domain in provider.domains), "")
    if not server:
        unknown = "Strix does not know that provider. Give its IMAP server, such as imap.example.org."
        raise BadInput(NEEDS_OAUTH if domain.startswith(_MICROSOFT) else unknown)
    scheme, _, host = server.strip("/").rpartition("://")
    return f"{scheme or 'imaps'}://{quote(user, safe='')}@{host}/{quote(folder)}"


def advice(host: str) -> str:
    """For a login that was refused."""
    if known := next((provider for provider in PROVIDERS if provider.host == host), None):
        return f"{known.name} wants an app password, from {known.link}."
    is_microsoft = host.endswith(("outlook.com", "office365.com"))
    return NEEDS_OAUTH if is_microsoft else "Many providers want an app password, and not your usual one."
