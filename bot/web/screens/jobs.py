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


@view("POST", "/lists/jobs")
def add_job(visit: Visit) -> Answer:
    return web_commands.call(visit, "job", **web_commands.changed(visit, "job"))


@view("GET", "/lists/job")
def one_job(visit: Visit) -> web.Response:
    job = jobs.get(visit.home, visit.get("id"))
    return page(visit, "job.html", job=job, story=history.last(visit.home, job.subject, 20)[::-1])


@view("POST", "/lists/job")
def edit_job(visit: Visit) -> Answer:
    changes = web_commands.changed(visit, "job")
    if not changes:
        return Answer(go="/lists/jobs")
    return web_commands.call(visit, "job", go="/lists/jobs", name=visit.get("id"), **changes)


@view("GET", "/lists/watches")
def list_watches(visit: Visit) -> web.Response:
    return page(visit, "watches.html", tab="Watches", watches=watches.listing(visit.home))


@view("POST", "/lists/watches")
def add_watch(visit: Visit) -> Answer:
    home = visit.home
    wish = watches.Wish.read(
        home, visit.get("url"), visit.get("every"), visit.get("part"), visit.get("condition")
    )
    watch = watches.add(home, wish)  # the same wish again is the same watch
    store.ask(home, watch.id)
    return Answer(web_commands.without_ids(watches.receipt(home, watch)))


@view("GET", "/lists/watch")
def one_watch(visit: Visit) -> web.Response:
    return page(visit, "watch.html", watch=watches.get(visit.home, visit.get("id")))


@view("POST", "/lists/watch")
def edit_watch(visit: Visit) -> Answer:
    watch = watches.set_interval(visit.home, visit.get("id"), visit.get("every"))
    return Answer(web_commands.without_ids(watches.receipt(visit.home, watch)), go="/lists/watches")
