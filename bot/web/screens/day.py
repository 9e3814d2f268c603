"""Replanning: the day as it would be, and one button that accepts it."""

from aiohttp import web

from bot.web import timeline
from bot.web.paging import PAGE
from bot.web.rendering import page
from bot.web.views import Visit, view
from core import clock
from core.errors import BadInput
from state.day import plan_cards, plan_window, replanning


@view("GET", "/now/replan")
def preview(visit: Visit) -> web.Response:
    home = visit.home
    try:
        window = plan_window.read(home, visit.get("on"), visit.get("from"), visit.get("until"), clock.now())
    except BadInput as error:
        return page(visit, "replan.html", plan=None, fault=str(error))
    plan = replanning.draft(home, window)
    return page(
        visit,
        "replan.html",
        plan=plan,
        fault="",
        title=plan_cards.day_name(home, plan.day),
        day=timeline.of_plan(home, plan),
        left_over=[(left.task, plan_cards.where(home, left)) for left in plan_cards.by_need(plan)[:PAGE]],
    )
