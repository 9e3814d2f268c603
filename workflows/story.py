"""A long-lived workflow whose timeline reads as what happened to its subject.

The ledger is the record, and most of what happens is done outside the workflow, such as a press on Done.
So each look at the ledger brings back the new notes of the subject's history, and each becomes a line.
"""

from temporalio import workflow

from core.payloads import NEWS, News, NextWake, Subject
from workflows import labels
from workflows.ledger_loop import LedgerLoop
from workflows.steps import quick


class Story(LedgerLoop):
    async def look(self, check: str, subject: Subject) -> NextWake:
        """Runs the activity `check`, which builds its answer with `activities.stories.next_wake`."""
        self._woken = False  # before the ledger is read, so that a change during the read wakes it again
        state = await quick(check, subject, NextWake)
        for news in state.news:
            await quick(f"{NEWS}{labels.summary(news.text)}", news, News)
        subject.told = max(subject.told, state.told)
        workflow.set_current_details(state.details)
        return state

    def is_over(self, state: NextWake) -> bool:
        return state.finished and not self._woken

    async def follow(self, check: str, subject: Subject) -> str:
        """The whole loop, for a story whose `due` names the activity to run."""
        while not self.is_over(state := await self.look(check, subject)):
            if state.due:
                await quick(state.due, subject, None)
            else:
                await self.sleep(subject, state)
        return state.details
