"""Takes a request to its view, and a refusal back to the person."""

import asyncio
import importlib
import pkgutil
from dataclasses import replace

from aiohttp import web

from bot.web import assets, guard, screens, stream, temporal_ui
from bot.web.rendering import page
from bot.web.screen_words import for_screen
from bot.web.views import PUBLIC, VIEWS, Answer, Upload, View, Visit
from core import clock
from core.errors import BadInput, StrixError
from core.text import storable
from state.home import Home

LARGEST_FORM = 4 * 2**20
LONGEST_WAIT = 30 * 86_400

for module in pkgutil.iter_modules(screens.__path__):
    importlib.import_module(f"{screens.__name__}.{module.name}")


async def answer(home: Home, request: web.Request) -> web.StreamResponse:
    if request.path.startswith("/static/"):
        return assets.serve(request.path.rpartition("/")[2])
    visit = Visit(home, request, dict(request.query), clock.now(), request.get(guard.DEVICE, 0))
    view = VIEWS.get(("GET" if request.method == "HEAD" else request.method, request.path), _missing)
    if not visit.device and view not in PUBLIC:
        view = _signed_out
    elif request.path == "/events":
        return await stream.follow(visit)
    elif view not in PUBLIC and request.method == "GET" and guard.must_move(home, request):
        view = _moved
    elif request.path.split("/")[1] == "temporal":
        return await temporal_ui.answer(visit)
    elif request.method == "POST":
        try:
            visit = await _with_form(visit)
        except BadInput as error:
            return Answer(str(error), problem=True).response(400)
    return await asyncio.to_thread(_run, view, visit)


def _run(view: View, visit: Visit) -> web.StreamResponse:
    typed = " ".join(visit.fields.values())
    try:
        result = view(visit)
    except StrixError as error:
        return _refuse(visit, for_screen(error.plain, typed), 400 if isinstance(error, BadInput) else 409)
    if isinstance(result, Answer):
        result = replace(result, text=visit.home.settings.redact(for_screen(result.text, typed)))
        return result.response(409 if result.problem else 200)
    return result


def _refuse(visit: Visit, why: str, status: int) -> web.Response:
    if visit.request.method == "POST":
        return Answer(visit.home.settings.redact(why), problem=True).response(status)
    return page(visit, "problem.html", status, why=why)


def _missing(visit: Visit) -> web.Response:
    return _refuse(visit, "There is no such page.", 404)


def _moved(visit: Visit) -> web.Response:
    return page(visit, "moved.html")


def _signed_out(visit: Visit) -> web.Response:
    if visit.request.method == "POST":
        return _refuse(
            visit, "This browser is signed out. For a new link, run `strix open` on Strix's machine.", 401
        )
    return page(visit, "signed_out.html", 401)


async def _with_form(visit: Visit) -> Visit:
    request, megabytes = visit.request, visit.home.settings.attachment_limit_mb
    limit = int(megabytes * 2**20) + LARGEST_FORM
    too_large = BadInput(f"That is too large to send: files can have {megabytes:g} MB together.")
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        form = await request.clone(client_max_size=limit).post()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (ValueError, LookupError):
        raise BadInput("The form could not be read. Load the page again.") from None
    # Browsers send every line end as CR LF.
    fields = {k: storable(v).replace("\r\n", "\n") for k, v in form.items() if isinstance(v, str)}
    files = [value for value in form.values() if isinstance(value, web.FileField)]
    visit = replace(visit, fields=fields, uploads=await asyncio.to_thread(_read, files))
    if sum(len(upload.data) for upload in visit.uploads) > megabytes * 2**20:
        raise too_large
    return replace(visit, at=visit.at - min(visit.number("waited"), LONGEST_WAIT))


def _read(files: list[web.FileField]) -> list[Upload]:
    uploads = []
    for field in files:
        with field.file as file:
            uploads.append(Upload(field.filename, file.read()))
    return uploads
