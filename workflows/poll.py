"""One look at a calendar or a watched page. A Schedule starts it, and so does a wish to look now. No model."""

from temporalio import workflow

from core.payloads import Subject
from workflows import labels
from workflows.steps import step


@workflow.defn
class Poll:
    def __init__(self) -> None:
        self._asked = False

    @workflow.signal
    def wake(self) -> None:
        self._asked = True

    @workflow.run
    async def run(self, source: Subject) -> str:
        while True:
            asked, self._asked = self._asked, False  # one who asks meanwhile wants a newer read than this
            name = "poll_source" if asked else "poll_source_if_due"
            outcome = await step(name, source, str, labels.summary(source.title))
            if not self._asked:
                return outcome
