"""Chat: the private conversation, from every channel that carries it."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote

from aiohttp import web

from bot import intake
from bot.web.rendering import link, page, redactor
from bot.web.views import Answer, Upload, Visit, view
from core import clock
from core.errors import BadInput
from core.messages import LOCAL, Incoming
from state.messaging import messages
from state.runs import conversation, runs
from state.runs.conversation import Shown
from state.workspace import attachments, workspace

PAGE = 40
SHOWN_CHARACTERS = 4000  # of one message; the rest is a tap away
MOST_FILES = 10
REACTIONS = ("👍", "❤️", "😄", "✅")

# Formats that hold no script. Anything else, SVG too, is only ever a download.
_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


@dataclass
class Bubble:
    shown: Shown
    reactions: list[str] = field(default_factory=list)


@view("GET", "/chat")
def chat(visit: Visit) -> web.Response:
    home = visit.home
    found = conversation.page(home, visit.number("before") or None, PAGE)
    turn = next(iter(runs.running(home, runs.CONVERSATION)), None)
    return page(
        visit,
        "chat.html",
        bubbles=_with_reactions(found),
        earlier=len(found) == PAGE and link("/chat", before=found[0].message.id),
        turn=turn,
        has_model=home.settings.has_model,
        limit=SHOWN_CHARACTERS,
        reactions=REACTIONS,
        is_picture=_picture_type,
        name_of=attachments.name_as_sent,
    )


def _with_reactions(found: list[Shown]) -> list[Bubble]:
    """A reaction sits on its message, and stands alone only if that is not on this page."""
    bubbles: list[Bubble] = []
    for shown in found:
        is_reaction = shown.message.kind == "reaction"
        target = next((b for b in reversed(bubbles) if _is_on(shown, b.shown)), None) if is_reaction else None
        if target:
            target.reactions.append(shown.text)
        else:
            bubbles.append(Bubble(shown))
    return bubbles


def _is_on(reaction: Shown, other: Shown) -> bool:
    if reaction.message.author == "strix":
        return other.message.author == "owner" and reaction.react_to in (None, other.message.remote_id)
    return other.message.author == "strix" and reaction.message.quoted == other.message.text


@view("GET", "/chat/message")
def whole_message(visit: Visit) -> web.Response:
    return page(visit, "message.html", shown=_one(visit))


def _one(visit: Visit) -> Shown:
    number = visit.number("id")
    found = conversation.page(visit.home, number + 1, 1, after=number - 1)
    if not found:
        raise BadInput("There is no such message.")
    return found[0]


@view("POST", "/chat")
def say(visit: Visit) -> Answer:
    text, key = visit.get("text"), visit.key
    if not (text or visit.uploads):
        raise BadInput("Write something, or attach a file.")
    if len(visit.uploads) > MOST_FILES:
        raise BadInput(f"A message can have {MOST_FILES} files.")
    if not messages.with_source(visit.home, key):
        paths = [_save(visit, number, upload) for number, upload in enumerate(visit.uploads)]
        event = Incoming(key, LOCAL, text, visit.at, remote_id=key, attachments=paths, untrusted=bool(paths))
        intake.receive(visit.home, event)
    return Answer()


def _save(visit: Visit, number: int, upload: Upload) -> str:
    day, name = clock.local(visit.at, visit.home.zone()), attachments.safe_name(upload.name)
    path = f"{attachments.FOLDER}/{day:%Y-%m-%d}-{visit.key[-8:]}{number}-{name}"
    workspace.write_bytes(visit.home, path, upload.data)
    return path


@view("POST", "/chat/react")
def react(visit: Visit) -> Answer:
    message, emoji = _one(visit).message, visit.get("emoji")
    if emoji not in REACTIONS:
        raise BadInput(f"A reaction is one of {' '.join(REACTIONS)}.")
    key = f"web:reaction:{message.id}:{emoji}"
    intake.receive(
        visit.home,
        Incoming(key, LOCAL, emoji, visit.at, "reaction", refers_to=message.post, quoted=message.text),
    )
    return Answer()


@view("GET", "/files")
def file(visit: Visit) -> web.Response:
    """A file of the workspace. Whatever it holds, the browser may not run it."""
    path = visit.get("path")
    data, picture = workspace.read_bytes(visit.home, path), _picture_type(path)
    name = quote(PurePosixPath(path).name, safe="")
    headers = {
        "Content-Disposition": f"{'inline' if picture else 'attachment'}; filename*=UTF-8''{name}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "Cache-Control": "private, max-age=300",
    }
    kind = f"image/{picture}" if picture else "application/octet-stream"
    return web.Response(body=redactor(visit.home)(data), content_type=kind, headers=headers)


def _picture_type(path: str) -> str:
    return _PICTURES.get(PurePosixPath(path).suffix.lower(), "")
