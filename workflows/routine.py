"""A walk through a routine, a step at a time. No model."""

from temporalio import workflow

from core.payloads import Subject
from workflows.steps import quick
from workflows.story import Story


@workflow.defn
class Routine(Story):
    @workflow.run
    async def run(self, session: Subject) -> str:
        while not self.is_over(state := await self.look("check_session", session)):
            match state.due:
                case "note_tight":  # the rest no longer fits before the time to leave
                    await quick("note_tight", session, None)
                case "time_to_go":
                    await quick("time_to_go", session, None)
                case "let_lapse":
                    await quick("let_lapse", session, None)
                case _:  # until one of those is due, or they press Next, Skip or Stop
                    await self.sleep(session, state)
        return state.details
