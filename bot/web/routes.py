"""Claims the web app's paths. The app itself is loaded by its first visitor, so it costs nothing until then."""

import asyncio
import importlib

from aiohttp import web
from aiohttp.typedefs import Middleware

from bot.web.guard import guard_for
from state.home import Home

_SECTIONS = "now|chat|lists|memory|activity|temporal|setup|do|enter|events|files|static|offline|manifest.json|worker.js"


def mount(app: web.Application, home: Home) -> Middleware:
    async def handle(request: web.Request) -> web.StreamResponse:
        serving = await asyncio.to_thread(importlib.import_module, "bot.web.serving")
        return await serving.answer(home, request)

    app.router.add_route("*", "/", handle)
    app.router.add_route("*", f"/{{path:(?:{_SECTIONS})(?:/.*)?}}", handle)
    return guard_for(home)
