"""The step of the Standby workflow."""

import asyncio

from temporalio import activity

from activities import durable, runtime
from activities.loops import Loop, declare
from bot.push import report, store
from bot.push.channel import Push
from core.payloads import NextWake, Subject
from state.home import Home
from state.messaging import channels


def _if_set_up(home: Home) -> list[str]:
    return [""] if home.settings.ntfy_url else []


def _if_overdue(home: Home, cutoff: float) -> list[str]:
    return _if_set_up(home) if 0 < store.cover(home).again_at < cutoff else []


declare(Loop("Standby", unfinished=_if_set_up, overdue=_if_overdue))


@activity.defn
async def park_reminders(standby: Subject) -> NextWake:
    home = runtime.home()
    push = channels.of(home, Push.name)
    assert isinstance(push, Push)
    if not push.address():
        return NextWake(details="Push is not set up.", finished=True)
    again_at = await durable.join(home.id, "standby", push.stand_by)
    return NextWake(details=await asyncio.to_thread(report.standby, home), at=again_at)
