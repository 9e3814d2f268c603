"""A focus session, from its start to Done. No model."""

from temporalio import workflow

from core.payloads import Subject
from workflows.steps import quick
from workflows.story import Story


@workflow.defn
class Focus(Story):
    @workflow.run
    async def run(self, session: Subject) -> str:
        while not self.is_over(state := await self.look("check_session", session)):
            match state.due:
                case "check_in":  # at the middle, if they asked for it
                    await quick("check_in", session, None)
                case "cut_short":  # an appointment has come up meanwhile
                    await quick("cut_short", session, None)
                case "call_time":  # what was held goes out; they choose Done, ten more minutes or a break
                    await quick("call_time", session, None)
                case "end_break":
                    await quick("end_break", session, None)
                case "let_lapse":
                    await quick("let_lapse", session, None)
                case _:  # until one of those is due, or they press a button
                    await self.sleep(session, state)
        return state.details
