"""Chat: the private conversation, from every channel that carries it."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote

from aiohttp import web

from bot import intake
from bot.web.rendering import link, page, redactor
from bot.web.screens import activity
from bot.web.views import Answer, Upload, Visit, view
from core import clock
from core.errors import BadInput
from core.messages import LOCAL, Incoming
from state.home import Home
from state.kinds import ids
from state.messaging import messages
from state.runs import conversation, runs
from state.runs.conversation import Shown
from state.runs.runs import Run
from state.workspace import attachments, workspace

PAGE = 40
SHOWN_CHARACTERS = 4000  # of one message; the rest is a tap away
MOST_FILES = 10
REACTIONS = ("👍", "❤️", "😄", "✅")
_REACTION = "web:reaction:"  # starts the key of one given here, and is followed by its message's id

# Formats that hold no script. Anything else, SVG too, is only ever a download.
_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


@dataclass
class Bubble:
    shown: Shown
    reactions: list[str] = field(default_factory=list)


@view("GET", "/chat")
def chat(visit: Visit) -> web.Response:
    home, before = visit.home, visit.number("before")
    found = conversation.page(home, before or None, PAGE)
    return page(
        visit,
        "chat.html",
        bubbles=_with_reactions(found),
        # Each leads to where the reading left off: the end of the earlier page, or the start of the later one.
        earlier=len(found) == PAGE and link("/chat", before=found[0].message.id) + "#working",
        later=before
        and link("/chat", before=conversation.end_of_page_from(home, before, PAGE)) + f"#m{before}",
        turn=next(iter(runs.running(home, runs.CONVERSATION)), None),
        running=activity.running(home),
        to_retry=_to_retry(home, found),
        request_for_consent=_request_for_consent,
        has_model=home.settings.has_model,
        limit=SHOWN_CHARACTERS,
        most_files=MOST_FILES,
        reactions=REACTIONS,
        is_picture=_picture_type,
        name_of=attachments.name_as_sent,
    )


def _to_retry(home: Home, found: list[Shown]) -> dict[int, Run]:
    """Each run that has failed, by the last of its messages."""
    last = {shown.message.run: shown.message.id for shown in found if shown.message.run}
    return {
        number: run
        for name, number in last.items()
        if (run := runs.lookup(home, name)) and run.status == "failed"
    }


def _request_for_consent(shown: Shown) -> str:
    """All of its text, since Approve is right below it, but for the commands that the buttons stand for."""
    names = [card.subject for card in shown.cards if ids.letter(card.subject) == "a"]
    text = shown.text if names else ""
    for name in names:
        always = rf" Always allow this [a-zA-Z ]{{1,12}}: `always {name}`\."
        text = re.sub(rf" Answer `approve {name}` or `deny {name}`\.(?:{always})?", "", text, count=1)
    return text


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
    if reaction.message.source_id.startswith(_REACTION):
        return reaction.message.source_id.startswith(f"{_REACTION}{other.message.id}:")
    return other.message.author == "strix" and reaction.message.quoted == other.message.text


@view("GET", "/chat/waits")
def waits(visit: Visit) -> web.Response:
    """Whether a message that rang is still without an answer."""
    return web.json_response({"waits": _one(visit).waits})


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
    key = f"{_REACTION}{message.id}:{emoji}"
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
