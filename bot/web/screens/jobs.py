"""Lists: what Strix does by itself, which is jobs and watches."""

from aiohttp import web

from bot.web import web_commands
from bot.web.rendering import page
from bot.web.views import Answer, Visit, view
from state.changes import history
from state.jobs import jobs
from state.sources import store
from state.watches import watches


@view("GET", "/lists/jobs")
def list_jobs(visit: Visit) -> web.Response:
    return page(visit, "jobs.html", tab="Jobs", jobs=jobs.open_jobs(visit.home))


@view("GET", "/lists/job")
def one_job(visit: Visit) -> web.Response:
    job = jobs.get(visit.home, visit.get("id"))
    return page(visit, "job.html", job=job, story=history.last(visit.home, job.subject, 20)[::-1])


@view("POST", "/lists/job")
def edit_job(visit: Visit) -> Answer:
    changes = web_commands.changed(visit, "job")
    return web_commands.save(visit, "job", changes, go="/lists/jobs", name=visit.get("id"))


@view("GET", "/lists/watches")
def list_watches(visit: Visit) -> web.Response:
    return page(visit, "watches.html", tab="Watches", watches=watches.listing(visit.home))


@view("POST", "/lists/watches")
def add_watch(visit: Visit) -> Answer:
    return _look_at(visit, watches.add(visit.home, _wish(visit)))  # the same wish again is the same watch


def _wish(visit: Visit) -> watches.Wish:
    url, every, part, condition = map(visit.get, ("url", "every", "part", "condition"))
    return watches.Wish.read(visit.home, url, every, part, condition)


def _look_at(visit: Visit, watch: watches.Watch, go: str = "") -> Answer:
    store.ask(visit.home, watch.id)
    return Answer(watches.receipt(visit.home, watch), go=go)


@view("GET", "/lists/watch")
def one_watch(visit: Visit) -> web.Response:
    return page(visit, "watch.html", watch=watches.get(visit.home, visit.get("id")))


@view("POST", "/lists/watch")
def edit_watch(visit: Visit) -> Answer:
    return _look_at(visit, watches.change(visit.home, visit.get("id"), _wish(visit)), go="/lists/watches")
